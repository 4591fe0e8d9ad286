package report

// The results of many tests, printed so that what is new stands out.
//
// A bug's report is printed once, for the first test that it fails. Warnings wait until the end, where each
// gets one line, the likeliest bugs first. Known findings are only counted. Verbose prints them all in full.

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
)

// Summary gathers the rows of one command.
type Summary struct {
	Tally
	Printer *Printer
	// Strict says that a row's warnings fail it too.
	Strict bool
	// Silent is for rows that are printed some other way.
	Silent bool

	failures, warnings []*bug
}

// bug is the findings that seem to have one cause.
type bug struct {
	// first is the one that stands for them all.
	first *Finding
	tests []string
}

// Add takes in a test's row, and prints what should not wait.
func (s *Summary) Add(r *Result) {
	s.Tally.Add(r)
	headed := false
	for i := range r.Findings {
		f, list := &r.Findings[i], &s.warnings
		fails := r.Verdict == Fail && !f.Known && (i == 0 || s.Strict || f.Severity == finding.Failure)
		if fails {
			list = &s.failures
		}
		earlier := ""
		if !f.Known {
			earlier = enter(list, fullName(r.Test, f), f)
		}
		if !s.Silent {
			headed = s.print(r, f, fails, earlier) || headed
		}
	}
	switch p := s.Printer; {
	case s.Silent:
	case len(r.Findings) == 0:
		p.Result(r)
	case r.Verdict == Inconclusive:
		p.coloured(yellow, fmt.Sprintf("--- INCONCLUSIVE: %s: %s", r.Test, r.Message))
		p.asides(r)
	case r.Thin:
		p.Line("--- NOTE: %s: no new failure found in %s%s", r.Test, Count(r.TotalRuns, "run"), TooFew)
		p.asides(r)
	case !headed && len(r.Notes) > 0:
		p.Line("--- NOTE: %s", r.Test)
		p.asides(r)
	default:
		p.asides(r)
	}
}

func fullName(test string, f *Finding) string { return strings.TrimSuffix(test+"/"+f.Subtest, "/") }

// enter adds a finding to a list, and returns the first test that has had its bug, if there is one.
func enter(list *[]*bug, test string, f *Finding) (earlier string) {
	i := slices.IndexFunc(*list, func(b *bug) bool { return f.Bug != "" && b.first.Bug == f.Bug })
	if i < 0 {
		*list = append(*list, &bug{first: f, tests: []string{test}})
		return ""
	}
	b := (*list)[i]
	if !slices.Contains(b.tests, test) {
		b.tests = append(b.tests, test)
	}
	return b.tests[0]
}

func (s *Summary) print(r *Result, f *Finding, fails bool, earlier string) (printed bool) {
	p := s.Printer
	switch {
	case f.Known && p.Verbose:
		p.coloured(faint, fmt.Sprintf("--- KNOWN: %s: %s", fullName(r.Test, f), Title(f)))
		p.Body(f)
	case p.Verbose || fails && earlier == "":
		p.Finding(r.Test, f, fails)
	case fails:
		p.coloured(red, fmt.Sprintf("--- FAIL: %s: %s: the same bug as in %s", fullName(r.Test, f), Title(f), earlier))
	default:
		return false
	}
	return true
}

// PrintWarnings prints one line for each new one, unless Add has printed them in full.
func (s *Summary) PrintWarnings() {
	slices.SortStableFunc(s.warnings, func(a, b *bug) int { return suspicion(a.first, b.first) })
	p := s.Printer
	if p.Verbose || s.Silent {
		return
	}
	for _, b := range s.warnings {
		p.coloured(yellow, fmt.Sprintf("--- WARN: %s: %s", b.listTests(warningTests), b.line()))
		if p.Annotate {
			_, _ = fmt.Fprintln(p.Out, Annotation("warning", b.tests[0], b.first)) // there is nowhere to report it
		}
	}
}

// suspicion puts first the warnings that are likeliest to be bugs in the code, and not in a test's timing.
func suspicion(a, b *Finding) int {
	inTests := func(f *Finding) int {
		if f.OutsideTests {
			return 0
		}
		return 1
	}
	stall := func(f *Finding) float64 { return cmp.Or(f.Stall, math.Inf(1)) }
	return cmp.Or(
		cmp.Compare(inTests(a), inTests(b)), cmp.Compare(stall(a), stall(b)),
		cmp.Compare(slices.Index(finding.Kinds, b.Kind), slices.Index(finding.Kinds, a.Kind)), // leaks are the commonest
	)
}

// So many of a bug's tests are named.
const warningTests, failureTests = 2, 10

func (b *bug) listTests(most int) string {
	if len(b.tests) <= most {
		return strings.Join(b.tests, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(b.tests[:most], ", "), len(b.tests)-most)
}

func (b *bug) line() string {
	const longestMessage = 100
	f := b.first
	text := string(f.Kind)
	message, _, _ := strings.Cut(f.Message, "\n")
	if f.Source != "" {
		place := fmt.Sprintf("%s:%d", filepath.Base(f.Source), f.Line)
		text, message = text+" at "+place, strings.TrimPrefix(message, place+": ")
	}
	if f.Severity == finding.Warning && f.Stall > 0 {
		relation := "needs"
		if f.Reason != "" { // it may not have been tried without
			relation = "after"
		}
		text += fmt.Sprintf(", %s a stall of %v", relation, roughly(time.Duration(f.Stall*float64(time.Second))))
	}
	return text + ": " + clip(message, longestMessage)
}

// PrintNews ends the output with what is new, and what to do about it. Accept is the command that accepts it all.
func (s *Summary) PrintNews(accept string) {
	p := s.Printer
	for _, b := range s.failures {
		p.coloured(red, "new: "+b.line())
		p.Line("%s fails %s", indent, b.listTests(failureTests))
	}
	if n := len(s.warnings); n > 0 {
		p.coloured(yellow, fmt.Sprintf("new: %s; -v prints each in full, and -strict makes them fail", Count(n, "warning")))
	}
	news := slices.Concat(s.failures, s.warnings)
	switch {
	case len(news) > 0:
		if commands := news[0].first.Replay; len(commands) > 0 {
			p.Line("next: to see the first step by step: %s", commands[0])
		}
		p.Line("next: to accept them for now, and fail only on new ones: %s", accept)
	case s.Thin > 0:
		p.Line("next: for more runs, raise -time or -budget, or give -min-runs")
	}
}
