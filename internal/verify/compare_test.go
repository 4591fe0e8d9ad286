package verify

import (
	"context"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/pipeline/pipelinetest"
	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
	"github.com/racerepro/racerepro/internal/suite"
)

type fakeTest = func(*runnertest.Run)

// fakeSide has the one test, or none if that is nil.
func fakeSide(t *testing.T, test fakeTest, o suite.Options) side {
	if test == nil {
		return noSide()
	}
	return programSide(t, &runnertest.Program{Test: test, Plainly: proc.PlainRun{Passed: true}}, o)
}

func programSide(t *testing.T, program *runnertest.Program, o suite.Options) side {
	o.DefaultSeed, o.Output.Dir = 1, t.TempDir()
	p := pipelinetest.New(t, program)
	p.Target.Scratch = t.TempDir()
	return side{Package: &suite.Package{Options: &o, Pipeline: p, Tests: []string{pipelinetest.Subject.Test}}}
}

// copies stands in for the other versions of a package.
func copies(versions map[version]side) func(context.Context, version) (side, error) {
	return func(_ context.Context, v version) (side, error) { return versions[v], nil }
}

func compare(t *testing.T, base, now fakeTest, o suite.Options) *report.Result {
	t.Helper()
	return carryOut(t, &comparison{base: fakeSide(t, base, o), now: fakeSide(t, now, o)})
}

// carryOut runs on a virtual clock, so that no search runs out of time unless its test takes some.
func carryOut(t *testing.T, c *comparison) (r *report.Result) {
	t.Helper()
	c.name = pipelinetest.Subject.Test
	if c.other == nil {
		c.other = copies(map[version]side{withEverything: c.now})
	}
	synctest.Test(t, func(t *testing.T) {
		var err error
		r, err = c.run(t.Context())
		require.NoError(t, err)
	})
	return r
}

func failing(kind finding.Kind, function string, oneIn int) fakeTest {
	return func(r *runnertest.Run) {
		if r.Chance(function, oneIn) {
			r.Fail(kind, function)
		}
	}
}

const never = 1 << 60

func TestComparison(t *testing.T) {
	buggy := failing(finding.Assertion, "Counter", 10)
	unlisted := func(r *runnertest.Run) { r.Unlisted.Text = "random numbers" }
	for name, c := range map[string]struct {
		base, now        fakeTest
		verdict, message string
		failedAtBase     bool
	}{
		"a fix":                  {buggy, runnertest.Healthy, report.Fixed, "and every schedule covered", true},
		"a fix with no proof":    {buggy, unlisted, report.Fixed, `^base: 1 run in \d+ fails; now: 0 in [\d,]+$`, true},
		"no change":              {buggy, buggy, report.NotFixed, "now: the same failure, in run 1\\)", true},
		"a narrower window":      {buggy, failing(finding.Assertion, "Counter", never), report.NotFixed, "the same failure", true},
		"one bug for another":    {buggy, failing(finding.Deadlock, "Lock", 10), report.Regressed, "now: another failure", true},
		"only a proof finds it":  {buggy, failing(finding.Deadlock, "Lock", never), report.Regressed, "now: another failure", true},
		"the test is gone":       {buggy, nil, report.Inconclusive, "now: the test is gone", true},
		"the test skips":         {buggy, func(r *runnertest.Run) { r.Skipped = true }, report.Inconclusive, "now: the test skipped itself", true},
		"it is out of control":   {buggy, func(r *runnertest.Run) { r.Uncontrolled.Text = "a descriptor" }, report.Inconclusive, "now: a descriptor", true},
		"healthy on both sides":  {runnertest.Healthy, runnertest.Healthy, report.Pass, "^base: 0 in 1,000 runs; now: 0 in 1,000$", false},
		"warnings on both sides": {runnertest.Janitor, runnertest.Janitor, report.Pass, "^base: 0 in 1,000 runs", false},
		"a new bug":              {runnertest.Healthy, buggy, report.Regressed, "base: 0 in 1,000 runs; now: another failure", false},
		"a new test that fails":  {nil, buggy, report.Regressed, "base: no such test", false},
		"the base only hid it":   {failing(finding.Assertion, "Counter", never), buggy, report.NotFixed, "base: fails in the same way", true},
	} {
		t.Run(name, func(t *testing.T) {
			r := compare(t, c.base, c.now, suite.Options{})
			assert.Equal(t, c.verdict, r.Verdict)
			assert.Regexp(t, c.message, r.Message)
			assert.Equal(t, c.failedAtBase, r.Base != nil)
		})
	}
}

