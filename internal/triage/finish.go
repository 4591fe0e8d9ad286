package triage

// Settling on the run that a finding is reported with, and checking that it replays.

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/runner"
)

// finish settles on the shrunk schedule if that replays, and otherwise on the confirmed one.
func (t *Triage) finish(ctx context.Context, c *Case, slowest time.Duration, care Care) error {
	replays, cutShort := false, c.Run.Trace.Diagnosis.CutShort
	left := t.allowance(c, care)
	switch {
	case c.File != "" || len(c.Run.Record.Departures) == 0:
		c.Unshrunk = c.Run.Death != nil && c.Schedule.Strategy != model.Default
	case care == Unshrunk:
		cutShort = true
	default:
		var err error
		c.Unshrunk = false
		t.shrunk++
		replays, cutShort, err = t.shrink(ctx, c, left, slowest)
		if err != nil {
			return err
		}
	}
	if !replays {
		replays, err := t.replays(ctx, c)
		if err != nil {
			return err
		}
		if !replays {
			c.Inexact = cmp.Or(c.Run.Inexact, model.Remark{Text: "its steps differ from one process to the next, for a reason outside racerepro's control"})
		}
	}
	if care != Unshrunk && c.Inexact.Text == "" && !c.Run.Trace.Diagnosis.Confirmed {
		if err := t.decide(ctx, c, left.forDeciding(), slowest); err != nil {
			return err
		}
	}
	c.Run.Trace.Diagnosis.CutShort = cutShort
	return nil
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
