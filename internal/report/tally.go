package report

import "fmt"

// Tally counts tests by outcome.
type Tally struct {
	Tests, Runs, Explored, Plain                      int
	Failed, Warned, Inconclusive, Skipped, Unanswered int
	// Known counts those with only known findings, and Thin those with a handful of runs.
	Known, Thin int
}

// Add counts one test.
func (t *Tally) Add(r *Result) {
	t.Tests, t.Runs = t.Tests+1, t.Runs+r.TotalRuns
	switch {
	case r.Verdict == Inconclusive:
		t.Inconclusive++
	case r.Verdict == Skip:
		t.Skipped++
	case r.Plain:
		t.Plain++
	default:
		t.Explored++
	}
	switch {
	case r.Verdict == Fail:
		t.Failed++
	case r.Verdict == Warn && r.OnlyNew() == nil:
		t.Known++
	case r.Verdict == Warn:
		t.Warned++
	case r.Unanswered:
		t.Unanswered++
	}
	if r.Thin {
		t.Thin++
	}
}

func (t Tally) String() string {
	text := fmt.Sprintf("%d explored in %s, %d failed, %d warned, %d inconclusive, %d skipped",
		t.Explored, Count(t.Runs, "run"), t.Failed, t.Warned, t.Inconclusive, t.Skipped)
	if t.Known > 0 {
		text += fmt.Sprintf(", %d with only known findings", t.Known)
	}
	if t.Plain > 0 {
		text += fmt.Sprintf(", %d run plainly", t.Plain)
	}
	if t.Thin > 0 {
		text += fmt.Sprintf(", %d with too few runs to say much", t.Thin)
	}
	return text
}
