package pipeline

// From an outcome to a verdict.

import (
	"fmt"
	"path/filepath"
	"slices"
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
		TotalRuns: o.Runs, Exhaustive: o.Exhaustive, Sequential: o.Sequential, Orders: o.Orders, OrdersGrowing: o.Growing,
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
	case lacksRuns(o, &r.Config):
		row.Verdict = report.Inconclusive
		row.Message = fmt.Sprintf("the budget ran out after %s, short of -min-runs %d", report.Count(o.Runs, "run"), r.Config.MinRuns)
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
	if slices.ContainsFunc(cases, func(c *triage.Case) bool { return c.OutOfTime }) {
		row.Notes = append(row.Notes, "time ran out while shrinking, so the same seed may give another schedule next time")
	}
	row.Thin = (row.Verdict == report.Pass || row.Verdict == report.Warn) && isThin(o)
	return row
}

func needsMore(o *Outcome) bool { return !o.Sequential && !o.Exhaustive && !o.Skipped }

// isThin leaves out a replay, which makes no search.
func isThin(o *Outcome) bool {
	return needsMore(o) && o.Series.Strategy != "" && o.Runs <= report.Handful
}

// lacksRuns reports whether a search has ended with less than its shard's part of -min-runs. A limit on runs
// is the user's own wish, and a search that gives way to those of subtests has not ended.
func lacksRuns(o *Outcome, c *Config) bool {
	wanted := c.MinRuns
	if c.Runs > 0 {
		wanted = min(wanted, c.Runs)
	}
	shards := max(c.Shards, 1)
	return needsMore(o) && !o.WantsParts() && o.Runs < (wanted-c.Shard+shards-1)/shards
}

// addKnown puts the known findings after the others. Alone, they make a warning of a pass.
func addKnown(row *report.Result, findings []report.Finding, o Output) {
	switch {
	case len(findings) == 0:
	case o.OmitKnown:
		for _, f := range findings {
			row.Notes = append(row.Notes, fmt.Sprintf("the known %s %s was left out", f.Kind, f.ID))
		}
	case row.Verdict == report.Pass:
		row.Verdict, row.Findings = report.Warn, findings
		row.Lead(findings[0])
	default:
		row.Findings = append(row.Findings, findings...)
	}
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
	if o.Sequential {
		message += ", as the test offers no choice"
	} else if isThin(o) {
		message += report.TooFew
	}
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
	subtest, isOwn := strings.CutPrefix(c.Test(), s.Test+"/")
	if !isOwn || s.N > 0 {
		subtest = s.Subtest
	}
	preemptions, counted := c.Preemptions()
	if !counted {
		preemptions = report.Uncounted
	}
	return report.Finding{
		ID: p.ID(s, &c.Finding), Bug: p.bug(c), Stall: c.NeededStall().Seconds(), OutsideTests: c.OutsideTests(),
		Kind: c.Kind, Severity: c.Severity(), Message: e.Headline, Subtest: subtest, Functions: c.Functions, Report: e.Lines(),
		Fingerprint: recording.Fingerprint(c.Run.Fingerprint), Preemptions: preemptions, Faults: model.CountFaults(c.Run.Record.Departures),
		Unshrunk: c.Unshrunk, CutShort: c.Run.Trace.Diagnosis.CutShort && !c.Unshrunk,
		Exact: c.Inexact.Text == "" && !c.Diverged, Reason: report.Remark(c.Inexact),
		Source: filepath.FromSlash(e.At.File), Line: e.At.Line,
	}
}
