package pipeline_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
	"github.com/racerepro/racerepro/internal/search"
	"github.com/racerepro/racerepro/internal/timeshare"
	"github.com/racerepro/racerepro/internal/triage"
)

// Most failures in a large test first come with a stall that they do not need.
func TestAFailureThatFirstLooksLikeAWarningIsShrunkInFull(t *testing.T) {
	p := fake(t, func(r *runnertest.Run) {
		r.Take(150 * time.Millisecond)
		stalled := r.Stall(1)
		searched := !slices.Contains([]string{model.Script, model.Plan, model.Waiting}, r.Schedule.Strategy)
		for n := range 40 {
			r.Chance(strconv.Itoa(n), 2)
		}
		if r.Chance("lost update", 1) && (stalled || !searched) {
			r.Fail(finding.Assertion, "Counter")
		}
	})
	r := request()
	r.Config, r.Output.Dir = pipeline.DefaultConfig(1), t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		found := run(t, p, r).Findings[0]
		require.Equal(t, finding.Failure, found.Severity)
		require.NotContains(t, strings.Join(found.Report, "\n"), "cut short")
	})
}

// tangledWarning is a stalled assertion that needs many of its choices, in runs that take so long.
func tangledWarning(each time.Duration) func(*runnertest.Run) {
	return func(r *runnertest.Run) {
		r.Take(each)
		stalled, chosen := r.Stall(1), 0
		for n := range 40 {
			if r.Chance(strconv.Itoa(n), 2) {
				chosen++
			}
		}
		if stalled && chosen >= 12 {
			r.Fail(finding.Assertion, "Wait")
		}
	}
}

func rowOf(t *testing.T, test func(*runnertest.Run), r pipeline.Request) (row report.Result) {
	p := fake(t, test)
	r.Output.Dir = t.TempDir()
	synctest.Test(t, func(t *testing.T) { row = run(t, p, r) })
	return row
}

func TestAWarningShrinksAlikeOnASlowMachine(t *testing.T) {
	r := request()
	r.Config.Runs = 20
	quick, slow := rowOf(t, tangledWarning(time.Millisecond), r), rowOf(t, tangledWarning(200*time.Millisecond), r)
	require.Equal(t, report.Warn, slow.Verdict)
	require.False(t, slow.Findings[0].CutShort)
	require.Equal(t, quick.Fingerprint, slow.Fingerprint)
	require.Empty(t, slow.Notes)
}

func TestATimeLimitThatCutsShrinkingShortSaysSo(t *testing.T) {
	r := request()
	r.Config.Time = 10 * time.Second
	row := rowOf(t, tangledWarning(200*time.Millisecond), r)
	require.True(t, row.Findings[0].CutShort)
	require.Contains(t, strings.Join(row.Notes, "\n"), "time ran out while shrinking")
}

func TestAnAllowedWarningIsShrunkOnlyIfItProvesAFailure(t *testing.T) {
	r := request()
	r.Output.Allow = []finding.Kind{finding.Assertion, finding.Leak}
	attempts := 0
	found := rowOf(t, both(tangledWarning(0), func(r *runnertest.Run) {
		if r.Schedule.Strategy == model.Waiting {
			attempts++
		}
	}), r).Findings[0]
	require.Zero(t, attempts)
	require.True(t, found.Unshrunk)
	require.True(t, found.Exact)

	found = rowOf(t, func(r *runnertest.Run) {
		r.Leak("Send", r.Chance("timeout wins", 2))
		if r.Chance("ends", 50) {
			r.End("Send")
		}
	}, r).Findings[0]
	require.Equal(t, finding.Failure, found.Severity)
	require.False(t, found.Unshrunk)
}

func TestAFindingWithoutARecordClaimsNoCount(t *testing.T) {
	r := request()
	r.Config.Time = 4 * time.Second
	slowly := func(r *runnertest.Run) { r.Take(time.Second) }
	for want, test := range map[int]func(*runnertest.Run){report.Uncounted: tangledWarning(0), 0: runnertest.Janitor} {
		r.Config.MinRuns = 20
		row := rowOf(t, both(slowly, slowly, test), r)
		require.Equal(t, triage.OverBudget, row.Reason)
		require.Equal(t, want, *row.Preemptions)
		require.True(t, row.Findings[0].Unshrunk)
	}
}

func TestByDefaultAWarningTakesNoTimeFromTheSearch(t *testing.T) {
	r := request()
	r.Config = pipeline.DefaultConfig(1)
	quick, slow := rowOf(t, tangledWarning(time.Millisecond), r), rowOf(t, tangledWarning(20*time.Millisecond), r)
	require.Equal(t, quick.Fingerprint, slow.Fingerprint)
	require.Greater(t, slow.TotalRuns, 450)
}

func TestByDefaultWarningsAboutDoubleASearchsTime(t *testing.T) {
	r := request()
	r.Config, r.Output.Dir = pipeline.DefaultConfig(1), t.TempDir()
	p := fake(t, tangledWarning(500*time.Millisecond))
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		row := run(t, p, r)
		require.True(t, row.Findings[0].CutShort)
		require.Greater(t, row.TotalRuns, 8)
		require.Less(t, time.Since(began), 2*search.DefaultTime+timeshare.Grace(search.DefaultTime))
	})
}
