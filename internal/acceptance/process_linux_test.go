package acceptance

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/target"
)

func TestVerdictsOnSignalsAndCollections(t *testing.T) { requireAnswers(t, "process") }

// childList is a file in which the tests of process/children list the processes that they leave.
type childList string

func withChildList(t *testing.T, built *target.Target) (*target.Target, childList) {
	path, listing := filepath.Join(t.TempDir(), "children"), *built
	listing.Env = append(slices.Clone(built.Env), "CHILDREN="+path)
	return &listing, childList(path)
}

func (l childList) pids() []string {
	content, _ := os.ReadFile(string(l)) // it is missing until the first has started
	return strings.Fields(string(content))
}

func (l childList) requireAllEnd(t *testing.T) {
	t.Helper()
	require.NotEmpty(t, l.pids())
	lives := func(pid string) bool {
		status, err := os.ReadFile("/proc/" + pid + "/stat")
		return err == nil && !strings.Contains(string(status), ") Z ")
	}
	// A signal takes a moment. Left alone, they would last for a minute.
	require.Eventually(t, func() bool { return !slices.ContainsFunc(l.pids(), lives) }, 20*time.Second, time.Millisecond)
}

func TestNoChildOutlivesItsTest(t *testing.T) {
	t.Parallel()
	compiled := compile(t, "process/children", build.Options{})
	t.Run("runs that pass", func(t *testing.T) {
		built, children := withChildList(t, compiled)
		require.Equal(t, report.Pass, verdictOf(t, built, "TestReturns", config(1, 15)).Verdict)
		children.requireAllEnd(t)
	})
	t.Run("a run that fails", func(t *testing.T) {
		built, children := withChildList(t, compiled)
		found := verdictOf(t, built, "TestExits", config(1, 1))
		require.Equal(t, report.Fail, found.Verdict)
		require.False(t, *found.Exact)
		children.requireAllEnd(t)
	})
	t.Run("an interrupted plain run", func(t *testing.T) {
		built, children := withChildList(t, compiled)
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		go func() {
			for len(children.pids()) == 0 && ctx.Err() == nil {
				time.Sleep(time.Millisecond)
			}
			interrupt()
		}()
		_, err := built.Program(built.Subject("TestHangs", target.Selection{})).Plain(ctx, time.Minute)
		require.ErrorIs(t, err, context.Canceled)
		children.requireAllEnd(t)
	})
}
