package triage

// The runs that package shrink asks for.

import (
	"context"
	"math/bits"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/search"
	"github.com/racerepro/racerepro/internal/shrink"
)

// trials makes runs that are given up if they take long.
type trials struct {
	*Triage
	ctx     context.Context
	c       *Case
	lane    *runner.Lane
	slowest time.Duration
	// fresh gives each run a process of its own.
	fresh bool
	// problem is the first error, other than the end of ctx.
	problem error
}

// longestPause is how long a busy machine may keep a trial from running without changing the result.
const longestPause = 5 * time.Second

// run returns nil if there was no run.
func (r *trials) run(s model.Schedule, detail wire.Detail) *runner.Run {
	if r.problem != nil || r.ctx.Err() != nil {
		return nil
	}
	if r.c.Kind == finding.Livelock && !r.fresh {
		// Enough for a trial; the result is confirmed in full.
		s.Patience /= 10
		s.Cutoff.StepTime /= 5
	}
	job := r.job(s, detail)
	job.Limit = int64(r.patience(r.slowest, longestPause))
	run, err := r.lane.Run(r.ctx, job, r.c.Run.Epoch)
	if err != nil && r.ctx.Err() == nil {
		r.problem = err
	}
	if err != nil || r.fresh || run.Unfinished.Text != "" {
		r.lane.Close()
	}
	return run
}

// start returns the means to vary a failing run of a schedule with this seed.
func (r *trials) start(f *shrink.Failure, seed uint64) *shrink.Start {
	like := r.c.Schedule
	like.Seed = seed
	try := func(p shrink.Plan) (*shrink.Failure, int) { return r.fails(p.Schedule(&like), wire.Recorded) }
	return &shrink.Start{Failure: *f, Seed: seed, Try: try}
}

// others returns a function that makes another random run each time, with faults of its own and few preemptions.
// Those runs follow from c's alone, so a recording shrinks as its search would have.
func (r *trials) others() func() (*shrink.Start, int) {
	const spread = 6 // from a quarter of a switch in a run to eight
	like, run := &r.c.Schedule, r.c.Run
	series := search.Status{Series: model.Search{
		Strategy: model.Random, Seed: like.Seed, Stall: like.Stall, Profile: model.Profile{Steps: run.Steps, Exposure: run.Profile.Exposure},
	}}
	number := 0
	return func() (*shrink.Start, int) {
		number++
		s := series.Schedule(number)
		s.Premises, s.Patience, s.Cutoff = like.Premises, like.Patience, like.Cutoff
		s.Stickiness = max(bits.Len(uint(run.Steps))+1-number%spread, 0)
		f, steps := r.fails(s, wire.Bare) // most pass, and need no record
		if f == nil {
			return nil, steps
		}
		f, _ = r.fails(s, wire.Recorded)
		if f == nil {
			return nil, 2 * steps
		}
		return r.start(f, s.Seed), 2 * steps
	}
}

func (r *trials) fails(s model.Schedule, detail wire.Detail) (_ *shrink.Failure, steps int) {
	const leastSteps, margin = 500_000, 20
	if r.c.Kind != finding.Livelock && s.Cutoff.Steps == 0 { // so that its steps end an endless trial, and not the time
		s.Cutoff.Steps = max(leastSteps, margin*r.c.Run.Steps)
	}
	run := r.run(s, detail)
	if run == nil || run.Death != nil || run.Unfinished.Text != "" && run.Shows(&r.c.Finding) == nil {
		return nil, r.c.Run.Steps // how far it got is unknown, or a matter of timing
	}
	same := run.Shows(&r.c.Finding)
	if same == nil {
		return nil, run.Steps
	}
	return failure(run, same), run.Steps
}

// passes leaves aside what the failing run had too, such as a goroutine that every run leaves behind.
func (r *trials) passes(c model.CutIn, traced bool) *model.Course {
	detail := wire.Recorded
	if traced {
		detail = wire.Traced
	}
	s := shrink.PlanOf(&r.c.Run.Record).Schedule(&r.c.Schedule)
	s.CutIn = c
	run := r.run(s, detail)
	if run == nil || !run.Passed || run.Find(r.c.Key()) != nil && (r.c.Kind != finding.Leak || run.Shows(&r.c.Finding) != nil) {
		return nil
	}
	for i := range run.Findings {
		if f := &run.Findings[i]; !f.Doubtful() {
			return nil
		}
	}
	return &run.Course
}

