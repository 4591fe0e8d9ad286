package replay

// Making the run, and comparing it with what was recorded.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/search"
	"github.com/racerepro/racerepro/internal/target"
)

// inexactAttempts is how often a schedule is tried that was not promised to replay.
const inexactAttempts = 5

const noProof = "that is no proof of a fix, which racerepro verify looks for"

func (p *Player) run(ctx context.Context, t *target.Target, e expectation) (*Replay, error) {
	replay := &Replay{Target: t, Result: report.Result{Package: e.subject.Package, Test: e.subject.Test, Findings: []report.Finding{}}}
	job := &wire.Job{Schedule: e.schedule, Detail: wire.Traced, Input: e.subject.Input, Limit: int64(p.Timeout)}
	began := time.Now()
	for r := &replay.Result; replay.Finding == nil && (r.Runs == 0 || !e.exact && r.Runs < inexactAttempts); r.Runs++ {
		run, err := search.Cold(ctx, t.Program(e.subject), job, e.epoch)
		if err != nil {
			return replay, p.explainAbsence(ctx, replay, e.subject, err)
		}
		replay.Run, r.Steps = run, r.Steps+int64(run.Steps)
		if i := slices.IndexFunc(run.Findings, func(f finding.Finding) bool { return e.recurs(&f) }); i >= 0 {
			replay.Finding = run.Find(run.Findings[i].Key())
		}
	}
	replay.Result.Elapsed, replay.Result.TotalRuns = time.Since(began).Seconds(), replay.Result.Runs
	judge(replay, e)
	if run := replay.Run; p.Logs {
		replay.Result.Logs = append(slices.Clone(run.Record.Logs), run.Output)
	}
	return replay, nil
}

// explainAbsence deals with a process that ended before it was ready for the run.
func (p *Player) explainAbsence(ctx context.Context, replay *Replay, s recording.Subject, err error) error {
	death := proc.AsDeath(err)
	if death == nil {
		return err
	}
	tests, _, err := replay.Target.List(ctx, target.Selection{Run: target.Exactly(s.Test)}, search.DefaultTimeout)
	switch {
	case err != nil:
		return fmt.Errorf("%s does not get as far as its tests: %w", s.Package, err)
	case len(tests) == 0:
		return fmt.Errorf("%s has no test %s", s.Package, s.Test)
	}
	replay.Run = &search.Run{}
	replay.Result.Verdict, replay.Result.Diverged = report.Inconclusive, 1
	replay.Result.Message = fmt.Sprintf("diverged at step 1: %s no longer gets to its call number %d of package sched; %s", s.Name(), s.N, noProof)
	return nil
}

func judge(replay *Replay, e expectation) {
	r, run := &replay.Result, replay.Run
	step, diverged := e.divergence(run)
	divergence := "the run is not the one that the seed was printed for"
	if r.Diverged, r.Fingerprint = step, recording.Fingerprint(run.Fingerprint); step > 0 {
		divergence = fmt.Sprintf("diverged at step %d%s", step, where(run, step))
	}
	if replay.Finding == nil {
		if i := slices.IndexFunc(run.Findings, func(f finding.Finding) bool { return !f.Doubtful() }); i >= 0 {
			replay.Finding, e.severity = &run.Findings[i], ""
			r.Notes = append(r.Notes, "this is not the failure that was recorded")
		}
	}
	switch stopped := cmp.Or(run.Uncontrolled, run.Unfinished); {
	case replay.Finding != nil:
		f := replay.Target.Describe(e.subject, replay.Finding, run)
		if f.Severity = e.severity; f.Severity == "" && replay.Finding.Doubtful() && !replay.Finding.Stuck {
			f.Severity = recording.Warning
		}
		f.Severity, f.Exact = cmp.Or(f.Severity, recording.Failure), !diverged && run.Inexact.Text == ""
		if f.Reason = report.Remark(run.Inexact); diverged {
			r.Notes = append(r.Notes, divergence)
		}
		r.Verdict, r.Findings = report.Fail, []report.Finding{f}
		r.Lead(f)
	case stopped.Text != "":
		r.Verdict, r.Message = report.Inconclusive, "the run did not finish: "+report.Remark(stopped)
	case diverged || run.Nested:
		r.Verdict, r.Message = report.Inconclusive, divergence+", and the finding did not recur; "+noProof
	default:
		r.Verdict, r.Message = report.Pass, "the finding did not recur in this one schedule; "+noProof
	}
}

// where says what happened at a step, counted from 1.
func where(run *search.Run, step int) string {
	trace := &run.Trace
	if step > len(trace.Steps) {
		return ""
	}
	s := trace.Steps[step-1]
	at := trace.Stacks[s.Stack].Site()
	if at.File == "" {
		return ""
	}
	return fmt.Sprintf(" (%s: %s at %s)", report.Names(trace, nil)[s.Goroutine], model.OpName(s.Op), report.Location(at))
}
