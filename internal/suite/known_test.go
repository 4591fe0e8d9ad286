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

func TestAnEntryNamesTheCallerOfAHelper(t *testing.T) {
	row := &report.Result{Package: "p", Test: "TestA"}
	f := report.Finding{Kind: finding.Assertion, Source: "/p/check_test.go", Line: 3, Message: "a_test.go:20: got 1"}
	require.Equal(t, "a_test.go:20", entryOf(row, &f).Place)
	f.Message = "the test was marked as failed"
	require.Equal(t, "check_test.go:3", entryOf(row, &f).Place)
}