func failure(run *runner.Run, f *finding.Finding) *shrink.Failure {
	failed := &shrink.Failure{Course: &run.Course, Step: f.Step}
	for _, party := range f.Parties {
		failed.Parties = append(failed.Parties, party.ID)
	}
	return failed
}

// shrink replaces c's run by a simpler one, if it finds one that replays. It first makes its attempts in one
// process, which is quick. If what earlier runs leave there misleads it, it gives each a process of its own.
func (t *Triage) shrink(ctx context.Context, c *Case, left allowance, slowest time.Duration) (replaced, cutShort bool, err error) {
	const (
		runsAfter     = 3 // to trace, to repeat, and to try without the stall
		decidingShare = 4 // one part in so many of the time is left for the deciding pair
	)
	limited, cancel := t.until(ctx, -max(runsAfter*slowest, time.Until(t.Deadline)/decidingShare))
	defer cancel()
	limited, stop := context.WithTimeout(limited, left.time(slowest))
	defer stop()
	r := &trials{Triage: t, ctx: limited, c: c, lane: t.runner.NewLane(), slowest: slowest}
	defer r.lane.Close()
	for _, r.fresh = range []bool{false, true} {
		r.lane.Close()
		start := r.start(failure(c.Run, &c.Finding), c.Schedule.Seed)
		result := shrink.Shrink(limited, shrink.Task{Start: *start, Another: r.others(), Budget: left.Budget, Strict: !r.fresh})
		c.OutOfTime = result.CutShort && limited.Err() != nil
		if r.problem != nil || !result.Better && !result.Unfaithful {
			return false, result.CutShort, r.problem
		}
		if result.Better {
			replaced, err = t.replace(ctx, c, &result)
			if err != nil || replaced {
				return replaced, result.CutShort, err
			}
		}
	}
	return false, true, nil
}

const (
	// tangled is the most preemptions that the run of a seed line may have, if the shrunk run fits in one.
	tangled = 20
	// fitsSeed is the most departures that a seed line should hold.
	fitsSeed = 16
)

// replace makes c the run of a result, if a fresh process shows the finding under it, and another repeats that.
func (t *Triage) replace(ctx context.Context, c *Case, result *shrink.Result) (bool, error) {
	shrunk := *c
	shrunk.Schedule.Seed = result.Seed
	shows, err := t.trace(ctx, &shrunk, result.Plan.Schedule(&shrunk.Schedule))
	if err != nil || !shows {
		return false, err
	}
	if c.Run.Record.Preemptions > tangled && len(shrunk.Schedule.Departures) <= fitsSeed {
		shrunk.Original = shrunk.Schedule
	}
	replays, err := t.replays(ctx, &shrunk)
	if err != nil || !replays && shrunk.Run.Inexact.Text == "" {
		return false, err
	}
	*c = shrunk
	return true, nil
}

// Decide adds to c's trace the two operations whose order decides the outcome, if runs confirm a pair.
func (t *Triage) Decide(ctx context.Context, c *Case, slowest time.Duration) error {
	return t.decide(ctx, c, forFailure.forDeciding(), slowest)
}

func (t *Triage) decide(ctx context.Context, c *Case, left allowance, slowest time.Duration) error {
	limited, cancel := t.until(ctx, 0)
	defer cancel()
	limited, stop := context.WithTimeout(limited, left.time(slowest))
	defer stop()
	// Steps are told by their numbers, which hold only in a fresh process.
	r := &trials{Triage: t, ctx: limited, c: c, lane: t.runner.NewLane(), slowest: slowest, fresh: true}
	defer r.lane.Close()
	var spent shrink.Spending
	c.Run.Trace.Diagnosis = shrink.Decide(failure(c.Run, &c.Finding), func(cutIn model.CutIn, traced bool) *model.Course {
		if !left.Affords(spent, c.Run.Steps) {
			return nil
		}
		spent.Add(c.Run.Steps)
		return r.passes(cutIn, traced)
	})
	return r.problem
}
