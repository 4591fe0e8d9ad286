package acceptance

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/suite"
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

// warned lists the healthy tests that leave a goroutine behind, or rely on the machine not stalling.
var warned = []string{
	"healthy/janitor TestJanitor", "healthy/janitor TestIdleWorker", "healthy/janitor TestLongSleeper",
	"healthy/lazy-worker TestLazyChannel", "healthy/lazy-worker TestGlobalChannel",
	"idioms/timing TestTimeoutBeatsTheLastTick",
}

const skipsItself = "healthy/testing-helpers TestSkip"

// requireGreen requires each test's own verdict and all its runs, since one that was never explored fails nothing either.
func requireGreen(t *testing.T, dir string, o build.Options, patterns ...string) {
	t.Helper()
	budget := pipeline.Overrides{Runs: 15}
	if thorough { // 1,000 runs of the longest would take ten minutes
		budget = pipeline.Overrides{Runs: 1000, Time: 30 * time.Second}
	}
	results := runSuite(t, dir, suite.Options{Patterns: patterns, Build: o, Overrides: budget})
	require.NotEmpty(t, results)
	for name, r := range results {
		verdict, runs := report.Pass, budget.Runs
		plain := strings.HasPrefix(r.Test, "Fuzz")
		switch {
		case slices.Contains(warned, name):
			verdict = report.Warn
		case name == skipsItself:
			verdict, runs = report.Skip, 0
		case plain:
			runs = 1
		case budget.Time > 0 && r.Elapsed >= budget.Time.Seconds():
			runs = max(r.TotalRuns, 1)
		}
		assert.Equal(t, verdict, r.Verdict, "%s: %s", name, r.Message)
		assert.Equal(t, runs, r.TotalRuns, name)
		assert.Equal(t, plain, r.Plain, name)
	}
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
	requirePasses(t, built, "TestBacksOffFromASecondLock", config(1, 5000))
	requirePasses(t, built, "TestOuterLockMakesBothOrdersSafe", config(1, 1000))
	requirePasses(t, built, "TestSleepsForYears", config(1, 300)) // the clock must not run out
}

func TestUnrulyTestsAreReported(t *testing.T) {
	results := runSuite(t, "unruly", suite.Options{Patterns: []string{"."}, Overrides: pipeline.Overrides{Runs: 200, Timeout: 2 * time.Second}})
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
