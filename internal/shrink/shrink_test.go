package shrink

import (
	"context"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// In the program under test, goroutines a, b and c take six steps each. It fails if b takes a step
// between a's third and fourth, which needs one preemption.
const goroutines, stepsEach = "abc", 6

func fails(order string) bool {
	taken := 0
	for _, g := range order {
		if g == 'a' {
			taken++
		} else if g == 'b' && taken == 3 {
			return true
		}
	}
	return false
}

func record(order string) (r model.Record) {
	for i := range order {
		g, before := order[i:i+1], order[:i]
		if i == 0 || order[i] != order[i-1] {
			r.Segments = append(r.Segments, model.Segment{Goroutine: g})
			if i > 0 && strings.Count(before, order[i-1:i]) < stepsEach {
				r.Preemptions++
				r.Departures = append(r.Departures, model.Departure{Run: g})
			}
		}
		r.Segments[len(r.Segments)-1].Until = strings.Count(before, g) + 1
	}
	return r
}

// follow runs the segments, and then each goroutine to its end.
func follow(_ string, segments []model.Segment, _ []model.Departure) (model.Record, bool) {
	order := ""
	run := func(g string, until int) {
		order += strings.Repeat(g, max(min(until, stepsEach)-strings.Count(order, g), 0))
	}
	last := "a"
	for _, s := range segments {
		run(s.Goroutine, s.Until)
		last = s.Goroutine
	}
	for _, g := range last + goroutines {
		run(string(g), stepsEach)
	}
	return record(order), fails(order)
}

func failingRun(seed uint64) model.Record {
	dice, order := rand.New(rand.NewPCG(seed, 0)), []byte(strings.Repeat(goroutines, stepsEach))
	for {
		dice.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		if fails(string(order)) {
			return record(string(order))
		}
	}
}

func TestAnyFailingRunShrinksToOnePreemption(t *testing.T) {
	for seed := range uint64(200) {
		start := failingRun(seed)
		require.Greater(t, start.Preemptions, 1)
		best := Shrink(t.Context(), start, follow)
		_, stillFails := follow(model.Plan, best.Segments, nil)
		require.True(t, stillFails, seed)
		require.Equal(t, 1, best.Preemptions, seed)
	}
}

func TestWithNoTimeItStillTriesWithoutTheStalls(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	start := failingRun(1)
	start.Stalls, start.Segments[2].Stalls = 1, 1
	tries := 0
	best := Shrink(ctx, start, func(strategy string, segments []model.Segment, choices []model.Departure) (model.Record, bool) {
		tries++
		return follow(strategy, segments, choices)
	})
	require.Equal(t, 2, tries)
	require.Zero(t, best.Stalls)
	require.Equal(t, start.Preemptions, best.Preemptions)
}

func TestNeedingNoStallOutweighsAnyPreemptions(t *testing.T) {
	require.Negative(t, compare(&model.Record{Preemptions: 100}, &model.Record{Stalls: 1, Slow: true}))
	require.Negative(t, compare(&model.Record{Stalls: 9, Preemptions: 1}, &model.Record{Stalls: 1, Preemptions: 2}))
}
