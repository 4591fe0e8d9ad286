package livelock

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/clock"
)

const testPatience = 10 * Interval

// loop is a run that changes nothing, with one goroutine whose stack goes through so many states.
type loop struct {
	Watch
	states, goroutines int
	checkpoints        int
	stacks             Stacks
}

const endless = math.MaxInt

func newLoop(states int) *loop {
	l := &loop{states: states, goroutines: 1}
	l.Begin(testPatience)
	return l
}

func (l *loop) run(checkpoints int) {
	for range checkpoints {
		l.checkpoints++
		mark := Mark{Steps: l.checkpoints * Interval, Fingerprint: uint64(l.checkpoints)}
		l.Checkpoint(mark, l.goroutines, func() bool { return l.StackIsNew(&l.stacks, uint64(l.checkpoints%l.states)) })
	}
}

// lasts counts the checkpoints until patience runs out.
func (l *loop) lasts() (checkpoints int) {
	for ; !l.OutOfPatience() && checkpoints < 10_000; checkpoints++ {
		l.run(1)
	}
	return checkpoints
}

func TestPatienceCountsFromTheLastNewStack(t *testing.T) {
	require.Equal(t, 1+10, newLoop(1).lasts())
	require.Equal(t, 30+10, newLoop(30).lasts())
}

func TestABusyLoopGetsMorePatience(t *testing.T) {
	require.Equal(t, 200, newLoop(endless).lasts())
	require.Equal(t, 200, newLoop(40).lasts(), "it has too many states to remember")
}

func TestUnlearnedPatienceIsGenerous(t *testing.T) {
	l := newLoop(1)
	l.Begin(0)
	require.InDelta(t, 3_000_000, l.lasts()*Interval, 2*Interval)
}

func TestACrowdsStacksAreNotReadAtFirst(t *testing.T) {
	l := newLoop(1)
	l.goroutines = 1000
	require.Equal(t, 32+10, l.lasts())
	l = newLoop(1)
	l.goroutines = 4 * Interval
	require.Equal(t, 4*32+10, l.lasts())
}

func TestProgressBeginsAfresh(t *testing.T) {
	l := newLoop(1)
	l.run(4)
	require.False(t, l.Suspect())
	l.run(1)
	require.True(t, l.Suspect())
	require.Equal(t, Mark{Interval, 1}, l.IdleSince())

	l.Progressed = true
	l.run(1)
	require.False(t, l.Suspect())
	require.False(t, l.Idle())
	l.run(1)
	require.True(t, l.Idle())
	require.Equal(t, 5*Interval, l.LongestIdle())
	require.Equal(t, Mark{7 * Interval, 7}, l.IdleSince())
	require.Equal(t, 10, l.lasts(), "its one state was new again")
}

func TestWaitingForSomethingElseIsExcused(t *testing.T) {
	for name, c := range map[string]struct {
		readingsEach      int64
		outside, livelock bool
	}{
		"reads the clock":  {readingsEach: 1},
		"has a child":      {outside: true},
		"read it long ago": {livelock: true},
	} {
		l := newLoop(1)
		for i := range int64(300) {
			l.run(1)
			l.Excuse(7+i*c.readingsEach, c.outside)
		}
		require.Equal(t, c.livelock, l.OutOfPatience(), name)
	}
}

func TestTimerMayHelp(t *testing.T) {
	require.False(t, TimerMayHelp(0, math.MaxInt64, false))
	require.True(t, TimerMayHelp(0, Overdue-1, false))
	require.False(t, TimerMayHelp(0, Overdue, false))
	require.True(t, TimerMayHelp(Overdue-1, 2*Overdue, true))
	require.False(t, TimerMayHelp(Overdue, Overdue+1, true))
}

func TestDriftSpeedsUpOnlyUnderAStalePoll(t *testing.T) {
	l := newLoop(1)
	next := func(outsideMayAct bool) int64 {
		l.run(1)
		return l.NextDrift(outsideMayAct)
	}
	require.Equal(t, []int64{2_048_000, 4_096_000, 8_192_000}, []int64{next(false), next(false), next(false)})
	for range 10 {
		next(false)
	}
	require.Equal(t, clock.Second, next(false))
	l.ResetDrift()
	require.EqualValues(t, pollingDrift, next(false))
	require.EqualValues(t, pollingDrift, next(true))

	l.Locked = true
	require.EqualValues(t, 102_400, next(false))
	require.False(t, l.Waiting())
	l.Locked, l.Yielded = true, true
	require.EqualValues(t, pollingDrift, next(false))
	require.True(t, l.Waiting())
	l.Progressed = true
	require.EqualValues(t, workingDrift, next(false))

	l = newLoop(endless)
	require.Equal(t, []int64{pollingDrift, pollingDrift}, []int64{next(false), next(false)})
}
