package suite

// Tests that call package sched.

import (
	"context"
	"errors"
	"time"

	"github.com/racerepro/racerepro/internal/handover"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/timeshare"
)

// handOver runs the test once, plainly, and gathers the results of the searches that it leads.
func (p *Package) handOver(ctx context.Context, subject recording.Subject, s *standing, share *timeshare.Member) (*report.Result, error) {
	t, o := p.Pipeline.Target, p.Options
	o.Status(t.ImportPath, subject.Test+": exploring through package sched")
	defer o.Status(t.ImportPath, "")
	terms := &handover.Terms{Target: t, Overrides: o.Overrides, DefaultSeed: o.DefaultSeed, Output: o.Output, Parallel: o.Parallel, SkipFind: o.IgnoreFind}
	terms.Verbose = o.Verbose
	share.Wait(timeshare.Need{})
	if turn := share.Turn(); !turn.Ends.IsZero() {
		terms.Ends, terms.Killed = turn.Ends, turn.Latest.Add(timeshare.Grace(time.Until(turn.Ends)))
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, terms.Killed, timeshare.ErrOver)
		defer cancel()
		terms.Killed, _ = ctx.Deadline() // the whole budget may end sooner
	}
	env, err := terms.Offer()
	if err != nil {
		return nil, err
	}
	leader := *t
	leader.Deadline = max(t.Deadline, roomFor(o.Overrides))
	run, runErr := leader.Program(subject).Plain(ctx, leader.Deadline+time.Minute, env)
	s.upsetsMain = run.Epilogue != ""
	calls, err := terms.Answers()
	if err != nil {
		return nil, err
	}
	r, problems := combine(subject, calls)
	switch {
	case r.Verdict == report.Fail:
	case runErr != nil && timeshare.IsOver(ctx):
		r.Verdict, r.Message = report.Inconclusive, "the budget ran out before the test had ended"
	case runErr != nil:
		r.Verdict, r.Message = report.Inconclusive, "interrupted"
	case run.Refused:
		r.StopOffline()
	case o.IgnoreFind && len(calls) == 0, run.Skipped:
		r.Skipped()
	case !run.Passed && !o.IgnoreFind && problems == nil && (r.Verdict != report.Inconclusive || r.Undecided):
		p.Pipeline.FailPlainly(r, run, leader.Deadline)
	}
	if timeshare.IsOver(ctx) {
		return r, problems
	}
	return r, errors.Join(problems, runErr)
}

// roomFor returns a deadline for the whole test. Its searches stop before that, so it must leave room
// for any budget that was asked for.
func roomFor(o pipeline.Overrides) time.Duration {
	const usual, mostCalls = 10 * time.Minute, 50
	if o.Runs > 0 && o.Time == 0 {
		return 24 * time.Hour
	}
	return usual + mostCalls*min(o.Time, 1000*time.Hour)
}

// combine makes one result of several calls: that of the gravest, with the findings of all.
func combine(subject recording.Subject, calls []handover.CallResult) (*report.Result, error) {
	r := &report.Result{Package: subject.Package, Test: subject.Test, Verdict: report.Pass, Findings: []report.Finding{}, Exhaustive: len(calls) > 0}
	var problems []error
	for _, call := range calls {
		c := &call.Result
		if call.Problem != "" {
			problems = append(problems, errors.New(call.Problem))
		}
		r.TotalRuns, r.Exhaustive, r.Notes = r.TotalRuns+c.TotalRuns, r.Exhaustive && c.Exhaustive, append(r.Notes, c.Notes...)
		r.Orders, r.OrdersGrowing = r.Orders+c.Orders, r.OrdersGrowing || c.OrdersGrowing
		if r.Verdict != report.Fail {
			r.Runs, r.Steps, r.Elapsed = r.Runs+c.Runs, r.Steps+c.Steps, r.Elapsed+c.Elapsed
		}
		if !call.Find {
			r.Thin = r.Thin || c.Thin
			r.Sometimes = report.JoinSometimes(r.Sometimes, c.Sometimes)
		}
		switch {
		case call.Find:
		case c.Graver(r):
			if r.Findings = append(c.Findings, r.Findings...); len(c.Findings) > 0 {
				r.Lead(c.Findings[0])
			}
			r.Verdict, r.Message, r.Unanswered = c.Verdict, c.Message, c.Unanswered
			r.Undecided = c.Undecided
		default:
			r.Findings = append(r.Findings, c.Findings...)
		}
	}
	r.Thin = r.Thin && (r.Verdict == report.Pass || r.Verdict == report.Warn)
	if r.Verdict == report.Pass && len(calls) == 1 && !calls[0].Find {
		r.Message = calls[0].Result.Message
	} else if r.Verdict == report.Pass {
		r.Message = "passed, with " + report.Count(r.Runs, "run") + " in " + report.Count(len(calls), "call") + " of package sched"
	}
	return r, errors.Join(problems...)
}
