package report

// What came of a test's calls of sched.Sometimes. One search may have made only some of the runs, so a
// row lists them all, and whoever has every row decides.

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/finding"
)

// Sometimes is one name that the runs gave to sched.Sometimes.
type Sometimes struct {
	Name string `json:"name"`
	// Happened says that some run made it true.
	Happened bool `json:"happened"`
	// Subtest and Call tell apart the searches of one test.
	Subtest string `json:"subtest,omitempty"`
	Call    int    `json:"call,omitempty"`
	Source  string `json:"source,omitempty"`
	Line    int    `json:"line,omitempty"`
	// Strict says that the test fails unless it happens.
	Strict bool `json:"strict,omitempty"`
	// ID and Known are those of the finding that it never does.
	ID    string `json:"id"`
	Known bool   `json:"known,omitempty"`
}

// JoinSometimes returns one entry for each name of each search, in order.
func JoinSometimes(lists ...[]Sometimes) []Sometimes {
	byName := func(a, b Sometimes) int {
		return cmp.Or(cmp.Compare(a.Subtest, b.Subtest), cmp.Compare(a.Call, b.Call), cmp.Compare(a.Name, b.Name))
	}
	all := slices.Concat(lists...)
	slices.SortFunc(all, func(a, b Sometimes) int {
		return cmp.Or(byName(a, b), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Line, b.Line))
	})
	var joined []Sometimes
	for _, s := range all {
		last := len(joined) - 1
		if last >= 0 && byName(joined[last], s) == 0 {
			joined[last].Happened = joined[last].Happened || s.Happened
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

// Finding is the warning that s never happened.
func (s Sometimes) Finding() Finding {
	message := fmt.Sprintf("no run made sched.Sometimes(%q) true", s.Name)
	return Finding{
		ID: s.ID, Known: s.Known,
		Kind: finding.Unreached, Severity: finding.Warning, Message: message, Subtest: s.Subtest, Source: s.Source, Line: s.Line,
		Report: []string{message, fmt.Sprintf("it is at %s:%d", filepath.Base(s.Source), s.Line)},
	}
}

// WarnUnreached adds a finding for each of r.Sometimes that never happened. r must cover all the runs of
// its test. One whose search has ended early, at a failure or for lack of an answer, stays as it is.
func (r *Result) WarnUnreached() {
	if r.Verdict != Pass && r.Verdict != Warn {
		return
	}
	for _, s := range r.Sometimes {
		if s.Happened {
			continue
		}
		f := s.Finding()
		switch {
		case s.Strict && !s.Known && r.Verdict != Fail:
			r.Verdict, r.Findings = Fail, slices.Insert(r.Findings, 0, f)
			r.Lead(f)
		case r.Verdict == Pass || !s.Known && r.OnlyNew() == nil:
			r.Verdict, r.Findings = Warn, slices.Insert(r.Findings, 0, f)
			r.Lead(f)
		default:
			r.Findings = append(r.Findings, f)
		}
	}
}
