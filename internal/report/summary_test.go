package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/racerepro/racerepro/internal/inproc/finding"
)

func summarise(verbose bool, rows ...*Result) string {
	var out strings.Builder
	s := &Summary{Printer: &Printer{Out: &out, Verbose: verbose}}
	for _, r := range rows {
		s.Add(r)
	}
	s.PrintWarnings()
	s.Printer.Line("%s", s.Tally)
	s.PrintNews("ACCEPT")
	return out.String()
}

func rowOf(test, verdict string, f Finding) *Result {
	f.Kind, f.Seed, f.Message, f.Report = finding.Assertion, "seed", "wrong", []string{"the steps of " + test}
	f.Severity = finding.Warning
	if verdict == Fail {
		f.Severity = finding.Failure
	}
	return &Result{Test: test, Verdict: verdict, TotalRuns: 100, Findings: []Finding{f}}
}

func TestOneBugIsPrintedOnce(t *testing.T) {
	text := summarise(false,
		rowOf("TestA", Fail, Finding{Bug: "1", Replay: []string{"REPLAY"}}), rowOf("TestB", Fail, Finding{Bug: "2"}),
		rowOf("TestC", Fail, Finding{Bug: "1", Subtest: "sub"}),
	)
	assert.Equal(t, 2, strings.Count(text, "the steps of"))
	assert.Contains(t, text, "--- FAIL: TestC/sub: assertion (0 preemptions): the same bug as in TestA\n")
	assert.Regexp(t, `3 failed.*\nnew: assertion: wrong\n +fails TestA, TestC/sub\nnew: .*\n +fails TestB\nnext: .*REPLAY\nnext: .*ACCEPT\n$`, text)
}

func TestWarningsGetOneLineEachInOrderOfSuspicion(t *testing.T) {
	rows := []*Result{
		rowOf("TestNoStall", Warn, Finding{}), rowOf("TestLong", Warn, Finding{Stall: 0.09}), rowOf("TestShort", Warn, Finding{Stall: 0.001}),
		rowOf("TestOutside", Warn, Finding{Stall: 0.05, OutsideTests: true}),
	}
	assert.Regexp(t, `^--- WARN: TestOutside: .*\n--- WARN: TestShort: assertion, needs a stall of 1ms: wrong\n--- WARN: TestLong.*\n--- WARN: TestNoStall.*\n4 explored`,
		summarise(false, rows...))
	assert.Equal(t, 4, strings.Count(summarise(true, rows...), "the steps of"))
}

func TestKnownFindingsAreOnlyCounted(t *testing.T) {
	assert.Equal(t, "1 explored in 100 runs, 0 failed, 0 warned, 0 inconclusive, 0 skipped, 1 with only known findings\n",
		summarise(false, rowOf("TestA", Warn, Finding{Known: true})))
}

func TestThinPassShowsInItsRowAndInTheSummary(t *testing.T) {
	text := summarise(false, &Result{Test: "TestA", Verdict: Pass, Message: "no failure found in 2 runs" + TooFew, TotalRuns: 2, Thin: true})
	assert.Regexp(t, `^--- PASS: TestA: .*too few.*\n1 explored .*, 1 with too few runs to say much\nnext: .*-min-runs\n$`, text)
}
