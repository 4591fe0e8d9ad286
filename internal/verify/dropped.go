package verify

// Tests that fail at the base, and that the change deletes or skips.
//
// The base runs the working tree's tests, so it cannot show those. Without this check, a change that fixes
// one flaky test and puts t.Skip in another would count as a fix.

import (
	"context"
	"regexp"
	"slices"

	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/suite"
	"github.com/racerepro/racerepro/internal/target"
)

// dropped returns an inconclusive row if a part of the base's own test fails there, and no longer runs.
// The package's other rows tell a test that is gone from one that has a new name.
func dropped(ctx context.Context, own, now side, name string, rows []*report.Result) (*report.Result, error) {
	lost, err := losses(ctx, own, now, name)
	if err != nil {
		return nil, err
	}
	for _, l := range lost {
		before, err := own.with(func(o *suite.Options) { o.Run = target.Exactly(l.name) }).Test(ctx, name)
		if err != nil {
			return nil, err
		}
		if before == nil || before.Verdict != report.Fail {
			continue
		}
		base := baseFailure(before)
		renamed := func(r *report.Result) bool { return r.Base != nil && !own.has(r.Test) && sameComplaint(r.Base, base) }
		if !now.has(name) && slices.ContainsFunc(rows, renamed) {
			continue
		}
		message := "base: its own test fails; now: " + l.String()
		return &report.Result{Test: name, Verdict: report.Inconclusive, Message: message, Base: base, Findings: []report.Finding{}}, nil
	}
	return nil, nil
}

var particulars = regexp.MustCompile(`\S+\.go:\d+|\d+`)

func sameComplaint(a, b *report.Base) bool {
	return a.Kind == b.Kind && particulars.ReplaceAllString(a.Message, "") == particulars.ReplaceAllString(b.Message, "")
}