func TestWorkingTreeIsSearchedInProportionToTheFailuresRate(t *testing.T) {
	r := compare(t, failing(finding.Panic, "Close", 40), runnertest.Healthy, suite.Options{})
	require.Equal(t, report.Fixed, r.Verdict)
	require.InDelta(t, 40, r.Base.Period(), 15)
	require.Equal(t, margin*r.Base.Period()+1+variations, r.TotalRuns)
}

func TestTooFewRunsAreNoFix(t *testing.T) {
	slow := func(r *runnertest.Run) {
		r.Take(time.Second)
		r.Unlisted.Text = "random numbers"
	}
	r := compare(t, failing(finding.Panic, "Close", 40), slow, suite.Options{})
	require.Equal(t, report.Inconclusive, r.Verdict)
	require.Contains(t, r.Message, "which is too few to tell")
}

func TestEitherOfTwoBugsAtTheBaseIsNotFixed(t *testing.T) {
	first, second := failing(finding.Panic, "Close", 5), failing(finding.Deadlock, "Lock", 5)
	base := func(r *runnertest.Run) {
		if first(r); len(r.Findings) == 0 {
			second(r)
		}
	}
	// The fix changes the steps, so that no schedule of one side means anything on the other.
	moved := func(kind finding.Kind, function string) fakeTest {
		return func(r *runnertest.Run) {
			if r.Chance("a new window", 5) {
				r.Fail(kind, function)
			}
		}
	}
	for _, remaining := range []fakeTest{moved(finding.Panic, "Close"), moved(finding.Deadlock, "Lock")} {
		require.Equal(t, report.NotFixed, compare(t, base, remaining, suite.Options{}).Verdict)
	}
}

func TestWarningsCountOnlyUnderStrict(t *testing.T) {
	strict := suite.Options{Output: pipeline.Output{Strict: true}}
	require.Equal(t, report.Pass, compare(t, runnertest.Sleepy, runnertest.Healthy, suite.Options{}).Verdict)
	require.Equal(t, report.Fixed, compare(t, runnertest.Sleepy, runnertest.Healthy, strict).Verdict)
	require.Equal(t, report.NotFixed, compare(t, runnertest.Sleepy, runnertest.Sleepy, strict).Verdict)
}

func TestInACallOfSchedOnlyTheBasesWarningFails(t *testing.T) {
	recorded := &recording.Recording{Subject: pipelinetest.Subject, Finding: recording.Finding{Kind: finding.Leak, Functions: []string{"Sweep"}}}
	recorded.N = 1
	allowed := func(r *runnertest.Run) { r.InvertLocks("Transfer") }
	for verdict, now := range map[string]fakeTest{report.Fail: runnertest.Janitor, report.Pass: allowed} {
		c := comparison{now: fakeSide(t, now, suite.Options{})}
		r, err := c.searchNow(t.Context(), recorded, c.now.request(recorded, 20))
		require.NoError(t, err)
		require.Equal(t, verdict, r.Verdict)
	}
}

func TestBrokenTestMainIsFixedOnceTheTestsRun(t *testing.T) {
	broken := func() side {
		return side{Package: &suite.Package{Broken: &report.Result{Test: "TestMain", Verdict: report.Fail, Plain: true, Findings: []report.Finding{{Kind: finding.Panic}}}}}
	}
	for verdict, now := range map[string]side{report.Fixed: fakeSide(t, runnertest.Healthy, suite.Options{}), report.NotFixed: broken()} {
		r, err := (&comparison{base: broken(), now: now, name: "TestMain", other: copies(map[version]side{withEverything: now})}).run(t.Context())
		require.NoError(t, err)
		require.Equal(t, verdict, r.Verdict)
	}
}

func TestVariationsMoveTheSwitchesALittle(t *testing.T) {
	segments := []model.Segment{{Goroutine: "a", Until: 20}, {Goroutine: "b", Until: 20}, {Goroutine: "a", Until: 40}}
	dice, ends := rand.New(rand.NewPCG(1, 0)), map[int]bool{}
	for range variations {
		shifted := shift(segments, dice)
		require.InDelta(t, 20, shifted[0].Until, 12)
		ends[shifted[0].Until] = true
	}
	require.Equal(t, 20, segments[0].Until, "the recording itself must stay")
	for end := 16; end <= 24; end++ {
		require.True(t, ends[end], end)
	}
}
