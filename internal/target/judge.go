package target

// From a search's result to a verdict.

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/search"
)

// Output says what becomes of findings.
type Output struct {
	// Dir, if set, receives every recording. Otherwise Cache keeps them all out of the user's tree.
	Dir   string
	Cache bool
	// File, if set, receives only the gravest finding's. Otherwise Discard saves none.
	File    string
	Discard bool
	// Strict makes warnings fail, unless their kind is in Allow. Commit saves those that fail like failures.
	Strict, Commit bool
	Allow          []finding.Kind
	// From is the folder in which printed commands will be typed. If it is empty, their paths are absolute.
	From string
	// Entered is the -C that those commands need to get there, if any.
	Entered string
}

// Fails reports whether f fails its test.
func (o Output) Fails(f *search.Found) bool {
	return f.Failure || o.Strict && !slices.Contains(o.Allow, f.Kind)
}

// Judge reports what a search found, and saves the recordings. The result is complete even if that fails.
func (t *Target) Judge(s recording.Subject, found *search.Result, stall time.Duration, o Output) (report.Result, error) {
	r := report.Result{
		Package: s.Package, Test: s.Test, Verdict: report.Pass, Findings: []report.Finding{}, Notes: found.Notes, Logs: found.Logs,
		TotalRuns: found.Runs, Exhaustive: found.Exhaustive,
	}
	findings := slices.Clone(found.Findings)
	if i := slices.IndexFunc(findings, o.Fails); i > 0 { // what fails the test leads
		findings[0], findings[i] = findings[i], findings[0]
	}
	var problems []error
	for i, f := range findings {
		kept, err := t.keep(s, f, stall, o, i == 0)
		r.Findings, problems = append(r.Findings, kept), append(problems, err)
	}
	effort := found.Effort
	if len(findings) > 0 {
		r.Verdict, effort, r.Logs = report.Warn, findings[0].Effort, nil
		r.Lead(r.Findings[0])
	}
	switch {
	case len(findings) > 0 && o.Fails(findings[0]):
		r.Verdict = report.Fail
	case found.Inconclusive.Text != "":
		r.Verdict, r.Message = report.Inconclusive, t.Sources().Scrub(report.Remark(found.Inconclusive))
	case found.Interrupted:
		r.Verdict, r.Message = report.Inconclusive, "interrupted after "+report.Count(found.Runs, "run")
	case found.OutOfBudget:
		r.Verdict, r.Message, r.Unanswered = report.Inconclusive, found.Uncovered+", after "+report.Count(found.Runs, "run"), true
	case len(findings) > 0:
	case found.Skipped:
		r.Verdict, r.Message = report.Skip, "the test skipped itself"
	default:
		r.Message = t.passMessage(found)
	}
	r.Runs, r.Steps, r.Elapsed = effort.Runs, effort.Steps, effort.Elapsed.Seconds()
	return r, errors.Join(problems...)
}

func (t *Target) passMessage(found *search.Result) string {
	runs := report.Count(found.Runs, "run")
	if found.Exhaustive && t.Mem {
		return "every schedule covered in " + runs + ", assuming sequential consistency and no data race outside the main module"
	} else if found.Exhaustive {
		return "every schedule covered in " + runs + ", assuming sequential consistency and no data race"
	}
	message := "no failure found in " + runs
	if found.Isolated != "" {
		message += ", each in a process of its own because " + found.Isolated
	}
	if found.Uncovered != "" {
		message += "; " + found.Uncovered
	} else if found.Inexact.Text != "" {
		message += "; " + report.Remark(found.Inexact)
	}
	return message
}

// keep describes a finding and saves its recording.
func (t *Target) keep(s recording.Subject, f *search.Found, stall time.Duration, o Output, gravest bool) (report.Finding, error) {
	finding := t.Describe(s, &f.Finding, f.Run)
	finding.Run, finding.Exact, finding.Reason = f.Runs, f.Inexact.Text == "", report.Remark(f.Inexact)
	r := recording.New(s, f, stall)
	r.Finding.Message, r.Report, r.Inexact = finding.Message, finding.Report, finding.Reason
	finding.Severity = r.Finding.Severity
	finding.Seed = recording.Token{
		Schedule: f.Original, Epoch: f.Run.Epoch, Call: s.Call, Finding: recording.Digest(f.Key()), Print: recording.ShortPrint(f.OriginalPrint),
	}.String()
	var err error
	switch {
	case o.File != "" && gravest:
		finding.File, err = o.File, r.Save(o.File)
	case o.Discard:
	case f.File != "" && o.Dir == "":
		finding.File = f.File
	default:
		finding.File, err = t.save(r, f.Failure || o.Commit && o.Fails(f), o)
	}
	if err != nil {
		finding.File = ""
	}
	finding.Replay = t.commands(s, &finding, o)
	return finding, err
}

// Describe puts into words a finding and the run that shows it.
func (t *Target) Describe(s recording.Subject, f *finding.Finding, run *search.Run) report.Finding {
	e := report.Explain(f, run, t.Sources())
	return report.Finding{
		Kind: f.Kind, Message: e.Headline, Subtest: s.Subtest, Functions: f.Functions, Report: e.Lines(),
		Fingerprint: recording.Fingerprint(run.Fingerprint), Preemptions: run.Record.Preemptions,
		Source: filepath.FromSlash(e.At.File), Line: e.At.Line,
	}
}

func (t *Target) commands(s recording.Subject, f *report.Finding, o Output) []string {
	var commands []string
	words := []string{"racerepro", "replay"}
	if o.Entered != "" {
		words = append(words, "-C", o.Entered)
	}
	if f.File != "" {
		commands = append(commands, t.command(append(slices.Clone(words), operand(report.Relative(o.From, f.File)))...))
	}
	words = append(words, "-seed", f.Seed)
	for _, flag := range []struct {
		set   bool
		words []string
	}{
		{s.Race, []string{"-race"}}, {s.Mem, []string{"-mem"}}, {s.Tags != "", []string{"-tags", s.Tags}},
		{s.Short, []string{"-short"}}, {s.Verbose, []string{"-v"}}, {s.Skip != "", []string{"-skip", s.Skip}},
	} {
		if flag.set {
			words = append(words, flag.words...)
		}
	}
	return append(commands, t.command(append(words, "-run", runPattern(s), t.pattern(o.From))...))
}

func (t *Target) command(words ...string) string {
	if len(t.Args) > 0 {
		words = slices.Concat(words, []string{"-args"}, t.Args)
	}
	return report.Command(words...)
}

// operand keeps a path from reading as a flag.
func operand(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}

// pattern names the package to a command typed in from.
func (t *Target) pattern(from string) string {
	switch rel := report.Relative(from, t.Dir); {
	case !t.InMainModule || filepath.IsAbs(rel):
		return t.ImportPath
	case rel == ".":
		return rel
	default:
		return "./" + filepath.ToSlash(rel)
	}
}
