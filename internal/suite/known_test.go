package suite

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/known"
	"github.com/racerepro/racerepro/internal/report"
)

func TestAnEntryIsStaleOnlyIfTheSearchCouldHaveShownIt(t *testing.T) {
	rows := []*report.Result{
		{Package: "p", Test: "TestShows", Verdict: report.Warn, Findings: []report.Finding{{ID: "shown"}}},
		{Package: "p", Test: "TestPasses", Verdict: report.Pass, TotalRuns: 50},
		{Package: "p", Test: "TestThin", Verdict: report.Pass, TotalRuns: 2, Thin: true},
		{Package: "p", Test: "TestFails", Verdict: report.Fail},
		{Package: "p", Test: "TestUndecided", Verdict: report.Inconclusive},
	}
	for _, c := range []struct {
		entry known.Entry
		want  string
	}{
		{known.Entry{ID: "shown", Package: "p", Test: "TestShows"}, ""},
		{known.Entry{ID: "other", Package: "p", Test: "TestPasses/sub"}, "did not occur in 50 runs of TestPasses"},
		{known.Entry{ID: "other", Package: "p", Test: "TestPasses", Kind: finding.Race}, ""},
		{known.Entry{ID: "other", Package: "p", Test: "TestThin"}, ""},
		{known.Entry{ID: "other", Package: "p", Test: "TestFails"}, ""},
		{known.Entry{ID: "other", Package: "p", Test: "TestUndecided"}, ""},
		{known.Entry{ID: "other", Package: "p", Test: "TestGone"}, "is of TestGone, which is not among the tests"},
		{known.Entry{ID: "other", Package: "elsewhere", Test: "TestGone"}, ""},
		{known.Entry{ID: "other"}, "did not occur"},
	} {
		require.Equal(t, c.want, new(Suite).staleness(c.entry, rows), "%+v", c.entry)
	}
}
