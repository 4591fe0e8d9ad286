package intest

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/racerepro/racerepro/internal/handover"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/search"
	"github.com/racerepro/racerepro/internal/timeshare"
)

func TestASearchIsFittedToItsShareOfTheTime(t *testing.T) {
	type limits struct {
		runs int
		time time.Duration
	}
	for name, c := range map[string]struct {
		asked, want          limits
		share                time.Duration
		budgeted, manyInputs bool
	}{
		"a far deadline":               {share: time.Minute},
		"a near deadline":              {share: time.Second, want: limits{search.DefaultRuns, time.Second}},
		"each input keeps its default": {share: time.Second, manyInputs: true, want: limits{0, time.Second}},
		"a budget lifts the defaults":  {share: time.Minute, budgeted: true, want: limits{0, time.Minute}},
		"given runs stand":             {asked: limits{runs: 5}, share: time.Minute, budgeted: true, want: limits{5, time.Minute}},
		"a shorter time stands":        {asked: limits{time: time.Second}, share: time.Minute, budgeted: true, want: limits{0, time.Second}},
	} {
		var config pipeline.Config
		config.Runs, config.Time = c.asked.runs, c.asked.time
		(&Options{ManyInputs: c.manyInputs}).fit(&config, c.share, c.budgeted)
		assert.Equal(t, c.want, limits{config.Runs, config.Time}, name)
	}
}

func TestAGoalIsNotMissedInAHandfulOfRuns(t *testing.T) {
	verdict := func(kind finding.Kind, runs int) string {
		row := report.Result{Verdict: report.Fail, TotalRuns: runs, Findings: []report.Finding{{Kind: kind}}}
		row.Lead(row.Findings[0])
		doubtUnreached(&row)
		return row.Verdict
	}
	assert.Equal(t, report.Inconclusive, verdict(finding.Unreached, report.Handful))
	assert.Equal(t, report.Fail, verdict(finding.Unreached, report.Handful+1))
	assert.Equal(t, report.Fail, verdict(finding.Assertion, 1))
}

func TestABudgetedSearchEndsBeforeItsProcessDoes(t *testing.T) {
	synctest.Test(t, func(bubble *testing.T) {
		c := call{t: t, terms: &handover.Terms{Ends: time.Now().Add(time.Second), Killed: time.Now().Add(2 * time.Second)}}
		ctx, cancel := c.context()
		defer cancel()
		<-ctx.Done()
		assert.True(bubble, timeshare.IsOver(ctx))
		assert.WithinRange(bubble, time.Now(), c.terms.Ends, c.terms.Killed.Add(-time.Millisecond))
	})
}
