package checkers_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/sched"
)

// together runs each function on a goroutine of its own, named a, b and so on, and waits for them.
func together(functions ...func()) {
	var wg sync.WaitGroup
	for i, f := range functions {
		wg.Go(func() {
			sched.Name(string(rune('a' + i)))
			f()
		})
	}
	wg.Wait()
}

// passes requires that no schedule of body fails.
func passes(t *testing.T, body func(*testing.T)) {
	t.Helper()
	sched.Explore(t, body, sched.Exhaustive(), sched.Runs(50_000))
}

// fails requires that both kinds of search find an assertion whose message matches pattern. In it,
// LINE stands for a line of the calling file.
func fails(t *testing.T, pattern string, body func(*testing.T)) {
	t.Helper()
	_, file, _, _ := runtime.Caller(1)
	line := regexp.QuoteMeta(filepath.Base(file)) + `:\d+`
	pattern = "^(" + line + ": )?" + strings.ReplaceAll(pattern, "LINE", line) + "$"
	for name, search := range map[string]sched.Option{"random": sched.Seed(1), "exhaustive": sched.Exhaustive()} {
		t.Run(name, func(t *testing.T) {
			found := sched.Find(t, body, search, sched.Runs(50_000))
			require.True(t, found.Failed(), "nothing found in %d runs", found.Runs)
			require.Equal(t, "assertion", found.Findings[0].Kind, found.Findings[0].Message)
			require.Regexp(t, pattern, found.Findings[0].Message)
		})
	}
}

// recorder is a test outside any run that keeps its failures.
type recorder struct {
	testing.TB
	mu       sync.Mutex
	failures []string
	cleanups []func()
}

func (r *recorder) Helper()          {}
func (r *recorder) Skipped() bool    { return false }
func (r *recorder) Failed() bool     { return len(r.failures) > 0 }
func (r *recorder) Cleanup(f func()) { r.cleanups = append(r.cleanups, f) }

func (r *recorder) Error(args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failures = append(r.failures, fmt.Sprint(args...))
}

// Log counts too, so that no test mistakes unknown for a pass.
func (r *recorder) Log(args ...any) { r.Error("log: " + fmt.Sprint(args...)) }

// failuresOf runs body and its cleanups the plain way.
func failuresOf(body func(testing.TB)) []string {
	var r recorder
	body(&r)
	for _, cleanup := range r.cleanups {
		cleanup()
	}
	return r.failures
}

var (
	goroutineNumber = regexp.MustCompile(`goroutine #?\d+|\btest\b`)
	lineNumber      = regexp.MustCompile(`\w+_test\.go:\d+`)
	padding         = regexp.MustCompile(`  +`)
)

// reportOf is failuresOf without the numbers of goroutines and lines.
func reportOf(body func(testing.TB)) string {
	text := strings.Join(failuresOf(body), "\n")
	text = goroutineNumber.ReplaceAllString(text, "G")
	return padding.ReplaceAllString(lineNumber.ReplaceAllString(text, "LINE"), "  ")
}
