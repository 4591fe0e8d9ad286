package strategy

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// simulate runs tasks that each take some steps, the nth at site n, and returns who took each.
func simulate(s model.Schedule, steps ...int) string {
	var set Set
	strategy, _ := set.For(&s)
	for id := range steps {
		strategy.Ready(&Task{ID: id, Slot: id})
	}
	order := ""
	for m := (Moment{Slot: -1, Streak: 1}); ; {
		t := strategy.Next(&m)
		if t == nil {
			return order
		}
		order += string(rune('a' + t.ID))
		t.Steps++
		t.Site, m.Current, m.Slot, m.Fresh = uint32(t.Steps), t, t.Slot, true
		if t.Steps == steps[t.ID] {
			strategy.Unready(t)
			m.Current = nil
		}
	}
}

func share(s model.Schedule, want string, steps ...int) float64 {
	const runs = 20_000
	hits := 0
	for s.Seed = range uint64(runs) {
		if simulate(s, steps...) == want {
			hits++
		}
	}
	return float64(hits) / runs
}

func TestDefaultPolicyNeverPreempts(t *testing.T) {
	require.Equal(t, "aaabbc", simulate(model.Schedule{Strategy: model.Default}, 3, 2, 1))
}

// One step that must fall in one gap of twenty is a bug of depth 2, which PCT finds with probability 1/nk.
func TestPCTKeepsItsGuarantee(t *testing.T) {
	const late = "aaaaaaaaaaaaaaaaaaaba"
	require.Greater(t, share(model.Schedule{Strategy: model.PCT, Steps: 21, Changes: 1}, late, 20, 1), 0.9/(2*21))
	require.Less(t, share(model.Schedule{Strategy: model.Random}, late, 20, 1), 0.001)
}

func TestSitesPreemptsAtItsChangePoint(t *testing.T) {
	s := model.Schedule{Strategy: model.Sites, Order: model.OldestFirst, Points: []model.ChangePoint{{Site: 2, Nth: 1}}}
	require.Equal(t, "aabbbcccaa", simulate(s, 4, 3, 3))
	s.Points[0].All = true
	require.Equal(t, "aabbccaabc", simulate(s, 4, 3, 3))
}

// Under POS, a step that conflicts with none of four others comes last once in five times, not once in sixteen.
func TestPOSSpreadsAnIndependentStep(t *testing.T) {
	require.InDelta(t, 1.0/5, share(model.Schedule{Strategy: model.POS}, "aaaab", 4, 1), 0.02)
	require.InDelta(t, 1.0/16, share(model.Schedule{Strategy: model.Random}, "aaaab", 4, 1), 0.02)
}
