package verify

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/suite"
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
		v := &verifier{now: &suite.Suite{}}
		v.now.Output.Strict = c.strict
		for _, r := range c.results {
			v.review.Results = append(v.review.Results, &r)
		}
		v.conclude(c.interrupted)
		assert.Equal(t, c.want, v.review.Verdict, name)
	}
}
