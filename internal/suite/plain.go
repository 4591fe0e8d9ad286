package suite

// Runs without control: examples, fuzz seeds, and tests that could not be explored.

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
	"github.com/racerepro/racerepro/internal/target"
)

// Plainly runs an example, or a fuzz test's seeds, once.
func (s *Suite) Plainly(ctx context.Context, t *target.Target, name string) (*report.Result, error) {
	s.Status(t.ImportPath, name)
	began := time.Now()
	run, err := t.Program(t.Subject(name, s.Selection)).Plain(ctx, s.timeout())
	if err != nil {
		return nil, err
	}
	r := &report.Result{
		Package: t.ImportPath, Test: name, Verdict: report.Pass, Message: "passed one plain run", Findings: []report.Finding{},
		Runs: 1, TotalRuns: 1, Elapsed: time.Since(began).Seconds(), Plain: true,
	}
	if run.Skipped {
		r.Verdict, r.Message = report.Skip, "the test skipped itself"
	} else if !run.Passed {
		failPlainly(r, t, run, s.timeout())
	}
	return r, nil
}

var framing = regexp.MustCompile(`^(=== (RUN|PAUSE|CONT|NAME) |\s*--- (PASS|SKIP): |FAIL$|PASS$)`)

// failPlainly makes r the failure of a plain run.
func failPlainly(r *report.Result, t *target.Target, run proc.PlainRun, limit time.Duration) {
	const mostLines = 60
	lines := slices.DeleteFunc(strings.Split(strings.TrimSpace(t.Sources().Scrub(run.Output)), "\n"), framing.MatchString)
	f := report.Finding{Kind: finding.Assertion, Severity: recording.Failure, Message: "the test failed", Reason: "it ran without control"}
	if i := slices.IndexFunc(lines, func(line string) bool { return line != "" && !strings.Contains(line, "--- FAIL: ") }); i >= 0 {
		f.Message = strings.TrimSpace(lines[i])
	}
	if _, problem, testify := strings.Cut(run.Output, "\tError:  "); testify {
		problem, _, _ = strings.Cut(t.Sources().Scrub(problem), "\n")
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
	if f.Report = lines; len(lines) > mostLines {
		f.Report = slices.Concat(lines[:mostLines/2], []string{fmt.Sprintf("... %d lines", len(lines)-mostLines)}, lines[len(lines)-mostLines/2:])
	}
	r.Verdict, r.Plain, r.Findings = report.Fail, true, slices.Insert(r.Findings, 0, f)
	r.Lead(f)
}
