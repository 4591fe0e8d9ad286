package verify

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
	"github.com/racerepro/racerepro/internal/suite"
)

// verbose returns a plain run that begins the named tests, and skips those that start with a minus sign.
func verbose(names string) proc.PlainRun {
	run := proc.PlainRun{Passed: true}
	for name := range strings.FieldsSeq(names) {
		name, skipped := strings.CutPrefix(name, "-")
		run.Output += "=== RUN   " + name + "\n"
		if skipped {
			run.Output += "    --- SKIP: " + name + " (0.00s)\n"
		}
	}
	return run
}

func TestLostSubtests(t *testing.T) {
	base := readRoll(verbose("T T/a T/a/x T/b -T/c"))
	assert.Empty(t, readRoll(verbose("T T/a T/a/x T/b T/new")).lostFrom(base), "one that the base skips is no loss")
	assert.Equal(t, []loss{{"T/a", true}, {"T/b", false}}, readRoll(verbose("T -T/a")).lostFrom(base))

	hung := verbose("T -T/a")
	hung.Passed = false
	assert.Equal(t, []loss{{"T/a", true}}, readRoll(hung).lostFrom(base), "it may not have got to T/b")
}

func TestAFixMustKeepTheSubtests(t *testing.T) {
	for names, want := range map[string]string{"T T/a": "now: 0 in", "T -T/a": "now: T/a is skipped", "T T/b": "now: T/a is gone"} {
		base := &runnertest.Program{Test: runnertest.Flaky(5), Plainly: verbose("T T/a")}
		now := &runnertest.Program{Test: runnertest.Healthy, Plainly: verbose(names)}
		r := carryOut(t, &comparison{base: programSide(t, base, suite.Options{}), now: programSide(t, now, suite.Options{})})
		assert.Contains(t, r.Message, want)
		assert.Equal(t, names == "T T/a", r.Verdict == report.Fixed)
	}
}

func TestABaseThatFailsForItsSurroundingsShowsNoBug(t *testing.T) {
	broken := fakeSide(t, func(r *runnertest.Run) { r.Fail(finding.Assertion, "Read") }, suite.Options{})
	healthy := fakeSide(t, runnertest.Healthy, suite.Options{})
	for want, c := range map[string]*comparison{
		"it also fails in a copy":     {other: copies(map[version]side{withEverything: broken})},
		"the working tree's fixtures": {other: copies(map[version]side{withEverything: healthy, withFixtures: healthy}), testFix: true},
	} {
		c.base, c.now = broken, healthy
		r := carryOut(t, c)
		assert.Equal(t, report.Inconclusive, r.Verdict)
		assert.Contains(t, r.Message, want)
		assert.Nil(t, r.Base)
	}
	c := &comparison{base: broken, now: healthy, other: copies(map[version]side{withEverything: healthy, withFixtures: broken}), testFix: true}
	assert.Equal(t, report.Fixed, carryOut(t, c).Verdict)
}

func TestAnObjectionRulesOutOnlyFixed(t *testing.T) {
	for verdict, now := range map[string]fakeTest{report.Inconclusive: runnertest.Healthy, report.NotFixed: runnertest.Flaky(5)} {
		c := &comparison{base: fakeSide(t, runnertest.Flaky(5), suite.Options{}), now: fakeSide(t, now, suite.Options{}), objection: "another test ran"}
		assert.Equal(t, verdict, carryOut(t, c).Verdict)
	}
}

func TestAFailureThatMovesIntoSystemCallsIsFoundPlainly(t *testing.T) {
	for verdict, syscalls := range map[string]bool{report.NotFixed: true, report.Fixed: false} {
		now := &runnertest.Program{Test: func(r *runnertest.Run) { r.Syscalls = syscalls }, Plainly: proc.PlainRun{Output: "panic: two owners"}}
		c := &comparison{base: fakeSide(t, failing(finding.Panic, "Lock", 5), suite.Options{}), now: programSide(t, now, suite.Options{})}
		require.Equal(t, verdict, carryOut(t, c).Verdict)
	}
}

func TestATestThatIsDroppedWhileItFails(t *testing.T) {
	const name = "TestFake"
	own := func(test fakeTest) side {
		return programSide(t, &runnertest.Program{Test: test, Plainly: verbose(name)}, suite.Options{})
	}
	check := func(own side, rows ...*report.Result) *report.Result {
		r, err := dropped(t.Context(), own, noSide(), name, rows)
		require.NoError(t, err)
		return r
	}
	gone := check(own(runnertest.Flaky(5)))
	require.NotNil(t, gone)
	assert.Equal(t, report.Inconclusive, gone.Verdict)
	assert.Nil(t, check(own(runnertest.Healthy)))
	assert.Nil(t, check(own(runnertest.Flaky(5)), &report.Result{Test: "TestRenamed", Base: gone.Base}))
}
