package report

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
)

func TestOneShardIsEnoughForASometimes(t *testing.T) {
	first := []Sometimes{{Name: "b"}, {Name: "a", Happened: true}, {Name: "a", Subtest: "other"}}
	second := []Sometimes{{Name: "a"}, {Name: "b"}, {Name: "b", Call: 2, Happened: true}}
	want := []Sometimes{{Name: "a", Happened: true}, {Name: "b"}, {Name: "b", Call: 2, Happened: true}, {Name: "a", Subtest: "other"}}
	require.Equal(t, want, JoinSometimes(first, second))
	require.Equal(t, want, JoinSometimes(second, first))
}

func TestWarnUnreached(t *testing.T) {
	leak := []Finding{{Kind: finding.Leak}}
	for name, c := range map[string]struct {
		row     Result
		call    Sometimes
		verdict string
		kinds   []finding.Kind
	}{
		"it happened":        {Result{Verdict: Pass}, Sometimes{Happened: true, Strict: true}, Pass, nil},
		"it did not":         {Result{Verdict: Pass}, Sometimes{}, Warn, []finding.Kind{finding.Unreached}},
		"beside a warning":   {Result{Verdict: Warn, Findings: leak}, Sometimes{}, Warn, []finding.Kind{finding.Leak, finding.Unreached}},
		"strictly, it leads": {Result{Verdict: Warn, Findings: leak}, Sometimes{Strict: true}, Fail, []finding.Kind{finding.Unreached, finding.Leak}},
		"after a failure":    {Result{Verdict: Fail, Findings: leak}, Sometimes{}, Fail, []finding.Kind{finding.Leak}},
		"with no answer":     {Result{Verdict: Inconclusive}, Sometimes{Strict: true}, Inconclusive, nil},
	} {
		c.row.Sometimes = []Sometimes{c.call}
		c.row.WarnUnreached()
		var kinds []finding.Kind
		for _, f := range c.row.Findings {
			kinds = append(kinds, f.Kind)
		}
		require.Equal(t, c.verdict, c.row.Verdict, name)
		require.Equal(t, c.kinds, kinds, name)
	}
}
