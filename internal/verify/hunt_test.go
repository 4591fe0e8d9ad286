package verify

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
	"github.com/racerepro/racerepro/internal/suite"
)

func both(first, second fakeTest) fakeTest {
	return func(r *runnertest.Run) {
		if first(r); len(r.Findings) == 0 {
			second(r)
		}
	}
}

func TestWarningsAfterTheChange(t *testing.T) {
	asserts, hangs := failing(finding.Assertion, "Wait", 5), failing(finding.Deadlock, "Transfer", 5)
	inverts := func(r *runnertest.Run) { r.InvertLocks("Transfer") }
	stillLeaks := func(r *runnertest.Run) { r.Leak("Send", false) }
	for name, c := range map[string]struct {
		base, now        fakeTest
		verdict, message string
	}{
		"the assertion needs a stall":    {asserts, runnertest.Sleepy, report.NotFixed, "the same failure, as a warning"},
		"another assertion needs one":    {failing(finding.Assertion, "Count", 5), runnertest.Sleepy, report.Fixed, "now: 0 in"},
		"the leak now has a timer":       {runnertest.Leaky, stillLeaks, report.NotFixed, "the same failure, as a warning"},
		"the deadlock is a lock order":   {both(hangs, inverts), inverts, report.NotFixed, "the same failure, as a warning"},
		"the deadlock is a leak":         {hangs, runnertest.Janitor, report.NotFixed, "the failure in another form, as a warning"},
		"the base has that leak as well": {both(hangs, runnertest.Janitor), runnertest.Janitor, report.Fixed, "now: 0 in"},
		"the fix starts a janitor":       {asserts, runnertest.Janitor, report.Fixed, "now: 0 in"},
		"the base never got that far":    {func(r *runnertest.Run) { r.Fail(finding.Deadlock, "Transfer") }, runnertest.Janitor, report.Fixed, "now: 0 in"},
	} {
		t.Run(name, func(t *testing.T) {
			r := compare(t, c.base, c.now, suite.Options{})
			assert.Equal(t, c.verdict, r.Verdict)
			assert.Contains(t, r.Message, c.message)
		})
	}
}

func TestStallsOutlastAddedPausesButNoTimeout(t *testing.T) {
	const ms, s = time.Millisecond, time.Second
	assert.Equal(t, stalls{100 * ms, 100 * ms}, stallsFor(100*ms, 0, 0, 0), "no pause")
	assert.Equal(t, stalls{110 * ms, 20110 * ms}, stallsFor(100*ms, 10*ms, 0, 0), "the program may retry")
	assert.Equal(t, stalls{2100 * ms, 2100 * ms}, stallsFor(100*ms, 0, 2*s, 0), "a test may poll")
	assert.Equal(t, stalls{1100 * ms, 4500 * ms}, stallsFor(100*ms, s, 0, 5*s), "the base fails by a timeout")
	assert.Equal(t, stalls{100 * ms, 100 * ms}, stallsFor(100*ms, s, 0, 50*ms), "-stall always holds")
	assert.Equal(t, stalls{}, stallsFor(0, s, s, 0), "-stall 0")
}

// lines writes a file, and returns a function that makes frames in it.
func lines(t *testing.T, name, text string) func(line int) model.Frame {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	return func(line int) model.Frame {
		return model.Frame{Func: "TestA", File: path, Line: line, Origin: model.User}
	}
}

func TestAnAssertionIsKnownByItsLinesInTheTest(t *testing.T) {
	before := lines(t, "a_test.go", "func TestA() {\n\tt.Fatal(err)\n\tt.Fatal(err)\n}\n")
	after := lines(t, "a_test.go", "func helper() {\n\tt.Fatal(err)\n}\nfunc TestA() {\n\tsleep()\n\t\tt.Fatal(err) // moved\n\tt.Fatal(err)\n}\n")
	caller := model.Frame{Func: "renamed", File: "a.go", Origin: model.User}
	assertion := func(stack ...model.Frame) identity {
		f := finding.Finding{Kind: finding.Assertion, Parties: []finding.Party{{Stack: stack}}}
		f.Blame(stack...)
		return source{Sources: report.NewSources()}.identify(&f)
	}
	assert.Equal(t, assertion(before(2)), assertion(after(6), caller))
	assert.Equal(t, assertion(before(3)), assertion(after(7)))
	assert.NotEqual(t, assertion(before(2)), assertion(after(7)))
}

func TestOnlyNewAndLongerPausesAreAdded(t *testing.T) {
	program := lines(t, "a.go", "time.Sleep(a)\ntime.Sleep(b)\ntime.Sleep(c)\n")
	test := lines(t, "a_test.go", "time.Sleep(d)\n")
	stacks := []model.Stack{nil, {program(1)}, {program(2)}, {test(1)}, {program(3)}}
	// The test sleeps at the first three in turn. A janitor wakes an hour after it has returned.
	surveyOf := func(sleeps ...time.Duration) *survey {
		run := &runner.Run{}
		run.Trace = model.Trace{Stacks: stacks, Steps: []model.Step{{}}}
		var now time.Duration
		for i, sleep := range sleeps {
			now += sleep
			run.Trace.Steps = append(run.Trace.Steps, model.Step{Op: abi.OpSleep, Stack: i + 1, Time: int64(now)})
		}
		run.Trace.Steps = append(run.Trace.Steps, model.Step{Goroutine: 1, Op: abi.OpSleep, Stack: 4, Time: int64(now + time.Hour)})
		s := newSurvey()
		s.add(source{Sources: report.NewSources()}, run)
		return s
	}
	inProgram, inTest := surveyOf(time.Minute, time.Second, 3*time.Second).pausesAddedTo(surveyOf(time.Minute, time.Millisecond))
	assert.Equal(t, time.Second, inProgram)
	assert.Equal(t, 3*time.Second, inTest)
}
