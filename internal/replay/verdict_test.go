package replay

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/pipeline/pipelinetest"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
)

// found is what a search of a fake test has printed.
type found struct {
	report.Result
	file  *recording.Recording
	token recording.Token
}

func find(t *testing.T, test func(*runnertest.Run)) found {
	t.Helper()
	request := pipeline.Request{Subject: pipelinetest.Subject, Config: pipeline.DefaultConfig(1)}
	result, err := pipelinetest.New(t, &runnertest.Program{Test: test}).Run(t.Context(), request)
	require.NoError(t, err)
	f := found{Result: result.Row}
	f.file, err = recording.Load(f.File)
	require.NoError(t, err)
	f.token, err = recording.ParseToken(f.Seed)
	require.NoError(t, err)
	return f
}

func (f found) asFile() *expectation { return fromFile(f.File, f.file) }

func (f found) asSeed() *expectation { return fromSeed(f.Seed, f.token, pipelinetest.Subject) }

func replayOn(t *testing.T, test func(*runnertest.Run), e *expectation) report.Result {
	t.Helper()
	replay, err := play(t.Context(), pipelinetest.New(t, &runnertest.Program{Test: test}), e, 0, false)
	require.NoError(t, err)
	return replay.Result
}

func TestFileAndSeedAgreeWithTheSearchOnSeverity(t *testing.T) {
	neverPasses := func(r *runnertest.Run) {
		r.Fail(finding.Assertion, "Wait")
		r.Findings[0].Stalled = true
	}
	for name, c := range map[string]struct {
		test func(*runnertest.Run)
		want finding.Severity
	}{
		"a lost update": {runnertest.Flaky(20), finding.Failure}, "a stall": {runnertest.Sleepy, finding.Warning},
		"a janitor": {runnertest.Janitor, finding.Warning}, "a leak": {runnertest.Leaky, finding.Failure},
		"a stall in every run": {neverPasses, finding.Failure},
	} {
		f := find(t, c.test)
		require.Equal(t, c.want, f.Findings[0].Severity, name)
		for _, e := range []*expectation{f.asFile(), f.asSeed()} {
			r := replayOn(t, c.test, e)
			require.Equal(t, report.Fail, r.Verdict, "%s: a warning that recurs fails too", name)
			assert.Equal(t, c.want, r.Findings[0].Severity, name)
			assert.True(t, *r.Exact, name)
			assert.Equal(t, 1, r.Runs, name)
			assert.Equal(t, [2]string{e.file, e.seed}, [2]string{r.File, r.Seed}, "%s: a replay saves nothing", name)
		}
		assert.Equal(t, f.Fingerprint, replayOn(t, c.test, f.asFile()).Fingerprint, name)
	}
}

func TestSeedOfTheFirstReleaseKeepsItsSeverity(t *testing.T) {
	for want, test := range map[finding.Severity]func(*runnertest.Run){finding.Failure: runnertest.Leaky, finding.Warning: runnertest.Sleepy} {
		f := find(t, test)
		f.token.Severity = ""
		assert.Equal(t, want, replayOn(t, test, f.asSeed()).Findings[0].Severity)
	}
}

// thenInstead is Flaky, but with something else in the place of its failure.
func thenInstead(instead func(*runnertest.Run)) func(*runnertest.Run) {
	return func(r *runnertest.Run) {
		for _, name := range []string{"a", "b", "c", "d", "e"} {
			r.Chance(name, 2)
		}
		if r.Chance("lost update", 20) {
			instead(r)
		}
	}
}

func TestChangedCode(t *testing.T) {
	f := find(t, runnertest.Flaky(20))
	for name, c := range map[string]struct {
		test             func(*runnertest.Run)
		verdict, message string
		diverged         int
		notes            []string
	}{
		"the same steps pass": {test: thenInstead(func(*runnertest.Run) {}), verdict: report.Pass, message: "did not recur in this one schedule"},
		"only a warning":      {test: thenInstead(func(r *runnertest.Run) { r.Leak("Sweep", true) }), verdict: report.Pass, message: noProof},
		"other steps pass":    {test: runnertest.Healthy, verdict: report.Inconclusive, message: "diverged at step 2, and the finding did not recur", diverged: 2},
		"other steps fail alike": {
			test:    thenInstead(func(r *runnertest.Run) { r.Step("new"); r.Fail(finding.Assertion, "Counter") }),
			verdict: report.Fail, message: "assertion in Counter", diverged: 8, notes: []string{"diverged at step 8"},
		},
		"another failure": {
			test:    thenInstead(func(r *runnertest.Run) { r.Fail(finding.Panic, "Close") }),
			verdict: report.Fail, message: "panic in Close", notes: []string{"this is not the failure that was recorded"},
		},
		"it never ends": {
			test:    thenInstead(func(r *runnertest.Run) { r.Unfinished.Text = "it was still running" }),
			verdict: report.Inconclusive, message: "the run did not finish: it was still running",
		},
	} {
		r := replayOn(t, c.test, f.asFile())
		assert.Equal(t, c.verdict, r.Verdict, name)
		assert.Contains(t, r.Message, c.message, name)
		assert.Equal(t, c.diverged, r.Diverged, name)
		assert.Equal(t, c.notes, r.Notes, name)
		if r.Verdict == report.Fail {
			assert.Equal(t, c.diverged == 0, *r.Exact, name)
		}
	}
	r := replayOn(t, runnertest.Healthy, f.asSeed())
	require.Equal(t, report.Inconclusive, r.Verdict)
	require.Contains(t, r.Message, "the run is not the one that the seed was printed for")
}

func TestOnlyAnInexactRecordingIsTriedAgain(t *testing.T) {
	f := find(t, runnertest.Flaky(20))
	thirdTime := func() func(*runnertest.Run) {
		tries := 0
		return thenInstead(func(r *runnertest.Run) {
			if tries++; tries == 3 {
				r.Fail(finding.Assertion, "Counter")
			}
		})
	}
	require.Equal(t, report.Pass, replayOn(t, thirdTime(), f.asFile()).Verdict)
	f.file.Exact = false
	r := replayOn(t, thirdTime(), f.asFile())
	require.Equal(t, report.Fail, r.Verdict)
	require.Equal(t, 3, r.Runs)
	require.Equal(t, inexactAttempts, replayOn(t, runnertest.Healthy, f.asFile()).Runs)
}

func TestSeedOfAnUnknownStrategyIsRefused(t *testing.T) {
	f := find(t, runnertest.Flaky(20))
	f.token.Schedule.Strategy = "future"
	_, err := play(t.Context(), pipelinetest.New(t, &runnertest.Program{}), f.asSeed(), 0, false)
	require.ErrorContains(t, err, "cannot replay a seed of strategy")
}
