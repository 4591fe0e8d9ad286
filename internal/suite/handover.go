package suite

// Tests that call package sched.

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/target"
)

// handOver runs the test once, plainly, and gathers the results of the searches that it leads.
func (s *Suite) handOver(ctx context.Context, t *target.Target, subject recording.Subject, onlyExplore bool) (*report.Result, error) {
	s.Status(t.ImportPath, subject.Test+": exploring through package sched")
	// The searches stop before this deadline, so it must leave room for any budget that was asked for.
	const usual, mostCalls = 10 * time.Minute, 50
	own, o := *t, s.Overrides
	if own.Deadline = max(t.Deadline, usual+mostCalls*min(o.Time, 1000*time.Hour)); o.Runs > 0 && o.Time == 0 {
		own.Deadline = max(own.Deadline, 24*time.Hour)
	}
	h := &target.Handover{Target: t, Overrides: o, DefaultSeed: s.DefaultSeed, Output: s.Output, Parallel: s.Parallel, SkipFind: onlyExplore}
	env, err := h.Offer()
	if err != nil {
		return nil, err
	}
	run, runErr := own.Program(subject).Plain(ctx, own.Deadline+time.Minute, env)
	calls, err := h.Answers()
	if err != nil {
		return nil, err
	}
	r, problems := combine(subject, calls)
	switch {
	case r.Verdict == report.Fail:
	case runErr != nil:
		r.Verdict, r.Message = report.Inconclusive, "interrupted"
	case onlyExplore && len(calls) == 0, run.Skipped:
		r.Verdict, r.Message = report.Skip, "the test skipped itself"
	case !run.Passed && !onlyExplore && problems == nil && r.Verdict != report.Inconclusive:
		failPlainly(r, t, run, own.Deadline)
	}
	return r, errors.Join(problems, runErr)
}

// combine makes one result of several calls: that of the gravest, with the findings of all.
func combine(subject recording.Subject, calls []target.CallResult) (*report.Result, error) {
	gravity := []string{report.Skip, report.Pass, report.Warn, report.Inconclusive, report.Fail}
	r := &report.Result{Package: subject.Package, Test: subject.Test, Verdict: report.Pass, Findings: []report.Finding{}, Exhaustive: len(calls) > 0}
	var problems []error
	for _, call := range calls {
		c := &call.Result
		if call.Problem != "" {
			problems = append(problems, errors.New(call.Problem))
		}
		r.TotalRuns, r.Exhaustive, r.Notes = r.TotalRuns+c.TotalRuns, r.Exhaustive && c.Exhaustive, append(r.Notes, c.Notes...)
		if r.Verdict != report.Fail {
			r.Runs, r.Steps, r.Elapsed = r.Runs+c.Runs, r.Steps+c.Steps, r.Elapsed+c.Elapsed
		}
		switch {
		case call.Find:
		case slices.Index(gravity, c.Verdict) > slices.Index(gravity, r.Verdict):
			if r.Findings = append(c.Findings, r.Findings...); len(c.Findings) > 0 {
				r.Lead(c.Findings[0])
			}
			r.Verdict, r.Message, r.Unanswered = c.Verdict, c.Message, c.Unanswered
		default:
			r.Findings = append(r.Findings, c.Findings...)
		}
	}
	if r.Verdict == report.Pass && len(calls) == 1 && !calls[0].Find {
		r.Message = calls[0].Result.Message
	} else if r.Verdict == report.Pass {
		r.Message = "passed, with " + report.Count(r.Runs, "run") + " in " + report.Count(len(calls), "call") + " of package sched"
	}
	return r, errors.Join(problems...)
}
