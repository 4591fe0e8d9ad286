package suite

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
)

var objection = proc.PlainRun{Died: true, Output: "PASS\nleft open", Epilogue: "left open\nexit status 1"}

func failed(names ...string) proc.PlainRun {
	return proc.PlainRun{Output: "--- FAIL: " + strings.Join(names, " (0.00s)\n--- FAIL: ") + " (0.00s)\n    wrong\nFAIL\n"}
}

// spoiledBy fails if the test named spoiler has run, and TestClean has not.
func spoiledBy(spoiler string) fakeTest {
	return fakeTest{"TestVictim", func(r *runnertest.Run, ran []string) {
		if slices.Contains(ran, spoiler) && !slices.Contains(ran, "TestClean") {
			r.Fail(finding.Assertion, "TestVictim")
		}
	}}
}

func TestWarningsAreNotRepeatedForThePackage(t *testing.T) {
	f := newFake(t, alone("TestA", runnertest.Janitor), alone("TestB", runnertest.Sleepy), passing("TestC"))
	rows, notes := f.judgeAll(t)
	assert.Equal(t, map[string]string{"TestA": report.Warn, "TestB": report.Warn, "TestC": report.Pass}, verdicts(rows))
	assert.Empty(t, notes)
	assert.Equal(t, []wholeRun{{names: f.Tests}}, f.wholeRuns)
}

func TestRareClashOfParallelTestsIsFoundAndRunsFirstFromThenOn(t *testing.T) {
	f := newFake(t, passing("TestA"), fakeTest{"TestB", func(r *runnertest.Run, ran []string) {
		if r.Parallel = len(ran) + 1; len(ran) > 0 {
			runnertest.Flaky(150)(r)
		}
	}})
	rows, _ := f.judgeAll(t)
	require.Equal(t, map[string]string{"TestA": report.Pass, "TestB": report.Pass, "TestMain": report.Fail}, verdicts(rows))
	assert.Equal(t, []string{"TestA", "TestB"}, load(t, rows["TestMain"].File).Tests)
	assert.Greater(t, rows["TestMain"].Runs, 1)

	f.Options.Runs = 1
	again, _ := f.judgeAll(t)
	require.Contains(t, again, "TestMain")
	assert.Equal(t, rows["TestMain"].File, again["TestMain"].File)
}

func TestRecordingNamesOnlyTheTestsInvolved(t *testing.T) {
	rows, _ := newFake(t, passing("TestA"), passing("TestB"), passing("TestC"), spoiledBy("TestB"), passing("TestD")).judgeAll(t)
	require.Contains(t, rows, "TestMain")
	assert.Equal(t, []string{"TestB", "TestVictim"}, load(t, rows["TestMain"].File).Tests)
}

func TestLeavingATestOutMakesNoFailure(t *testing.T) {
	rows, notes := newFake(t, passing("TestA"), uncontrollable("TestClean"), spoiledBy("TestA")).judgeAll(t)
	assert.NotContains(t, rows, "TestMain")
	assert.Equal(t, []string{"its tests were not explored together: they need one that had to be left out"}, notes)
}

func TestWaitingForAnOverlongTestIsNoDeadlock(t *testing.T) {
	f := newFake(t, passing("TestA"), fakeTest{"TestDays", func(r *runnertest.Run, ran []string) {
		if r.Lasted = int64(48 * time.Hour); len(ran) > 0 {
			r.Fail(finding.Deadlock, "Run")
		}
	}}, passing("TestB"))
	rows, notes := f.judgeAll(t)
	assert.NotContains(t, rows, "TestMain")
	assert.Contains(t, notes, "its tests were explored together without TestDays, which go test would not wait for")
	assert.True(t, f.wholeRuns[0].virtual)
}

func TestWhatARunOfGoTestIsBlamedFor(t *testing.T) {
	for name, c := range map[string]struct {
		flaky   bool
		runs    []proc.PlainRun
		message string
		noted   bool
	}{
		"the exit status":       {runs: []proc.PlainRun{objection, objection, objection}, message: "the tests pass, and the package fails after them: left open"},
		"a test":                {runs: []proc.PlainRun{failed("TestA", "TestB"), failed("TestA"), failed("TestA")}, message: "go test fails TestA: wrong"},
		"one bad run":           {runs: []proc.PlainRun{failed("TestA"), green}, noted: true},
		"another test in turn":  {runs: []proc.PlainRun{failed("TestA"), failed("TestB")}, noted: true},
		"a test that was left":  {flaky: true, runs: []proc.PlainRun{objection, green}},
		"what a row has said":   {flaky: true, runs: []proc.PlainRun{objection, failed("TestB")}},
		"a test beside another": {flaky: true, runs: []proc.PlainRun{failed("TestA"), failed("TestA", "TestB"), failed("TestA")}, message: "go test fails TestA: wrong"},
		"a hang in real time":   {runs: []proc.PlainRun{{TimedOut: true}, green}, noted: true},
	} {
		t.Run(name, func(t *testing.T) {
			second := passing("TestB")
			if c.flaky {
				second = alone("TestB", runnertest.Flaky(30))
			}
			f := newFake(t, passing("TestA"), second)
			f.goTest = func(wholeRun) proc.PlainRun { return c.runs[len(f.wholeRuns)-1] }
			rows, notes := f.judgeAll(t)
			require.Len(t, f.wholeRuns, len(c.runs))
			assert.Equal(t, c.flaky, len(f.wholeRuns[0].names) == 1)
			assert.Equal(t, f.Tests, f.wholeRuns[1].names)
			assert.Equal(t, c.noted, len(notes) > 0, notes)
			if c.message == "" {
				assert.NotContains(t, rows, "TestMain")
				return
			}
			require.Contains(t, rows, "TestMain")
			assert.Equal(t, report.Fail, rows["TestMain"].Verdict)
			assert.Equal(t, c.message, rows["TestMain"].Message)
		})
	}
}

func TestLongSleepsPassInVirtualTime(t *testing.T) {
	for sleep, realRepeat := range map[time.Duration]bool{50 * time.Second: true, time.Hour: false} {
		f := newFake(t, alone("TestA", func(r *runnertest.Run) { r.Lasted = int64(sleep) }))
		f.goTest = func(wholeRun) proc.PlainRun { return objection }
		rows, notes := f.judgeAll(t)
		assert.Contains(t, rows, "TestMain")
		assert.Len(t, notes, 1)
		assert.True(t, f.wholeRuns[0].virtual)
		assert.Equal(t, realRepeat, !f.wholeRuns[1].virtual)
	}
}

func TestVirtualTimeBlamesNoTestThatPassesOnlyPlainly(t *testing.T) {
	for failing, blamed := range map[string]bool{"TestSleeps": true, "TestPlain": false} {
		f := newFake(t, alone("TestSleeps", func(r *runnertest.Run) { r.Lasted = int64(time.Hour) }), uncontrollable("TestPlain"))
		f.goTest = func(wholeRun) proc.PlainRun { return proc.PlainRun{Output: "--- FAIL: " + failing + " (0.00s)\n"} }
		rows, _ := f.judgeAll(t)
		assert.True(t, f.wholeRuns[0].virtual)
		assert.Equal(t, blamed, rows["TestMain"] != nil, failing)
	}
}

func TestOnlyTheFirstShardRunsGoTest(t *testing.T) {
	for shard, want := range []int{1, 0} {
		f := newFake(t, passing("TestA"), passing("TestB"))
		f.Options.Shard, f.Options.Shards = shard, 2
		f.judgeAll(t)
		assert.Len(t, f.wholeRuns, want)
	}
}
