package acceptance

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/suite"
	"github.com/racerepro/racerepro/internal/target"
	"github.com/racerepro/racerepro/runtime/mem/load"
)

// runSuite is racerepro test in a module of testdata.
func runSuite(t *testing.T, dir string, o suite.Options) map[string]*report.Result {
	t.Helper()
	o.Dir, o.DefaultSeed, o.Parallel, o.Status = testdata(t, dir), 1, 2, func(string, string) {}
	o.Output.Dir, o.Build.Instrument = t.TempDir(), load.Instrument
	s, err := suite.Open(t.Context(), o)
	require.NoError(t, err)
	defer s.Close()
	results := map[string]*report.Result{}
	require.NoError(t, s.Explore(t.Context(), func(e suite.Event) {
		assert.NoError(t, e.Err)
		if e.Test != nil {
			results[e.Test.Package+" "+e.Test.Test] = e.Test
		}
	}))
	return results
}

// mostUnexplored leaves room for the long tests in healthy, which a slow machine may not finish in time.
var mostUnexplored = map[string]int{"healthy": 4}

func requireGreen(t *testing.T, dir string, o build.Options, patterns ...string) {
	t.Helper()
	results := runSuite(t, dir, suite.Options{Patterns: patterns, Build: o, Overrides: target.Overrides{Runs: effort(15, 1000), Time: 10 * time.Second}})
	require.NotEmpty(t, results)
	unexplored := 0
	for name, r := range results {
		assert.NotEqual(t, report.Fail, r.Verdict, "%s: %s", name, r.Message)
		if r.Verdict == report.Inconclusive {
			t.Logf("%s: %s", name, r.Message)
			unexplored++
		}
	}
	require.LessOrEqual(t, unexplored, mostUnexplored[dir])
}

func TestHealthyTestsStayGreen(t *testing.T) {
	for _, dir := range []string{"healthy", "healthy-deps", "idioms"} {
		patterns := []string{"./..."}
		if testing.Short() && dir == "healthy" { // those that lean most on the runtime
			patterns = []string{"./cgo-call", "./gc-finalizers", "./iter-pull", "./lock-thread", "./map-order", "./signals", "./subtests-parallel", "./synctest-bubble"}
		}
		t.Run(dir, func(t *testing.T) { requireGreen(t, dir, build.Options{}, patterns...) })
	}
}

func TestHealthyTestsStayGreenUnderMem(t *testing.T) {
	patterns := []string{"./global-map", "./iter-pull", "./panics", "./cgo-call"}
	if thorough {
		patterns = []string{"./..."}
	}
	requireGreen(t, "healthy", build.Options{Mem: true}, patterns...)
}

func TestLockStepIsNoLivelock(t *testing.T) {
	t.Parallel()
	built := compile(t, "idioms/timing", build.Options{})
	require.Empty(t, explore(t, built, "TestBacksOffFromASecondLock", config(1, 5000)).Findings)
	require.Empty(t, explore(t, built, "TestOuterLockMakesBothOrdersSafe", config(1, 1000)).Findings)
	require.Empty(t, explore(t, built, "TestSleepsForYears", config(1, 300)).Findings, "the clock must not run out")
}

func TestUnrulyTestsAreReported(t *testing.T) {
	results := runSuite(t, "unruly", suite.Options{Patterns: []string{"."}, Overrides: target.Overrides{Runs: 200, Timeout: 2 * time.Second}})
	kinds := map[string]finding.Kind{}
	for _, r := range results {
		kinds[r.Test] = r.Kind
	}
	require.Equal(t, map[string]finding.Kind{
		"TestLoops": finding.Livelock, "TestDeadlocksBesideATicker": finding.Deadlock, "TestPasses": "",
		"TestExits": finding.Crash, "TestExitsCleanly": finding.Crash, "TestExitsSometimes": finding.Crash,
		"TestLogsFatally": finding.Crash, "TestIsKilled": finding.Crash, "TestOverflowsItsStack": finding.Crash,
		"TestUnlocksTwice": finding.Panic, "TestGoexits": finding.Panic, "TestPanicsInBackground": finding.Panic,
	}, kinds)
}
