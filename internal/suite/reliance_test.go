package suite

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
	"github.com/racerepro/racerepro/internal/timeshare"
)

// use fails unless TestCreate has run, and otherwise plays then.
func use(then func(*runnertest.Run)) fakeTest {
	return fakeTest{"TestUse", func(r *runnertest.Run, ran []string) {
		if slices.Contains(ran, "TestCreate") {
			then(r)
		} else {
			r.Fail(finding.Assertion, "TestUse")
		}
	}}
}

func alone(id string, play func(*runnertest.Run)) fakeTest {
	return fakeTest{id, func(r *runnertest.Run, _ []string) { play(r) }}
}

func uncontrollable(id string) fakeTest {
	return alone(id, func(r *runnertest.Run) { r.Uncontrolled.Text = "it takes a descriptor" })
}

func TestRelianceIsNoFailure(t *testing.T) {
	f := newFake(t, passing("TestA"), passing("TestCreate"), passing("TestB"), use(runnertest.Healthy))
	rows, _ := f.judgeAll(t)
	assert.Len(t, rows, 4)
	assert.Equal(t, report.Pass, rows["TestUse"].Verdict)
	assert.Equal(t, 400, rows["TestUse"].TotalRuns)
	assert.Equal(t, []string{"it fails alone, so it was explored after TestCreate"}, rows["TestUse"].Notes)
	assert.NoDirExists(t, recording.Dir(f.Pipeline.Target.Dir, "TestUse"))
}

func TestSkipForWantOfAnEarlierTestIsExplored(t *testing.T) {
	rows, _ := newFake(t, passing("TestCreate"), alone("TestSkips", func(r *runnertest.Run) { r.Skipped = true }),
		fakeTest{"TestUse", func(r *runnertest.Run, ran []string) { r.Skipped = !slices.Contains(ran, "TestCreate") }}).judgeAll(t)
	assert.Equal(t, map[string]string{"TestCreate": report.Pass, "TestSkips": report.Skip, "TestUse": report.Pass}, verdicts(rows))
	assert.Equal(t, []string{"it skips alone, so it was explored after TestCreate"}, rows["TestUse"].Notes)
}

func TestRaceBehindRelianceIsFound(t *testing.T) {
	rows, _ := newFake(t, passing("TestA"), passing("TestCreate"), use(runnertest.Flaky(30))).judgeAll(t)
	require.Equal(t, map[string]string{"TestA": report.Pass, "TestCreate": report.Pass, "TestUse": report.Fail}, verdicts(rows))
	assert.Equal(t, []string{"Counter"}, rows["TestUse"].Findings[0].Functions)
	assert.Equal(t, []string{"TestCreate"}, load(t, rows["TestUse"].File).After)
	token, err := recording.ParseToken(rows["TestUse"].Seed)
	require.NoError(t, err)
	assert.Equal(t, []string{"TestCreate"}, token.Call.After)
}

func TestFailuresThatNoEarlierTestExcuses(t *testing.T) {
	for name, tests := range map[string][]fakeTest{
		"it is selected alone":      {use(runnertest.Healthy)},
		"what it needs comes later": {use(runnertest.Healthy), passing("TestCreate")},
		"some schedules pass alone": {passing("TestCreate"), {"TestUse", func(r *runnertest.Run, ran []string) {
			if len(ran) == 0 && !r.Chance("order", 2) {
				r.Fail(finding.Assertion, "TestUse")
			}
		}}},
	} {
		rows, _ := newFake(t, tests...).judgeAll(t)
		assert.Equal(t, report.Fail, rows["TestUse"].Verdict, name)
		assert.Len(t, rows, len(tests), name)
	}
}

func TestRelianceOnAnUncontrollableTestIsInconclusive(t *testing.T) {
	f := newFake(t, uncontrollable("TestCreate"), use(runnertest.Healthy))
	f.goTest = func(run wholeRun) proc.PlainRun { return proc.PlainRun{Passed: run.names[0] == "TestCreate"} }
	rows, _ := f.judgeAll(t)
	assert.Equal(t, map[string]string{"TestCreate": report.Inconclusive, "TestUse": report.Inconclusive}, verdicts(rows))
	assert.Equal(t, leansOnOthers, rows["TestUse"].Message)
}

func TestOneRowHasBothTestsOfAName(t *testing.T) {
	rows, _ := newFake(t, passing("TestA"), alone("TestA#external", runnertest.Flaky(30))).judgeAll(t)
	require.Equal(t, map[string]string{"TestA": report.Fail}, verdicts(rows))
	assert.Equal(t, []string{"TestA#external"}, load(t, rows["TestA"].File).Tests)

	rows, _ = newFake(t, alone("TestA", runnertest.Flaky(30)), alone("TestA#external", runnertest.Flaky(30))).judgeAll(t)
	found := rows["TestA"].Findings
	require.Len(t, found, 2)
	assert.NotEqual(t, found[0].File, found[1].File)
}

func TestFailureThatOtherTestsMayExcuseIsNoneUntilThatIsChecked(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	f := newFake(t, passing("TestCreate"), use(func(*runnertest.Run) { cancel(timeshare.ErrOver) }))
	s, err := f.explore(ctx, "TestUse", time.Minute, nil)
	require.NoError(t, err)
	assert.Equal(t, report.Inconclusive, s.row.Verdict)
	assert.Contains(t, s.row.Message, "no time to see whether it passes after other tests")
	assert.False(t, s.fails(), "the run of the package as a whole must include it")
}
