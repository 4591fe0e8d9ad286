package pipeline_test

import (
	"context"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/known"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/pipeline/pipelinetest"
	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
	"github.com/racerepro/racerepro/internal/timeshare"
)

// knowing returns a pipeline that has accepted the findings of a row.
func knowing(t *testing.T, test func(*runnertest.Run), row report.Result) *pipeline.Pipeline {
	p := fake(t, test)
	for _, f := range row.Findings {
		p.Target.Known.Entries = append(p.Target.Known.Entries, known.Entry{ID: f.ID, OnlyWarning: f.Severity == finding.Warning})
	}
	return p
}

func knownOf(row report.Result) (flags []bool) {
	for _, f := range row.Findings {
		flags = append(flags, f.Known)
	}
	return flags
}

func TestKnownFailureEndsNoSearchAndFailsNoTest(t *testing.T) {
	old := runnertest.Flaky(5)
	p, strict := knowing(t, old, run(t, fake(t, old), request())), request()
	strict.Output.Strict, strict.Config.Seed = true, 2
	row := run(t, p, strict)
	assert.Equal(t, report.Warn, row.Verdict)
	assert.Equal(t, []bool{true}, knownOf(row))
	assert.Equal(t, budget, row.TotalRuns)
	assert.NoDirExists(t, filepath.Join(p.Target.Dir, "testdata"))
}

func TestKnownFailureHidesNoNewOne(t *testing.T) {
	old := runnertest.Flaky(2)
	first := run(t, fake(t, old), request())
	row := run(t, knowing(t, both(old, deadlocks), first), request())
	assert.Equal(t, report.Fail, row.Verdict)
	assert.Equal(t, finding.Deadlock, row.Kind)
	assert.Equal(t, []bool{false, true}, knownOf(row))
}

// followedBy adds a failure to the runs that have had one.
func followedBy(test func(*runnertest.Run), kind finding.Kind) func(*runnertest.Run) {
	return func(r *runnertest.Run) {
		test(r)
		if len(r.Findings) > 0 {
			r.Fail(kind, "Later")
			r.Findings[1].Follows = true
		}
	}
}

func TestWhatFollowsAFailureCountsOnceThatIsKnown(t *testing.T) {
	test := followedBy(runnertest.Flaky(5), finding.Assertion)
	first := run(t, fake(t, test), request())
	require.Equal(t, []string{"failure assertion Counter"}, summary(first))
	row := run(t, knowing(t, test, first), request())
	assert.Equal(t, report.Fail, row.Verdict)
	assert.Equal(t, []string{"failure assertion Later", "failure assertion Counter"}, summary(row))
}

func TestAcceptingAWarningMakesNoFailureOfWhatFollowsIt(t *testing.T) {
	test := followedBy(runnertest.Sleepy, finding.Panic)
	first := run(t, fake(t, test), request())
	require.Equal(t, report.Warn, first.Verdict)
	assert.Equal(t, report.Warn, run(t, knowing(t, test, first), request()).Verdict)
}

func TestKnownWarningIsNewOnceItIsAFailure(t *testing.T) {
	janitor := func(r *runnertest.Run) {
		runnertest.Healthy(r)
		r.Leak("Send", true)
	}
	first := run(t, fake(t, janitor), request())
	row := run(t, knowing(t, runnertest.Leaky, first), request())
	assert.Equal(t, report.Fail, row.Verdict)
	assert.Equal(t, first.Findings[0].ID, row.Findings[0].ID)
}

func TestSearchIsGreenAfterAllItsFindingsAreAccepted(t *testing.T) {
	test := both(followedBy(runnertest.Flaky(5), finding.Assertion), deadlocks, inverts)
	accepting, strict := fake(t, test), request()
	accepting.Target.Known.All, strict.Output.Strict = true, true
	first := run(t, accepting, strict)
	require.Equal(t, []bool{true, true, true, true}, knownOf(first))
	assert.Equal(t, report.Warn, run(t, knowing(t, test, first), strict).Verdict)
}

func TestPlainFailureCanBeKnown(t *testing.T) {
	plainly := func(output string, entries ...known.Entry) *report.Result {
		p := pipelinetest.New(t, &runnertest.Program{Plainly: proc.PlainRun{Output: output}})
		p.Target.Known.Entries = entries
		row, err := p.Plainly(t.Context(), pipelinetest.Subject, pipeline.DefaultConfig(1))
		require.NoError(t, err)
		return row
	}
	entry := known.Entry{ID: plainly("    a_test.go:7: got 1\n").Findings[0].ID}
	assert.Equal(t, report.Warn, plainly("    a_test.go:7: got 2\n", entry).Verdict)
	assert.Equal(t, report.Fail, plainly("    a_test.go:9: got 1\n", entry).Verdict)
}

func TestEndOfTheBudgetIsNoInterruption(t *testing.T) {
	for name, c := range map[string]struct {
		budget  time.Duration
		minRuns int
		verdict string
		thin    bool
	}{
		"many runs":      {budget: 100 * time.Second, verdict: report.Pass},
		"a handful":      {budget: 5 * time.Second, verdict: report.Pass, thin: true},
		"too few":        {budget: 100 * time.Second, minRuns: 200, verdict: report.Inconclusive},
		"not even a run": {budget: time.Millisecond, verdict: report.Inconclusive},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeoutCause(t.Context(), c.budget, timeshare.ErrOver)
			defer cancel()
			r := request()
			r.Config.MinRuns = c.minRuns
			program := &runnertest.Program{Test: both(runnertest.Healthy, func(r *runnertest.Run) { r.Take(900 * time.Millisecond) })}
			result, err := pipelinetest.New(t, program).Run(ctx, r)
			require.NoError(t, err)
			assert.Equal(t, c.verdict, result.Row.Verdict, name)
			assert.Equal(t, c.thin, result.Row.Thin, name)
			assert.NotContains(t, result.Row.Message, "interrupted", name)
			assert.Zero(t, program.PlainRuns.Load(), name)
		})
	}
}
