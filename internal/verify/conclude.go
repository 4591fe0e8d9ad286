package verify

// From the verdicts on all tests to that on the change.

import (
	"slices"

	"github.com/racerepro/racerepro/internal/report"
)

func (v *verifier) conclude(interrupted bool) {
	r := &v.review
	count := func(keep func(*report.Result) bool) int {
		return len(slices.DeleteFunc(slices.Clone(r.Results), func(result *report.Result) bool { return !keep(result) }))
	}
	with := func(verdict string) int {
		return count(func(result *report.Result) bool { return result.Verdict == verdict })
	}
	open := count(func(result *report.Result) bool {
		return result.Verdict == report.Inconclusive && (result.Base != nil || v.Output.Strict)
	})
	switch {
	case with(report.NotFixed) > 0:
		r.Verdict, r.Summary = report.NotFixed, "the base's failure is still there in "+report.Count(with(report.NotFixed), "test")
	case with(report.Regressed) > 0:
		r.Verdict, r.Summary = report.Regressed, "there is a failure that the base did not show in "+report.Count(with(report.Regressed), "test")
	case interrupted:
		r.Verdict, r.Summary = report.Inconclusive, "interrupted"
	case count(func(result *report.Result) bool { return result.Base != nil }) == 0:
		r.Verdict, r.Summary = report.Inconclusive, v.whyNothingFails()
		for _, result := range r.Results {
			if result.Verdict == report.Pass {
				result.Verdict, result.Message = report.Inconclusive, result.Message+"; "+r.Summary
			}
		}
	case open > 0:
		r.Verdict, r.Summary = report.Inconclusive, "there is no answer for "+report.Count(open, "test")
	default:
		r.Verdict, r.Summary = report.Fixed, "what fails at the base was not found again in "+report.Count(with(report.Fixed), "test")+", and nothing else was"
	}
}

func (v *verifier) whyNothingFails() string {
	rewritten := !v.TestFix && v.change.rewritesTestsBelow(".")
	switch {
	case rewritten && !v.change.has(program):
		return "only the test changed, and no test fails at the base with that change: if it is the fix, run again with -test-fix"
	case v.warned:
		return "no test fails at the base, but some have warnings there: run again with -strict to count those"
	case rewritten:
		return "no test fails at the base with the working tree's tests: add one that does, raise -runs, or give -test-fix if the fix is in a test"
	}
	return "no test fails at the base, so the tests do not show the bug: add one that does, or raise -runs"
}
