package verify

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/racerepro/racerepro/internal/report"
)

func TestConclusion(t *testing.T) {
	base := &report.Base{Runs: 1, Failures: 1}
	fixed, notFixed := report.Result{Verdict: report.Fixed, Base: base}, report.Result{Verdict: report.NotFixed, Base: base}
	passed, regressed := report.Result{Verdict: report.Pass}, report.Result{Verdict: report.Regressed}
	unexplored, unanswered := report.Result{Verdict: report.Inconclusive}, report.Result{Verdict: report.Inconclusive, Base: base}
	for name, c := range map[string]struct {
		results             []report.Result
		strict, interrupted bool
		want                string
	}{
		"a fix beside healthy tests":       {results: []report.Result{fixed, passed}, want: report.Fixed},
		"one of two is fixed":              {results: []report.Result{fixed, notFixed, regressed}, want: report.NotFixed},
		"a fix that breaks another test":   {results: []report.Result{fixed, regressed}, want: report.Regressed},
		"nothing fails at the base":        {results: []report.Result{passed}, want: report.Inconclusive},
		"no tests":                         {want: report.Inconclusive},
		"a failing test has no answer":     {results: []report.Result{fixed, unanswered}, want: report.Inconclusive},
		"another test is not explored":     {results: []report.Result{fixed, unexplored}, want: report.Fixed},
		"the same under -strict":           {results: []report.Result{fixed, unexplored}, strict: true, want: report.Inconclusive},
		"interrupted after a fix":          {results: []report.Result{fixed}, interrupted: true, want: report.Inconclusive},
		"interrupted after a sure failure": {results: []report.Result{notFixed}, interrupted: true, want: report.NotFixed},
	} {
		v := &verifier{}
		v.Output.Strict = c.strict
		for _, r := range c.results {
			v.review.Results = append(v.review.Results, &r)
		}
		v.conclude(c.interrupted)
		assert.Equal(t, c.want, v.review.Verdict, name)
	}
}

func TestAdviceWhenNothingFailsAtTheBase(t *testing.T) {
	test, code := edit{path: "a_test.go", role: testSource}, edit{path: "a.go", role: program}
	for want, v := range map[string]verifier{
		"^only the test changed.*-test-fix": {change: change{test}, warned: true},
		"give -test-fix if":                 {change: change{test, code}},
		"run again with -strict":            {change: change{test}, warned: true, Options: Options{TestFix: true}},
		"the tests do not show the bug":     {change: change{{path: "b_test.go", role: testSource, added: true}}},
	} {
		assert.Regexp(t, want, v.whyNothingFails())
	}
}

func TestOnlyAChangeOfCodeIsAFix(t *testing.T) {
	tests := change{{role: testSource}, {role: fixture}}
	assert.NotEmpty(t, (&verifier{change: tests}).nothingToCredit())
	assert.NotEmpty(t, (&verifier{Options: Options{TestFix: true}}).nothingToCredit())
	assert.Empty(t, (&verifier{change: tests, Options: Options{TestFix: true}}).nothingToCredit())
	assert.Empty(t, (&verifier{change: change{{role: program}}}).nothingToCredit())
}
