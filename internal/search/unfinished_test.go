package search

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
)

// spins takes steps for ever, as the engine would report that.
func spins(r *runnertest.Run) {
	if r.Schedule.Cutoff.Steps > 0 {
		r.Fail(finding.Livelock, "Spin")
		return
	}
	r.Steps = 1 << 30
	r.Take(time.Hour)
}

func TestEndlessRunIsAFindingWithACutoff(t *testing.T) {
	for name, isEndless := range map[string]func(*runnertest.Run) bool{
		"a late run":    func(r *runnertest.Run) bool { return r.Chance("lost race", 40) },
		"the first run": func(r *runnertest.Run) bool { return r.Schedule.Strategy == model.Default },
	} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(func(r *runnertest.Run) {
				if isEndless(r) {
					spins(r)
				}
			}, 1)
			result := r.search(t, runs(0))
			require.Empty(t, result.Inconclusive, name)
			require.Len(t, r.sightings, 1, name)
			require.Equal(t, finding.Livelock, r.sightings[0].Findings[0].Kind)
			require.Positive(t, r.sightings[0].Schedule.Cutoff.Steps)
		})
	}
}

func TestSlowRunIsNoFinding(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(func(r *runnertest.Run) {
			if r.Chance("slow path", 20) {
				r.Take(15 * time.Second)
			}
		}, 1)
		result := r.search(t, runs(100))
		require.Equal(t, 100, result.Runs)
		require.Empty(t, result.Inconclusive)
		require.Empty(t, r.sightings)
	})
}

func TestRunThatMayYetEndIsNoFindingAndDoesNotEndTheSearch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(func(r *runnertest.Run) {
			if r.Schedule.Strategy == model.Default {
				r.MayEnd = true
				spins(r)
			} else if r.Chance("lost update", 50) {
				r.Fail(finding.Assertion, "Counter")
			}
		}, 1)
		result := r.search(t, runs(1000))
		require.Contains(t, result.Inconclusive.Text, "did not finish in time")
		require.Len(t, r.sightings, 1)
		require.Equal(t, finding.Assertion, r.sightings[0].Findings[0].Kind)
	})
}

func TestRunThatEndsOnceTurnsAreFairIsNoFinding(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		starved := 0
		r := newRig(func(r *runnertest.Run) {
			switch cutoff := r.Schedule.Cutoff.Steps; {
			case !r.Chance("starved", 20):
			case cutoff > 0:
				r.Steps = cutoff - 1
			default:
				starved++
				spins(r)
			}
		}, 1)
		result := r.search(t, runs(100))
		require.Positive(t, starved)
		require.Equal(t, 100, result.Runs)
		require.Empty(t, result.Inconclusive)
		require.Empty(t, r.sightings)
	})
}
