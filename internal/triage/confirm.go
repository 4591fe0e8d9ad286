package triage

// A finding counts as exact only once a fresh process has shown it, since that is what a replay gets.

import (
	"cmp"
	"context"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/search"
)

// confirm makes c.Run a traced run in a fresh process that shows the finding, or says why there is none.
func (t *Triage) confirm(ctx context.Context, c *Case, status *search.Status) error {
	// One try of the schedule as it was found, one of its script, and one more only if real I/O plays a part.
	const attempts = 3
	var last *runner.Run
	for attempt := range attempts {
		var err error
		last, err = t.coldFor(ctx, c, c.Original, wire.Traced)
		if err != nil {
			return err
		}
		if last.Shows(&c.Finding) != nil {
			c.confirmedBy(last)
			return nil
		}
		if attempt > 0 && last.Inexact.Text == "" {
			break
		}
		if attempt == 0 && t.runner.Isolated() == "" {
			if err := t.rescript(ctx, c, status.Schedule(0)); err != nil {
				return err
			}
		}
	}
	if err := t.runner.Isolate("a finding depended on earlier runs in its process"); err != nil {
		return err
	}
	if last.Syscalls { // workers may have met in a file or a port
		if err := t.runner.GoAlone(); err != nil {
			return err
		}
	}
	c.Inexact = cmp.Or(last.Inexact, status.Inexact, model.Remark{Text: "it did not recur when its schedule was run again in a fresh process"})
	return nil
}

func (c *Case) confirmedBy(run *runner.Run) {
	schedule := c.Original // a dead worker leaves no record
	if run.Death == nil {
		schedule = run.Record.Script(&c.Original)
	}
	c.adopt(run.Shows(&c.Finding), schedule, run)
	c.OriginalPrint = run.Fingerprint
	if strategy.CheckSeed(c.Original.Strategy) != nil { // a seed line needs one that it can hold
		c.Original = schedule
	}
}

// rescript replaces c.Original by a script of what it does after another run in its process. A first
// run fills caches that later ones find full, which throws off a strategy's dice but not a script.
func (t *Triage) rescript(ctx context.Context, c *Case, warmUp model.Schedule) error {
	lane := t.runner.NewLane()
	defer lane.Close()
	if _, err := lane.Do(ctx, t.job(warmUp, wire.Bare), 0); err != nil {
		return err
	}
	run, err := lane.Run(ctx, t.job(c.Original, wire.Recorded), 0)
	if err != nil {
		return err
	}
	if run.Death == nil && run.Shows(&c.Finding) != nil {
		c.Original = run.Record.Script(&c.Original)
		c.Run.Record.Preemptions = run.Record.Preemptions // in case no fresh process shows it
	}
	return nil
}
