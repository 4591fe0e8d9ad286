package suite

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/handover"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
)

func call(verdict string, runs int, kinds ...finding.Kind) handover.CallResult {
	r := report.Result{Verdict: verdict, Message: "it is " + verdict, Runs: runs, TotalRuns: runs, Exhaustive: verdict == report.Pass}
	for _, kind := range kinds {
		r.Findings = append(r.Findings, report.Finding{Kind: kind})
	}
	return handover.CallResult{Result: r}
}

func combined(t *testing.T, calls ...handover.CallResult) *report.Result {
	r, err := combine(recording.Subject{}, calls)
	require.NoError(t, err)
	return r
}

func TestGravestCallLeadsAndNoFindingIsLost(t *testing.T) {
	r := combined(t, call(report.Warn, 100, finding.Leak), call(report.Fail, 7, finding.Deadlock), call(report.Inconclusive, 1), call(report.Pass, 100))
	require.Equal(t, report.Fail, r.Verdict)
	require.Equal(t, finding.Deadlock, r.Kind)
	require.Equal(t, []report.Finding{{Kind: finding.Deadlock}, {Kind: finding.Leak}}, r.Findings)
	require.Equal(t, 107, r.Runs)
	require.Equal(t, 208, r.TotalRuns)
	require.Equal(t, report.Inconclusive, combined(t, call(report.Inconclusive, 1), call(report.Warn, 100, finding.Leak)).Verdict)
}

func TestWhatFindFindsIsForTheTestToJudge(t *testing.T) {
	find := call(report.Fail, 7, finding.Deadlock)
	find.Find = true
	r := combined(t, find)
	require.Equal(t, report.Pass, r.Verdict)
	require.Empty(t, r.Findings)
}

func TestCoverageIsClaimedOnlyIfEveryCallHasIt(t *testing.T) {
	require.True(t, combined(t, call(report.Pass, 2), call(report.Pass, 3)).Exhaustive)
	require.False(t, combined(t, call(report.Pass, 2), call(report.Warn, 3)).Exhaustive)
	require.False(t, combined(t).Exhaustive)
}

func TestCallsProblemIsAnError(t *testing.T) {
	_, err := combine(recording.Subject{}, []handover.CallResult{{Problem: "no space left"}})
	require.EqualError(t, err, "no space left")
}

func TestOrdersOfAllCallsCount(t *testing.T) {
	settled, growing := call(report.Pass, 100), call(report.Pass, 100)
	settled.Result.Orders, growing.Result.Orders, growing.Result.OrdersGrowing = 3, 4, true
	r := combined(t, growing, settled)
	require.Equal(t, 7, r.Orders)
	require.True(t, r.OrdersGrowing)
}
