package triage

// The runs that package shrink asks for, and their budget.

import (
	"context"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/shrink"
)

// allowance is what one finding may take. The attempts are meant to run out first, so that the result does
// not depend on the machine. The time is a cap for tests with slow runs.
type allowance struct {
	attempts int
	time     time.Duration
	// leastRuns stretches the time where runs are so slow that it would allow fewer. The first large cuts take about ten.
	leastRuns int
}

var (
	forFailure = allowance{3000, 30 * time.Second, 20}
	// A suite can have many warnings, and few are read. They get less, and little once a test has had plenty.
	forWarning     = allowance{300, 10 * time.Second, 10}
	forLateWarning = allowance{60, 3 * time.Second, 0}
)

const (
	// plenty is how many of a test's findings get their full allowance.
	plenty = 3
	// decidingTime caps the search for the two operations, which takes some ten runs.
	decidingTime = 20 * time.Second
)

func (t *Triage) allowance(c *Case) allowance {
	switch {
	case t.shrinkTime > 0:
		return allowance{time: t.shrinkTime}
	case t.grave || c.Finding.Severity(finding.Evidence{EndsElsewhere: true}) == finding.Failure:
		return forFailure
	case t.shrunk > plenty:
		return forLateWarning
	}
	return forWarning
}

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
	job.Limit = int64(r.patience(r.slowest, time.Second))
	run, err := r.lane.Run(r.ctx, job, r.c.Run.Epoch)
	if err != nil && r.ctx.Err() == nil {
		r.problem = err
	}
	if err != nil || r.fresh || run.Unfinished.Text != "" {
		r.lane.Close()
	}
	return run
}

func (r *trials) fails(p shrink.Plan) *shrink.Failure {
	run := r.run(p.Schedule(&r.c.Schedule), wire.Recorded)
	if run == nil || run.Death != nil {
		return nil
	}
	same := run.Shows(&r.c.Finding)
	if same == nil {
		return nil
	}
	return failure(run, same)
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
func (t *Triage) shrink(ctx context.Context, c *Case, slowest time.Duration) (replaced, cutShort bool, err error) {
	const (
		runsAfter     = 3 // to trace, to repeat, and to try without the stall
		decidingShare = 4 // one part in so many of the time is left for the deciding pair
	)
	t.shrunk++
	left := t.allowance(c)
	limited, cancel := t.until(ctx, -max(runsAfter*slowest, time.Until(t.Deadline)/decidingShare))
	defer cancel()
	limited, stop := context.WithTimeout(limited, max(left.time, time.Duration(left.leastRuns)*slowest))
	defer stop()
	r := &trials{Triage: t, ctx: limited, c: c, lane: t.runner.NewLane(), slowest: slowest}
	defer r.lane.Close()
	for _, r.fresh = range []bool{false, true} {
		r.lane.Close()
		result := shrink.Shrink(limited, shrink.Task{Failure: *failure(c.Run, &c.Finding), Try: r.fails, Attempts: left.attempts, Strict: !r.fresh})
		if r.problem != nil || !result.Better && !result.Unfaithful {
			return false, result.CutShort, r.problem
		}
		if result.Better {
			replaced, err = t.replace(ctx, c, result.Plan)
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

// replace makes c the run of a plan, if a fresh process shows the finding under it, and another repeats that.
func (t *Triage) replace(ctx context.Context, c *Case, p shrink.Plan) (bool, error) {
	shrunk := *c
	shows, err := t.trace(ctx, &shrunk, p.Schedule(&c.Schedule))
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
	limited, cancel := t.until(ctx, 0)
	defer cancel()
	limited, stop := context.WithTimeout(limited, decidingTime)
	defer stop()
	// Steps are told by their numbers, which hold only in a fresh process.
	r := &trials{Triage: t, ctx: limited, c: c, lane: t.runner.NewLane(), slowest: slowest, fresh: true}
	defer r.lane.Close()
	c.Run.Trace.Diagnosis = shrink.Decide(failure(c.Run, &c.Finding), r.passes)
	return r.problem
}
