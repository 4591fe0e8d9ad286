package pipeline

// Runs without control: fuzz seeds, and tests that could not be explored.

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/timeshare"
)

// Plainly runs a fuzz test's seeds once.
func (p *Pipeline) Plainly(ctx context.Context, s recording.Subject, config Config) (*report.Result, error) {
	ctx, cancel := config.Share.Urgently(ctx)
	defer cancel()
	p.status(s.Test)
	defer p.status("")
	began, limit := time.Now(), config.RunTimeout()
	run, err := p.Program(s).Plain(ctx, limit)
	if err != nil && timeshare.IsOver(ctx) {
		return report.Unfinished(s.Package, s.Test), nil
	}
	if err != nil {
		return nil, err
	}
	row := &report.Result{
		Package: s.Package, Test: s.Test, Verdict: report.Pass, Message: "passed one plain run", Findings: []report.Finding{},
		Runs: 1, TotalRuns: 1, Elapsed: time.Since(began).Seconds(), Plain: true,
	}
	switch {
	case run.Refused:
		row.StopOffline()
	case run.Skipped:
		row.Skipped()
	case !run.Passed:
		p.FailPlainly(row, run, limit)
	}
	return row, nil
}

// fallBack runs a test once that could not be explored. If that run passes, the row stays inconclusive.
func (p *Pipeline) fallBack(ctx context.Context, r Request, o *Outcome, row *report.Result) error {
	ctx, cancel := r.Config.Share.Urgently(ctx)
	defer cancel()
	p.status(r.Subject.Test + ": plain run")
	limit := r.Config.RunTimeout()
	run, err := p.Program(r.Subject).Plain(ctx, limit)
	if err != nil && timeshare.IsOver(ctx) {
		row.Message += "; no plain run finished within the budget"
		return nil
	}
	if err != nil {
		return err
	}
	row.Plain = true
	switch {
	case run.Refused:
		row.StopOffline()
	case run.Skipped:
		row.Skipped()
	case run.TimedOut && o.Slow && p.Target.Deadline == 0: // with no -timeout given, go test would have waited longer
		row.Message += fmt.Sprintf("; a plain run was also still going after %v: raise -timeout", limit)
	case !run.Passed:
		row.Notes = append(row.Notes, "it was not explored: "+row.Message)
		p.FailPlainly(row, run, limit)
	}
	return nil
}

var framing = regexp.MustCompile(`^(=== (RUN|PAUSE|CONT|NAME) |\s*--- (PASS|SKIP): |FAIL$|PASS$)`)

// FailPlainly makes r the failure of a plain run, which had up to limit. A run that -offline got in the way of is none.
func (p *Pipeline) FailPlainly(r *report.Result, run proc.PlainRun, limit time.Duration) {
	const mostLines = 60
	if run.Refused {
		r.StopOffline()
		return
	}
	sources := p.Target.Sources()
	lines := slices.DeleteFunc(strings.Split(strings.TrimSpace(sources.Scrub(run.Output)), "\n"), framing.MatchString)
	f := report.Finding{Kind: finding.Assertion, Message: "the test failed", Reason: "it ran without control"}
	if i := slices.IndexFunc(lines, func(line string) bool { return line != "" && !strings.Contains(line, "--- FAIL: ") }); i >= 0 {
		f.Message = strings.TrimSpace(lines[i])
	}
	if _, problem, testify := strings.Cut(run.Output, "\tError:  "); testify {
		problem, _, _ = strings.Cut(sources.Scrub(problem), "\n")
		f.Message = strings.TrimSpace(problem)
	}
	panicked := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "panic: ") })
	switch {
	case run.TimedOut:
		f.Kind, f.Source, f.Line = finding.Livelock, run.Stuck.File, run.Stuck.Line
		f.Message = report.Remark(model.Remark{Text: fmt.Sprintf("a plain run was still going after %v", limit), At: run.Stuck})
		lines = []string{f.Message, "if the test is only slow, raise -timeout"}
	case strings.Contains(run.Output, "WARNING: DATA RACE"):
		f.Kind, f.Message = finding.Race, "data race"
	case panicked >= 0:
		f.Kind, f.Message = finding.Panic, lines[panicked]
	case run.Died:
		f.Kind, f.Message = finding.Crash, "the test process ended: "+f.Message
	}
	f.ID = p.plainID(r, f.Kind, run.Output)
	f.Severity = (&finding.Finding{Kind: f.Kind}).Severity(finding.Evidence{})
	f.Report = lines
	if len(lines) > mostLines {
		f.Report = slices.Concat(lines[:mostLines/2], []string{fmt.Sprintf("... %d lines", len(lines)-mostLines)}, lines[len(lines)-mostLines/2:])
	}
	r.Verdict = report.Fail
	if f.Known = p.Target.Known.Accepts(f.ID, f.Severity); f.Known {
		r.Verdict = report.Warn
	}
	r.Plain, r.Findings = true, slices.Insert(r.Findings, 0, f)
	r.Lead(f)
}
