package acceptance

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/acceptance/testdata/outcomes"
	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/sched"
)

func TestExhaustiveReachesEveryOutcome(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(outcomes.Programs)) {
		t.Run(name, func(t *testing.T) {
			found := sched.Find(t, func(*testing.T) { sched.Observe(outcomes.Programs[name]()) }, sched.Exhaustive(), sched.Runs(100_000))
			t.Log(found.Runs, "runs")
			require.True(t, found.Exhaustive)
			require.Equal(t, outcomes.Want[name], found.Observed)
			if name == "MutexOrder" {
				require.Less(t, found.Runs, 200)
			}
		})
	}
}

func TestExhaustiveFindsBugsAndCoversTheirFixes(t *testing.T) {
	for _, bug := range knownBugs(t, "bugs") {
		if !strings.HasSuffix(bug.dir, "map-order-locks") && !strings.HasSuffix(bug.dir, "stale-afterfunc") {
			continue
		}
		t.Run(bug.dir, func(t *testing.T) {
			t.Parallel()
			built := compile(t, bug.dir, build.Options{})
			require.Equal(t, bug.kind, judge(t, built, "TestBuggy", exhaustively(10_000)).Kind)

			fixed := explore(t, built, "TestFixed", exhaustively(10_000))
			require.Empty(t, fixed.Cases)
			require.True(t, fixed.Exhaustive, fixed.Uncovered)

			short := explore(t, built, "TestFixed", exhaustively(fixed.Runs-1))
			require.False(t, short.Exhaustive)
			require.True(t, short.OutOfBudget)
		})
	}
}
