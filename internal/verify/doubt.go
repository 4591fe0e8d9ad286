package verify

// Reasons other than a fix for which a test may fail at the base, and pass in the working tree.

import (
	"cmp"
	"context"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/target"
)

// doubt makes a fixed row inconclusive if one of them applies.
func (c *comparison) doubt(ctx context.Context, fixed *report.Result) error {
	why, err := c.failsForItsSurroundings(ctx)
	if err != nil {
		return err
	}
	if why != "" {
		leaveOpen(fixed, why)
		fixed.Base = nil // it shows no bug, and so does not stand in the way of another test's fix
		c.note = c.name + " fails at the base, but " + why
		return nil
	}
	why, err = c.runsLess(ctx)
	if why = cmp.Or(why, c.objection); why != "" {
		leaveOpen(fixed, why)
	}
	return err
}

// runsLess looks for a part of the test that no longer runs.
func (c *comparison) runsLess(ctx context.Context) (string, error) {
	if c.name == target.Whole {
		return "", nil
	}
	lost, err := losses(ctx, c.base, c.now, c.name)
	f := c.failure
	switch {
	case err != nil:
		return "", err
	case len(lost) > 0:
		return "now: " + lost[0].String(), nil
	case f == nil:
		return "", nil
	case f.after.skipped:
		return "now: the test skips itself in some runs", nil
	}
	if at := firstNotIn(f.before.skips, f.after.skips); at != "" {
		return "now: some runs are skipped at " + at, nil
	}
	sameLines := !c.testFix && c.objection == ""
	if at := firstNotIn(f.after.ever, f.before.always); sameLines && at != "" {
		return "now: the test no longer gets as far as " + at, nil
	}
	return "", nil
}

// firstNotIn returns the location of one of places that known lacks, or "".
func firstNotIn(known, places map[statement]model.Frame) (first string) {
	for line, at := range places {
		if _, found := known[line]; !found && (first == "" || report.Location(at) < first) {
			first = report.Location(at)
		}
	}
	return first
}

// failsForItsSurroundings checks a failure that strikes every time, as that of a missing file would.
func (c *comparison) failsForItsSurroundings(ctx context.Context) (string, error) {
	if c.failure != nil && c.failure.before.passed {
		return "", nil
	}
	if fails, err := c.failsIn(ctx, withEverything); err != nil || fails {
		return "it also fails in a copy of the working tree, so it needs something that a copy lacks, such as .git", err
	}
	if !c.testFix {
		return "", nil
	}
	if fails, err := c.failsIn(ctx, withFixtures); err != nil || !fails {
		return "it passes there with the working tree's fixtures, so its code is not why it fails", err
	}
	return "", nil
}

func (c *comparison) failsIn(ctx context.Context, v version) (bool, error) {
	s, err := c.other(ctx, v)
	if err != nil {
		return false, err
	}
	r, err := s.briefly().test(ctx, c.name)
	return r != nil && r.Verdict == report.Fail, err
}
