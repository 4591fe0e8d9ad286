// Package intest is what stands behind packages sched and prop.
//
// The process that go test starts only leads searches. The bodies run in workers: processes of a
// hooked twin of the test binary, each of which runs the test up to the same call, and serves there.
package intest

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/racerepro/racerepro/internal/bridge"
	"github.com/racerepro/racerepro/internal/handover"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/report"
)

// Options holds what the options of package sched set.
type Options struct {
	pipeline.Overrides
	Allow []finding.Kind
	// File is where to save the gravest finding.
	File string
	// Generators make the arguments of methods, by type and seed.
	Generators map[reflect.Type]func(seed int) reflect.Value
	// ManyInputs says that the lead makes a search for each of many inputs, and has its own default for their runs.
	ManyInputs bool
	// Problem describes an option with a bad value.
	Problem string
}

// Body is the code to explore. It gets the input that its lead chose.
type Body = func(t *testing.T, input []byte)

// Result is what Find returns.
type Result struct {
	Findings   []Finding
	Runs       int
	Exhaustive bool
	Observed   []string
	Failed     bool
}

// Finding is one entry of a Result.
type Finding struct {
	Kind, Message string
	Warning       bool
}

// Explore fails t with what a search of body finds.
func Explore(t *testing.T, body Body, lead pipeline.Lead, o Options) {
	t.Helper()
	c, _ := begin(t, body, o, false)
	if c == nil {
		return
	}
	r, _, err := c.search(lead)
	c.answer(r, err)
	text := c.describe(r)
	switch {
	case r.Undecided:
		c.remark(text)
	case r.Verdict == report.Fail || r.Verdict == report.Inconclusive:
		t.Error(text)
	case r.Verdict == report.Skip:
		t.Skip("racerepro: the body skipped itself\n" + strings.Join(r.Logs, ""))
	case err == nil:
		t.Log(text)
	}
	if err != nil {
		t.Fatal("racerepro:", err)
	}
}

// Find returns what a search of body finds. It fails t only if there can be no search.
func Find(t *testing.T, body Body, o Options) (result Result) {
	t.Helper()
	c, earlier := begin(t, body, o, true)
	if c == nil {
		if err := json.Unmarshal([]byte(earlier), &result); err != nil {
			t.Fatal("racerepro: the test does not make the same calls of package sched each time it runs")
		}
		return result
	}
	if h := c.terms; h != nil && h.SkipFind {
		t.SkipNow()
	}
	r, observed, err := c.search(pipeline.Explore)
	if r.Undecided {
		c.remark(c.describe(r))
		r.Notes = append(r.Notes, r.Message) // the command line shows no verdict of Find
	}
	c.answer(r, err)
	if err != nil {
		t.Fatal("racerepro:", err)
	} else if r.Verdict == report.Inconclusive && !r.Unanswered && !r.Undecided {
		t.Fatal(c.describe(r))
	}
	result = Result{Runs: r.TotalRuns, Exhaustive: r.Exhaustive, Observed: observed, Failed: r.Verdict == report.Fail}
	for _, f := range r.Findings {
		result.Findings = append(result.Findings, Finding{Kind: string(f.Kind), Message: f.Message, Warning: f.Severity == finding.Warning})
	}
	encoded, _ := json.Marshal(result) // plain data
	calls.remember(t, c.n, string(encoded))
	return result
}

// call is one call of package sched that leads a search.
type call struct {
	t       *testing.T
	n       int
	find    bool
	options Options
	terms   *handover.Terms
	seed    uint64
}

// begin returns nil in a worker that is on its way to a later call, with what this one returned.
func begin(t *testing.T, body Body, o Options, find bool) (c *call, earlier string) {
	t.Helper()
	if o.Problem != "" {
		t.Fatal("racerepro:", o.Problem)
	}
	n := 0
	if !bridge.InRun() { // inside a run, Serve ends it
		n = calls.count(t)
	}
	switch role, earlier := bridge.Serve(t, n, body); role {
	case wire.RoleServed:
		t.SkipNow() // the rest of the test is for the leading process
	case wire.RolePassed:
		return nil, earlier
	}
	h, err := commandLine()
	if err != nil {
		t.Fatal("racerepro:", err)
	}
	return &call{t: t, n: n, find: find, options: o, terms: h}, ""
}

// answer passes the result on, if the command line is waiting for it.
func (c *call) answer(r *report.Result, problem error) {
	c.t.Helper()
	if c.terms == nil {
		return
	}
	result := handover.CallResult{Find: c.find, Result: *r}
	if problem != nil {
		result.Problem = problem.Error()
	}
	if err := c.terms.Answer(&result); err != nil {
		c.t.Fatal("racerepro:", err)
	}
}

// remark is for what fails no test, and yet must be seen. The log of a test that passes shows only under -v.
func (c *call) remark(text string) {
	c.t.Helper()
	c.t.Log(text)
	if !testing.Verbose() {
		_, _ = fmt.Fprintf(os.Stderr, "%s: %s\n", c.t.Name(), text) // the log has it too
	}
}

// describe returns the text for the test's log.
func (c *call) describe(r *report.Result) string {
	var text strings.Builder
	printer := report.Printer{Out: &text, Annotate: report.InActions()}
	switch {
	case r.Verdict == report.Inconclusive && r.Unanswered:
		printer.Line("racerepro: %s: raise sched.Runs or sched.Time, or make the test smaller", r.Message)
	case r.Undecided:
		printer.Line("racerepro: inconclusive: %s", r.Message)
	case r.Verdict == report.Inconclusive:
		printer.Line("racerepro cannot explore this body: %s", r.Message)
	case len(r.Findings) == 0:
		printer.Line("racerepro: %s (seed %d, %v)", r.Message, c.seed, time.Duration(r.Elapsed*float64(time.Second)).Round(time.Millisecond))
	}
	for i := range r.Findings {
		f, level := &r.Findings[i], "warning"
		if f.Known {
			printer.Line("racerepro: known %s %s: %s", f.Kind, f.ID, f.Message)
			continue
		}
		if r.Verdict == report.Fail && (i == 0 || f.Severity != finding.Warning) {
			level = "error"
			printer.Line("racerepro: %s", report.Title(f))
		} else {
			printer.Line("racerepro: warning: %s", report.Title(f))
		}
		printer.Body(f)
		if printer.Annotate && c.terms == nil {
			_, _ = fmt.Fprintln(os.Stdout, report.Annotation(level, c.t.Name(), f)) // the log has the report too
		}
	}
	if r.Verdict == report.Fail {
		printer.Line("    RACEREPRO_SEED=%d %s", c.seed, c.rerun())
		if advice := replayAdvice(); advice != "" {
			printer.Line("note: %s", advice)
		}
	}
	for _, note := range r.Notes {
		for line := range strings.SplitSeq("note: "+note, "\n") {
			printer.Line("%s", line)
		}
	}
	return strings.TrimSpace(text.String())
}
