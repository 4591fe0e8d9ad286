package triage

// Shrinking a confirmed finding, tracing it, and checking that it replays.

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/shrink"
)

const (
	shrinkTime = 1200 * time.Millisecond
	// A suite can have many warnings, and few are read. They get less, and none once a test's findings
	// have taken plentySpent.
	warningShrinkTime = 400 * time.Millisecond
	plentySpent       = 3 * time.Second
)

// finish settles on the shrunk schedule if that replays, and otherwise on the confirmed one.
func (t *Triage) finish(ctx context.Context, c *Case, slowest time.Duration, shrinks bool) error {
	if shrinks && c.File == "" && len(c.Run.Record.Departures) > 0 {
		shrunk := *c
		found, err := t.shrink(ctx, &shrunk, slowest)
		if err == nil && found {
			found, err = t.replays(ctx, &shrunk)
		}
		if err != nil {
			return err
		}
		if found {
			*c = shrunk
			return nil
		}
	}
	replays, err := t.replays(ctx, c)
	if err == nil && !replays {
		c.Inexact = cmp.Or(c.Run.Inexact, model.Remark{Text: "its steps differ from one process to the next, for a reason outside racerepro's control"})
	}
	return err
}

// trace adopts a traced run of s in a fresh process, if that shows the finding.
func (t *Triage) trace(ctx context.Context, c *Case, s model.Schedule) (shows bool, err error) {
	traced, err := t.coldFor(ctx, c, s, wire.Traced)
	if err != nil {
		return false, err
	}
	same := traced.Shows(&c.Finding)
	if same == nil || traced.Death != nil {
		return false, nil
	}
	c.adopt(same, traced.Record.Script(&s), traced)
	return true, nil
}

// replays reports whether another process repeats c's run, and notes what that needs of the environment.
func (t *Triage) replays(ctx context.Context, c *Case) (replays bool, err error) {
	s, traced := c.Schedule, c.Run
	if c.Original.Strategy == model.Script { // its seed line holds the whole script, so the shorter the better
		c.Original, c.OriginalPrint = s, traced.Fingerprint
	}
	asFound, bare, set := pin(s.Premises, traced.Variables)
	c.Inexact = traced.Inexact
	replays, err = t.repeats(ctx, c, bare)
	if err != nil || replays || len(set) == 0 {
		return replays, err
	}
	c.Inexact = cmp.Or(c.Inexact, model.Remark{Text: "it depends on the environment, which is not recorded: it reads " + strings.Join(set, ", ")})
	return t.repeats(ctx, c, asFound)
}

// repeats reports whether a fresh process makes c's run under the premises, and if so adopts them.
func (t *Triage) repeats(ctx context.Context, c *Case, premises model.Premises) (bool, error) {
	s := c.Schedule
	s.Premises = premises
	again, err := t.coldFor(ctx, c, s, wire.Recorded)
	if _, neverStarted := errors.AsType[runner.StartError](err); neverStarted && !premises.Equal(&c.Schedule.Premises) {
		return false, nil // TestMain needs one of the variables
	}
	if err != nil || again.Shows(&c.Finding) == nil || again.Fingerprint != c.Run.Fingerprint {
		return false, err
	}
	c.Schedule.Premises, c.Original.Premises = premises, premises
	return true, nil
}

func (t *Triage) shrinkBudget(c *Case) time.Duration {
	mayFail := c.Finding.Severity(finding.Evidence{EndsElsewhere: true}) == finding.Failure
	switch {
	case mayFail:
		return shrinkTime
	case t.spent > plentySpent:
		return 0
	}
	return warningShrinkTime
}

func (t *Triage) shrink(ctx context.Context, c *Case, slowest time.Duration) (bool, error) {
	limited, cancel := t.until(ctx, -3*slowest)
	defer cancel()
	if limited.Err() != nil {
		return false, nil
	}
	lane := t.runner.NewLane()
	defer lane.Close()
	var failed error
	try := func(strategy string, segments []model.Segment, departures []model.Departure) (model.Record, bool) {
		plan := c.Original
		plan.Strategy, plan.Segments, plan.Departures = strategy, segments, departures
		if c.Kind == finding.Livelock {
			// Enough for a trial; the result is confirmed in full.
			plan.Patience /= 10
			plan.Cutoff.StepTime /= 5
		}
		job := t.job(plan, wire.Recorded)
		job.Limit = int64(t.patience(slowest, time.Second))
		run, err := lane.Run(limited, job, c.Run.Epoch)
		if err != nil {
			if limited.Err() == nil {
				failed = cmp.Or(failed, err)
			}
			return model.Record{}, false
		}
		if run.Unfinished.Text != "" {
			lane.Close()
		}
		return run.Record, run.Shows(&c.Finding) != nil
	}
	budget, stop := context.WithTimeout(limited, t.shrinkBudget(c))
	defer stop()
	best := shrink.Shrink(budget, c.Run.Record, try)
	if failed != nil {
		return false, failed
	}
	return t.trace(ctx, c, best.Script(&c.Original))
}
