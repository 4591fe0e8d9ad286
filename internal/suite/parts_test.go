package suite

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/report"
)

func searched(name string, row report.Result) *part {
	return &part{name: name, result: &pipeline.Result{Row: row, Outcome: &pipeline.Outcome{}}}
}

func passed(name string) *part {
	return searched(name, report.Result{Verdict: report.Pass, Runs: 20, TotalRuns: 20, Exhaustive: true})
}

func TestPartsPassOnlyIfEachWasSearched(t *testing.T) {
	whole := searched("the whole test", report.Result{Verdict: report.Inconclusive, Message: report.NoRun})
	row := joinParts(&report.Result{}, []*part{passed("T/a"), passed("T/b")}, whole)
	require.Equal(t, report.Pass, row.Verdict)
	require.Equal(t, 40, row.TotalRuns)
	require.False(t, row.Exhaustive, "the subtests may meet in the whole test")
	require.Equal(t, []string{"its subtests were explored only apart: " + report.NoRun}, row.Notes)

	starved := searched("T/b", report.Result{Verdict: report.Inconclusive, Message: report.NoRun})
	starved.result.Outcome.Starved = true
	row = joinParts(&report.Result{}, []*part{passed("T/a"), starved}, whole)
	require.Equal(t, report.Inconclusive, row.Verdict)
	require.Equal(t, report.NoRun+", of T/b", row.Message)
}

func TestAPartThatReliesOnAnotherIsJudgedByTheWhole(t *testing.T) {
	reliant := searched("T/b", report.Result{Verdict: report.Fail})
	reliant.reliant = true
	for _, verdict := range []string{report.Pass, report.Inconclusive, report.Fail} {
		row := joinParts(&report.Result{}, []*part{passed("T/a"), reliant}, searched("the whole test", report.Result{Verdict: verdict}))
		require.Equal(t, verdict, row.Verdict)
		require.Equal(t, []string{"T/b failed apart from the rest, and had only the runs of the whole test"}, row.Notes)
	}
}
