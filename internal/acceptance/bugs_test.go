package acceptance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/testenv"
)

func TestBugsAreFoundExplainedAndReplayed(t *testing.T) {
	bugs := knownBugs(t, "bugs")
	if !testing.Short() {
		bugs = append(bugs, knownBugs(t, "deep")...)
	}
	for _, bug := range bugs {
		t.Run(bug.dir, func(t *testing.T) {
			t.Parallel()
			built := compile(t, bug.dir, bug.options())
			found := judge(t, built, "TestBuggy", config(1, bug.runs()))
			require.Equal(t, report.Fail, found.Verdict)
			require.Equal(t, bug.kind, found.Kind, found.Message)
			requireExactReplays(t, built, found)
			if strings.HasPrefix(bug.dir, "bugs/") {
				require.LessOrEqual(t, *found.Preemptions, 3)
				var text strings.Builder
				(&report.Printer{Out: &text}).Result(found)
				require.LessOrEqual(t, strings.Count(text.String(), "\n"), 40, text.String())
				for _, line := range bug.lines {
					require.Contains(t, text.String(), "case_test.go:"+line)
				}
			}
			requirePasses(t, built, "TestFixed", config(1, effort(1000, 10_000)))
		})
	}
}

func TestBugsInDependencies(t *testing.T) {
	for _, bug := range knownBugs(t, "modules") {
		t.Run(bug.dir, func(t *testing.T) {
			t.Parallel()
			built := compile(t, bug.dir, build.Options{})
			found := judge(t, built, listTests(t, built)[0], config(1, 10_000))
			require.Equal(t, report.Fail, found.Verdict)
			require.Equal(t, bug.kind, found.Kind, found.Message)
			requireExactReplays(t, built, found)
		})
	}
}

func TestRecordingReplaysFromACopyOfTheModule(t *testing.T) {
	t.Parallel()
	const pkg = "map-order-locks"
	found := judge(t, compile(t, "bugs/"+pkg, build.Options{}), "TestBuggy", config(1, 10_000))
	elsewhere := filepath.Join(t.TempDir(), "a copy")
	require.NoError(t, os.CopyFS(elsewhere, os.DirFS(testdata(t, "bugs"))))
	requireExactReplays(t, compile(t, filepath.Join(elsewhere, pkg), build.Options{}), found)
}

func TestRaceDetector(t *testing.T) {
	testenv.Need(t, "a C compiler", testenv.Cgo())
	// Between them, these use locks, channels, atomics, tickers, AfterFunc, context and database/sql.
	chosen := []string{"bugs/cond-lost-wakeup", "bugs/spin-on-stale-atomic", "bugs/sql-pool-starvation", "bugs/stale-afterfunc", "deep/reconnect-stale-drop"}
	for _, bug := range knownBugs(t, "bugs", "deep") {
		racy := bug.options().Mem
		if !racy && !thorough && !slices.Contains(chosen, bug.dir) {
			continue
		}
		t.Run(bug.dir, func(t *testing.T) {
			t.Parallel()
			built := compile(t, bug.dir, build.Options{Race: true})
			requirePasses(t, built, "TestFixed", config(1, effort(200, 2000)))
			if racy {
				found := judge(t, built, "TestBuggy", config(1, 1000))
				require.Equal(t, finding.Race, found.Kind)
				require.Regexp(t, `(?s)(reads|writes) at .*case_test.go.* writes at .*case_test.go`, strings.Join(found.Findings[0].Report, "\n"))
				requireExactReplays(t, built, found)
			}
		})
	}
}

func TestEachStrategyFindsAShallowBug(t *testing.T) {
	t.Parallel()
	built := compile(t, "bugs/recursive-rlock", build.Options{})
	for _, strategy := range []string{model.Random, model.PCT, model.POS, model.Sites} {
		c := config(1, 1000)
		c.Strategy = strategy
		found := explore(t, built, "TestBuggy", c)
		require.Len(t, found.Cases, 1, strategy)
		require.Equal(t, strategy, found.Cases[0].Original.Strategy)
	}
}

func TestTimeoutBugNeedsAStall(t *testing.T) {
	t.Parallel()
	built := compile(t, "bugs/stale-afterfunc", build.Options{})
	c := config(1, 3000)
	found := explore(t, built, "TestBuggy", c)
	require.Len(t, found.Cases, 1)
	require.Equal(t, finding.Warning, found.Cases[0].Severity())
	c.Stall = 0
	requirePasses(t, built, "TestBuggy", c)
}
