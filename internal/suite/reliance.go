package suite

// Tests that rely on others.
//
// Each test is explored in a process of its own, where TestUse lacks what TestCreate sets up. That is
// no failure if the user has selected both. So a test that fails alone is excused, on two conditions:
// it fails under every schedule tried, and it passes where go test would put it. A test with a real
// race passes some schedules alone, or fails again among the others.
//
// It is then explored in a process that has run the tests it needs, once, as TestMain is run once.
// Its recordings name them. Where that cannot be done, it is inconclusive.

import (
	"context"
	"slices"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/target"
	"github.com/racerepro/racerepro/internal/timeshare"
	"github.com/racerepro/racerepro/internal/triage"
)

const leansOnOthers = "it fails alone, and passes among the other selected tests"

// excusingReliance returns the usual lead, except that it withdraws a failure which comes of running
// alone, before that is saved. It notes in s what the test needs.
func (p *Package) excusingReliance(id string, patience time.Duration, s *standing) pipeline.Lead {
	return func(ctx context.Context, session *pipeline.Session) (*pipeline.Outcome, error) {
		o, err := pipeline.Explore(ctx, session)
		if err != nil || len(p.ids) < 2 || !p.mayAlwaysFail(session, o) {
			return o, err
		}
		ctx, cancel := session.Config.Share.Urgently(ctx)
		defer cancel()
		if _, passes := p.firstPass(ctx, p.subject(id), patience); passes {
			return o, nil
		}
		s.after = p.needs(ctx, id, patience)
		if len(s.after) == 0 {
			s.leans = p.passesAmongOthers(ctx, id, patience)
			s.hopeless = s.leans == nowhere
		}
		if s.hopeless && timeshare.IsOver(ctx) {
			if len(o.Cases) > 0 && needsNoSchedule(o.Cases[0]) {
				o.WithdrawUnchecked("whether it passes after other tests")
			}
			return o, nil
		}
		o.Interrupted = ctx.Err() != nil && !timeshare.IsOver(ctx)
		if !s.hopeless || o.Interrupted {
			o.Cases, o.Subtests, o.Blocker, session.Known = nil, nil, "", nil
		}
		return o, nil
	}
}

// mayAlwaysFail allows for a first run that passed, by using up a file which an earlier test had left.
// A failure that was accepted earlier has been looked into.
func (p *Package) mayAlwaysFail(session *pipeline.Session, o *pipeline.Outcome) bool {
	beingAccepted := p.Pipeline.Target.Known.All && slices.ContainsFunc(session.Known, func(c pipeline.KnownCase) bool { return needsNoSchedule(c.Case) })
	return !o.Interrupted && (beingAccepted || len(o.Cases) > 0 && needsNoSchedule(o.Cases[0]))
}

func needsNoSchedule(c *triage.Case) bool {
	return c.Severity() == finding.Failure && (c.Evidence.NeverPasses || len(c.Schedule.Departures) == 0)
}

// before returns what go test runs before the test or example with this id.
func (p *Package) before(id string) []string {
	all := slices.Concat(p.ids, p.Others)
	return all[:max(slices.Index(all, id), 0)]
}

// needs returns earlier tests after which this one passes under control, or nil.
func (p *Package) needs(ctx context.Context, id string, patience time.Duration) []string {
	earlier := p.where(p.before(id), standing.controllable)
	if len(earlier) == 0 {
		return nil
	}
	number, passes := p.firstPass(ctx, p.sequence(earlier, id), patience)
	if !passes {
		return nil
	}
	return fewest(earlier, 1, p.runsAfter(ctx, id, number, patience))
}

// unskippedBy is needs for a test that skips alone. Many tests skip for other reasons, so it asks only
// if the earlier ones are quick. Otherwise the test is left to the search of them all.
func (p *Package) unskippedBy(ctx context.Context, id string, patience time.Duration) []string {
	const quick = 100 * time.Millisecond
	earlier := p.where(p.before(id), standing.controllable)
	var seconds float64
	for _, other := range earlier {
		if row := p.judged[other].row; row != nil {
			seconds += row.Elapsed / float64(max(row.Runs, 1))
		}
	}
	suffice := p.runsAfter(ctx, id, 0, patience)
	if len(earlier) == 0 || seconds > quick.Seconds() || !suffice(earlier) {
		return nil
	}
	return fewest(earlier, 1, suffice)
}

// runsAfter returns a check that the run with this number gets to the test's end after some others.
func (p *Package) runsAfter(ctx context.Context, id string, number int, patience time.Duration) func([]string) bool {
	return func(after []string) bool {
		run := p.try(ctx, p.sequence(after, id), number, patience)
		return run.Passed && !run.Skipped
	}
}

// passesAmongOthers covers what needs cannot: a test may rely on a parallel one, on a later one that
// removes its files, or on one that cannot be controlled.
func (p *Package) passesAmongOthers(ctx context.Context, id string, patience time.Duration) company {
	if all := p.where(p.ids, standing.controllable); len(all) > 1 {
		if _, passes := p.firstPass(ctx, p.sequence(nil, all...), patience); passes {
			return underControl
		}
	}
	uncontrolled := p.where(p.before(id), func(s standing) bool { return !s.controllable() && !s.fails() })
	if len(uncontrolled) > 0 && p.passesOnlyAfterOthers(ctx, id, patience) {
		return plainly
	}
	return nowhere
}

// passesOnlyAfterOthers asks plain runs whether the test relies on the earlier ones.
func (p *Package) passesOnlyAfterOthers(ctx context.Context, id string, patience time.Duration) bool {
	earlier := p.where(p.before(id), func(s standing) bool { return !s.hopeless && !s.failsPlainly() })
	if len(earlier) == 0 {
		return false
	}
	selection := p.Options.Selection
	after, err := p.runWhole(ctx, selection.Only(append(earlier, id)), false, patience)
	if err != nil || !after.Passed {
		return false
	}
	alone, err := p.runWhole(ctx, selection.Only([]string{id}), false, patience)
	return err == nil && !alone.Passed
}

// leaningRow is the row of a test that passes only among others, and has had no search of its own.
func (p *Package) leaningRow(id string, passed company) *report.Result {
	row := &report.Result{
		Package: p.Pipeline.Target.ImportPath, Test: target.Name(id), Verdict: report.Inconclusive, Message: leansOnOthers,
		Findings: []report.Finding{}, Runs: 1, TotalRuns: 1, Plain: passed == plainly,
	}
	if slices.Contains(p.Others, id) { // one plain run is all that it ever gets
		row.Verdict, row.Message = report.Pass, "passed one plain run; "+leansOnOthers
	}
	return row
}
