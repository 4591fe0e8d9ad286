package verify

// Reasons other than a fix for which a test may fail at the base, and pass in the working tree.

import (
	"cmp"
	"context"
	"slices"

	"github.com/racerepro/racerepro/internal/report"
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
	if c.name == wholePackage {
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
	case c.testFix || c.objection != "": // the test's lines differ
		return "", nil
	}
	var missed []string
	for line, at := range f.before.always {
		if _, reached := f.after.ever[line]; !reached {
			missed = append(missed, report.Location(at))
		}
	}
	if len(missed) == 0 {
		return "", nil
	}
	return "now: the test no longer gets as far as " + slices.Min(missed), nil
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
	r, err := s.briefly().Test(ctx, c.name)
	return r != nil && r.Verdict == report.Fail, err
}
