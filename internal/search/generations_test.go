package search

import (
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
)

// showing returns a test of which each run shows one of so many orders, and some fail.
func showing(orders uint64) func(*runnertest.Run) {
	return func(r *runnertest.Run) {
		site := 2 + uint32(r.Schedule.Seed%orders)
		r.Lesson.Orders = []model.Pair{{
			Before: model.Use{SiteCount: model.SiteCount{Site: 1, Spawn: 1, Count: 1}, Tick: 2},
			After:  model.Use{SiteCount: model.SiteCount{Site: site, Spawn: 2, Count: 1}, Tick: 3},
		}}
		runnertest.Flaky(5)(r)
	}
}

func TestWhatIsLearnedIsTheSameWhateverTheWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		search := func(workers int) ([]model.Schedule, Result) {
			r := newRig(unevenly(showing(200)), workers)
			r.tireless = true
			result := r.search(t, runs(600))
			return r.schedules(), result
		}
		want, alone := search(1)
		got, crowd := search(4)
		require.Equal(t, want, got)
		require.Equal(t, alone.Series, crowd.Series)
		require.Equal(t, alone.Orders, crowd.Orders)
		require.Greater(t, len(alone.Series.Guidance.Targets), 100, "the later runs taught little")
	})
}

func TestOrdersAreGrowingWhileLateRunsAddSome(t *testing.T) {
	for orders, growing := range map[uint64]bool{3: false, 1000: true} {
		r := newRig(showing(orders), 1)
		r.tireless = true
		result := r.search(t, runs(200))
		require.Equal(t, growing, result.Growing)
		require.GreaterOrEqual(t, result.Orders, 3)
		require.LessOrEqual(t, result.Orders, min(int(orders), 200))
	}
}

func TestACycleThatDoesNotDeadlockIsNoted(t *testing.T) {
	const site = 7
	aimed := 0
	inverts := func(deadlocks bool) func(*runnertest.Run) {
		return func(r *runnertest.Run) {
			runnertest.Healthy(r)
			r.Lesson.Cycles = []model.Cycle{{Identity: 1, Sites: []uint32{site}, At: model.Frame{File: "dir/a.go", Line: 9}}}
			if points := r.Schedule.Points; len(points) > 0 && points[0].Site == site {
				aimed++
				if deadlocks {
					r.Fail(finding.Deadlock, "Transfer")
				}
			}
		}
	}
	notes := newRig(inverts(false), 1).search(t, runs(300)).Notes
	require.Equal(t, []string{fmt.Sprintf("the lock-order cycle at a.go:9 did not deadlock in %d runs that were aimed at it", aimed)}, notes)

	r := newRig(inverts(true), 1)
	r.tireless = true
	require.Empty(t, r.search(t, runs(300)).Notes)
	require.NotEmpty(t, r.sightings)
}
