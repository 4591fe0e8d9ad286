package triage

// Shrinking a confirmed finding, tracing it, and checking that it replays.

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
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
func (t *Triage) finish(ctx context.Context, c *Case, slowest time.Duration) error {
	candidates := []model.Schedule{c.Schedule}
	if c.File == "" && c.Run.Death == nil {
		shrunk, err := t.shrink(ctx, c, slowest)
		if err != nil {
			return err
		}
		candidates = slices.Insert(candidates, 0, shrunk)
	}
	for _, s := range candidates {
		replays, err := t.trace(ctx, c, s)
		if err != nil || replays {
			return err
		}
	}
	c.Inexact = cmp.Or(c.Run.Inexact, model.Remark{Text: "its steps differ from one process to the next, for a reason outside racerepro's control"})
	return nil
}

// trace adopts a traced run of s if that shows the finding, and reports whether another process repeats it.
func (t *Triage) trace(ctx context.Context, c *Case, s model.Schedule) (replays bool, err error) {
	traced, err := t.cold(ctx, s, wire.Traced, c.Run.Epoch)
	if err != nil {
		return false, err
	}
	same := traced.Shows(&c.Finding)
	if same == nil {
		return false, nil
	}
	if traced.Death == nil {
		s = traced.Record.Script(&s)
	}
	c.adopt(same, s, traced)
	if c.Original.Strategy == model.Script { // its seed line holds the whole script, so the shorter the better
		c.Original, c.OriginalPrint = s, traced.Fingerprint
	}
	again, err := t.cold(ctx, s, wire.Recorded, traced.Epoch)
	if err != nil || again.Shows(same) == nil || again.Fingerprint != traced.Fingerprint {
		return false, err
	}
	c.Inexact = traced.Inexact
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

func (t *Triage) shrink(ctx context.Context, c *Case, slowest time.Duration) (model.Schedule, error) {
	lane := t.runner.NewLane()
	defer lane.Close()
	var failed error
	try := func(strategy string, segments []model.Segment, departures []model.Departure) (model.Record, bool) {
		plan := c.Original
		plan.Strategy, plan.Segments, plan.Departures = strategy, segments, departures
		if c.Kind == finding.Livelock {
			plan.Patience /= 10 // enough for a trial; the result is confirmed in full
		}
		job := t.job(plan, wire.Recorded)
		job.Limit = int64(t.patience(slowest, time.Second))
		run, err := lane.Run(ctx, job, c.Run.Epoch)
		if err != nil {
			failed = cmp.Or(failed, err)
			return model.Record{}, false
		}
		if run.Unfinished.Text != "" {
			lane.Close()
		}
		return run.Record, run.Shows(&c.Finding) != nil
	}
	limited, cancel := context.WithTimeout(ctx, t.shrinkBudget(c))
	defer cancel()
	best := shrink.Shrink(limited, c.Run.Record, try)
	return best.Script(&c.Original), failed
}
