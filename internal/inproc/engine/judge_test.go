package engine

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/callsite"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// judgeOf returns the judge of a run that has come to the state of b, in a binary without the hooks.
func judgeOf(t *testing.T, b *lockBench) *judge {
	hooks := *rt
	t.Cleanup(func() { *rt = hooks })
	rt.Races = func() int { return 0 }
	rt.BlockedStack = func(*abi.G) bool { return false }

	run := &run{all: b.all, locks: b.lockTable}
	run.root = b.all[0]
	run.transients = len(b.all)
	run.readyCount = len(b.all.filter(func(g *goroutine) bool { return g.status == ready }))
	run.wanted = func(uint64) bool { return true }
	run.judge.run, run.outside.run = run, run
	return &run.judge
}

// crossed returns a test and two goroutines that wait for each other's locks.
func crossed() *lockBench {
	b := newLockBench()
	x, y := new(testLock), new(testLock)
	b.spawn().status = blocked
	first, second := b.spawn(), b.spawn()
	b.do(first, abi.OpLock, x)
	b.do(second, abi.OpLock, y)
	b.queue(first, y)
	b.queue(second, x)
	return b
}

// onlyFinding passes over those that are marked as following from it.
func onlyFinding(t *testing.T, j *judge) finding.Finding {
	findings := j.run.outcome.Findings
	require.NotEmpty(t, findings)
	for i, f := range findings {
		require.Equal(t, i > 0, f.Follows, f)
	}
	return findings[0]
}

func TestASpinBesideALockCycleIsADeadlock(t *testing.T) {
	j := judgeOf(t, crossed())
	j.livelock()
	f := onlyFinding(t, j)
	require.Equal(t, finding.Deadlock, f.Kind)
	require.Equal(t, "goroutines wait for locks in a cycle", f.Message)
	require.Len(t, f.Parties, 3)
	require.Equal(t, f.Parties[0].Lock, f.Parties[1].Holds[0].Lock)
	require.Equal(t, "test", f.Parties[2].Name)
	require.True(t, f.Parties[2].Bystander)
	require.True(t, j.run.over)
}

func TestAGoroutineThatEndsWithALockIsBlamed(t *testing.T) {
	b, l := newLockBench(), new(testLock)
	test, holder := b.spawn(), b.spawn()
	b.do(holder, abi.OpLock, l)
	holder.status = ended
	b.queue(test, l)
	j := judgeOf(t, b)
	j.deadlock()
	f := onlyFinding(t, j)
	require.Equal(t, "a lock is never released", f.Message)
	require.Equal(t, finding.Exited, f.Parties[0].Role)
}

func TestOnlyTheFirstFailureCounts(t *testing.T) {
	j := judgeOf(t, crossed())
	j.fail(finding.Finding{Kind: finding.Panic})
	j.deadlock()
	require.Equal(t, finding.Panic, onlyFinding(t, j).Kind)
}

func TestAFailureLongAfterTheTestIsALeak(t *testing.T) {
	for kind, want := range map[finding.Kind]finding.Kind{finding.Panic: finding.Leak, finding.Deadlock: finding.Deadlock} {
		j := judgeOf(t, crossed())
		j.jumpedSinceReturn = true
		j.fail(finding.Finding{Kind: kind})
		require.Equal(t, want, onlyFinding(t, j).Kind)
	}
}

func TestADeadlockReplacesTheTimeoutThatItCaused(t *testing.T) {
	for lastActive, want := range map[int64]finding.Kind{9: finding.Deadlock, 10: finding.Assertion} {
		b := crossed()
		b.all[1].lastActive = lastActive
		j := judgeOf(t, b)
		j.fail(finding.Finding{Kind: finding.Assertion})
		j.failTime = 10
		j.returned = true
		j.conclude()
		require.Equal(t, want, onlyFinding(t, j).Kind)
		require.False(t, j.run.outcome.Passed)
	}
}

func TestALeakIsStuckOnlyIfNothingCanWakeIt(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*run)
		stuck  bool
	}{
		"at rest":            {func(*run) {}, true},
		"in a system call":   {func(run *run) { run.outside.away++ }, false},
		"a sleeper":          {func(run *run) { run.clock.Add(&timer{Event: alarm{sleeper: run.root}}, 0) }, false},
		"a resident sleeper": {func(run *run) { run.clock.Add(&timer{Event: alarm{sleeper: run.root, resident: true}}, 0) }, true},
		"a runner": {func(run *run) {
			run.root.status = ready
			run.readyCount++
		}, false},
	} {
		b := newLockBench()
		b.spawn().status = ended
		statement := &site{Statement: &callsite.GoStatement{Identity: 7}, Stack: model.Stack{{Func: "start", Origin: model.User}}}
		for range 3 {
			g := b.spawn()
			g.status, g.spawn = blocked, statement
		}
		j := judgeOf(t, b)
		c.change(j.run)
		j.returned = true
		j.conclude()
		f := onlyFinding(t, j)
		require.Equal(t, "leak start", f.Key(), name)
		require.Equal(t, c.stuck, f.Stuck, name)
		require.True(t, j.run.outcome.Passed, name)
	}
}
