package worker

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/engine"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// reel is a machine that plays outcomes in turn, and reuses its memory as the engine does.
type reel struct {
	facts   []wire.Facts
	outcome wire.Outcome
	// tick is how long each run takes, and returns whether a failing test gets to its end.
	tick, now int64
	returns   bool
}

func (r *reel) Run(*model.Schedule, wire.Detail, engine.Wanted) *wire.Outcome {
	reused := r.outcome.Observed[:0]
	reused = append(reused, r.facts[0].Observed...)
	r.outcome = wire.Outcome{Facts: r.facts[0], Returned: r.returns || r.facts[0].Passed}
	r.outcome.Steps, r.outcome.Observed = 10, reused
	r.facts, r.now = r.facts[1:], r.now+r.tick
	return &r.outcome
}

func (r *reel) Spent() bool { return false }

func (r *reel) RealTime() int64 { return r.now }

func (r *reel) play() *wire.Reply { return Do(r, &wire.Job{Count: len(r.facts), Stride: 1}) }

func numbers(reply *wire.Reply) (runs []int) {
	for _, news := range reply.News {
		runs = append(runs, news.Runs)
	}
	return runs
}

func failed(stalled bool) wire.Facts {
	return wire.Facts{Findings: []finding.Finding{{Kind: finding.Assertion, Stalled: stalled}}}
}

var passed = wire.Facts{Passed: true}

func TestOnlyTheFirstRunOfEachSortIsNews(t *testing.T) {
	inexact := wire.Facts{Passed: true, Inexact: model.Remark{Text: "a pipe"}}
	reply := (&reel{facts: []wire.Facts{failed(true), failed(true), passed, passed, inexact, inexact, failed(true)}}).play()
	require.Equal(t, []int{1, 3, 5}, numbers(reply))
	require.EqualValues(t, 50, reply.News[2].Steps)
	require.Equal(t, 7, reply.Runs)
	require.False(t, reply.Spent)
}

func TestFailureEndsTheJobThoughAWarningLookedTheSame(t *testing.T) {
	for _, returns := range []bool{false, true} {
		reply := (&reel{facts: []wire.Facts{failed(true), failed(false), passed}, returns: returns}).play()
		require.Equal(t, 2, reply.Runs)
		require.Equal(t, failed(false).Findings, reply.News[1].Findings)
		require.Equal(t, !returns, reply.Spent, "a run that was cut short may hold locks")
	}
}

func TestNewsOutlastsLaterRuns(t *testing.T) {
	reply := (&reel{facts: []wire.Facts{{Observed: []string{"a"}}, {Observed: []string{"b"}}}}).play()
	require.Equal(t, []string{"a"}, reply.News[0].Observed)
}

func TestSlowJobEndsEarly(t *testing.T) {
	require.Equal(t, 2, (&reel{facts: []wire.Facts{passed, passed, passed}, tick: longestJob}).play().Runs)
}
