// Package gojson writes results as the event stream of go test -json.
//
// Some readers go by each event's action, and others join the output and parse it as the text of go test -v.
// So the output has that text's own lines, such as "--- FAIL: TestA (0.12s)", and all else is indented.
package gojson

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/report"
)

// event is described by go doc test2json.
type event struct {
	Time    time.Time
	Action  string
	Package string   `json:",omitempty"`
	Test    string   `json:",omitempty"`
	Elapsed *float64 `json:",omitempty"`
	Output  string   `json:",omitempty"`
}

// Stream writes the events of one package after another.
type Stream struct {
	// Out must keep its own errors.
	Out io.Writer
	// Strict fails an inconclusive test, which is otherwise skipped.
	Strict bool
	// FullPath names the line to blame by its file's whole path.
	FullPath bool

	open *inProgress
}

// inProgress is a package that has started and not ended.
type inProgress struct {
	name   string
	failed bool
	tests  int
}

// Summary is how a package has ended.
type Summary struct {
	HasTests bool
	Elapsed  time.Duration
	// Coverage is the line that says so, or "".
	Coverage string
}

func (s *Stream) write(e event) {
	e.Time = time.Now()
	if s.open != nil {
		e.Package = s.open.name
	}
	encoder := json.NewEncoder(s.Out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(e) // Out keeps the error
}

func (s *Stream) line(test, format string, args ...any) {
	s.write(event{Action: "output", Test: test, Output: fmt.Sprintf(format, args...) + "\n"})
}

func (s *Stream) indented(test, text string) {
	for line := range strings.Lines(text) {
		s.line(test, "    %s", strings.TrimSuffix(line, "\n"))
	}
}

// Enter starts a package, unless it is in progress.
func (s *Stream) Enter(name string) {
	if s.open != nil && s.open.name == name {
		return
	}
	s.Abandon()
	s.open = &inProgress{name: name}
	s.write(event{Action: "start"})
}

// Output adds lines to those of the package in progress.
func (s *Stream) Output(text string) { s.indented("", text) }

// Problem fails the package in progress.
func (s *Stream) Problem(err error) {
	s.open.failed = true
	s.indented("", err.Error())
}

// Test writes all the events of one test.
func (s *Stream) Test(r *report.Result) {
	s.Enter(r.Package)
	action := s.actionOf(r)
	s.open.tests++
	s.open.failed = s.open.failed || action == "fail"
	s.write(event{Action: "run", Test: r.Test})
	s.line(r.Test, "=== RUN   %s", r.Test)
	s.indented(r.Test, s.describe(r))
	s.line(r.Test, "--- %s: %s (%.2fs)", strings.ToUpper(action), r.Test, r.Elapsed)
	s.write(event{Action: action, Test: r.Test, Elapsed: &r.Elapsed})
}

// actionOf fails just the tests that keep the command's exit status from being 0.
func (s *Stream) actionOf(r *report.Result) string {
	switch {
	case r.Verdict == report.Fail, r.Verdict == report.Inconclusive && (s.Strict || r.Unanswered):
		return "fail"
	case r.Verdict == report.Skip, r.Verdict == report.Inconclusive:
		return "skip"
	}
	return "pass"
}

// describe returns what stands for the test's log. Each finding begins as a t.Error does, for editors to link.
func (s *Stream) describe(r *report.Result) string {
	var text strings.Builder
	printer := report.Printer{Out: &text}
	if len(r.Findings) == 0 || r.Verdict == report.Inconclusive {
		printer.Line("%s: %s", r.Verdict, r.Message)
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		name := strings.TrimSuffix(r.Test+"/"+f.Subtest, "/")
		if f.Known {
			printer.Line("known %s in %s: %s", f.Kind, name, f.Message)
			continue
		}
		printer.Line("%s%s in %s: %s", s.place(f), f.Severity, name, report.Title(f))
		printer.Body(f)
	}
	for _, log := range r.Logs {
		for line := range strings.Lines(log) {
			printer.Line("%s", strings.TrimRight(line, "\r\n"))
		}
	}
	for _, note := range r.Notes {
		printer.Line("note: %s", note)
	}
	return text.String()
}

func (s *Stream) place(f *report.Finding) string {
	switch {
	case f.Source == "":
		return ""
	case s.FullPath:
		return fmt.Sprintf("%s:%d: ", f.Source, f.Line)
	}
	return fmt.Sprintf("%s:%d: ", filepath.Base(f.Source), f.Line)
}

// Leave ends the package in progress.
func (s *Stream) Leave(summary Summary) {
	p, seconds := s.open, summary.Elapsed.Seconds()
	verdict, action, last := "PASS", "pass", fmt.Sprintf("ok  \t%s\t%.3fs", p.name, seconds)
	switch {
	case p.failed && p.tests == 0:
		verdict, action, last = "", "fail", "FAIL\t"+p.name+" [build failed]"
	case p.failed:
		verdict, action, last = "FAIL", "fail", fmt.Sprintf("FAIL\t%s\t%.3fs", p.name, seconds)
	case !summary.HasTests:
		verdict, action, last = "", "skip", "?   \t"+p.name+"\t[no test files]"
	case p.tests == 0:
		last += " [no tests to run]"
	}
	for _, line := range []string{verdict, summary.Coverage, last} {
		if line != "" {
			s.line("", "%s", line)
		}
	}
	s.write(event{Action: action, Elapsed: &seconds})
	s.open = nil
}

// Abandon fails the package in progress, if there is one: not all its tests have had their turn.
func (s *Stream) Abandon() {
	if s.open != nil {
		s.open.failed = true
		s.Leave(Summary{HasTests: true})
	}
}
