package pipeline

// From an outcome to a verdict.

import (
	"path/filepath"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/triage"
)

// judge returns the test's row. The findings describe the cases, of which the first leads.
func (p *Pipeline) judge(r Request, o *Outcome, cases []*triage.Case, findings []report.Finding) report.Result {
	row := report.Result{
		Package: r.Subject.Package, Test: r.Subject.Test, Verdict: report.Pass, Findings: findings, Notes: o.Notes, Logs: o.Logs,
		TotalRuns: o.Runs, Exhaustive: o.Exhaustive,
	}
	effort := o.Effort
	if len(cases) > 0 {
		effort, row.Logs = cases[0].Effort, nil
		row.Lead(findings[0])
	}
	row.Runs, row.Steps, row.Elapsed = effort.Runs, effort.Steps, effort.Elapsed.Seconds()
	switch {
	case len(cases) > 0 && r.Output.Fails(cases[0]):
		row.Verdict = report.Fail
	case o.Inconclusive.Text != "":
		row.Verdict, row.Message = report.Inconclusive, p.Target.Sources().Scrub(report.Remark(o.Inconclusive))
	case o.Interrupted:
		row.Verdict, row.Message = report.Inconclusive, "interrupted after "+report.Count(o.Runs, "run")
	case o.OutOfBudget:
		row.Verdict, row.Message, row.Unanswered = report.Inconclusive, o.Uncovered+", after "+report.Count(o.Runs, "run"), true
	case o.Undecided != "":
		row.Verdict, row.Message, row.Undecided = report.Inconclusive, o.Undecided, true
	case len(cases) > 0:
		row.Verdict = report.Warn
	case o.Skipped:
		row.Skipped()
	default:
		row.Message = passMessage(o, p.Target.Mem)
	}
	if o.Isolated != "" && !strings.Contains(row.Message, o.Isolated) {
		row.Notes = append(row.Notes, "each run had a process of its own because "+o.Isolated)
	}
	return row
}

func passMessage(o *Outcome, mem bool) string {
	runs := report.Count(o.Runs, "run")
	if o.Exhaustive {
		message := "every schedule covered in " + runs + ", assuming sequential consistency and no data race"
		if mem {
			message += " outside the main module"
		}
		return message
	}
	message := "no failure found in " + runs
	if o.Isolated != "" {
		message += ", each in a process of its own because " + o.Isolated
	}
	if o.Uncovered != "" {
		message += "; " + o.Uncovered
	} else if o.Inexact.Text != "" {
		message += "; " + report.Remark(o.Inexact)
	}
	return message
}

// describe puts a case into words.
func (p *Pipeline) describe(s recording.Subject, c *triage.Case) report.Finding {
	e := report.Explain(&c.Finding, c.Run.Witness(), p.Target.Sources())
	return report.Finding{
		Kind: c.Kind, Severity: c.Severity(), Message: e.Headline, Subtest: s.Subtest, Functions: c.Functions, Report: e.Lines(),
		Fingerprint: recording.Fingerprint(c.Run.Fingerprint), Preemptions: c.Run.Record.Preemptions, Faults: model.CountFaults(c.Run.Record.Departures),
		Exact: c.Inexact.Text == "" && !c.Diverged, Reason: report.Remark(c.Inexact),
		Source: filepath.FromSlash(e.At.File), Line: e.At.Line,
	}
}
