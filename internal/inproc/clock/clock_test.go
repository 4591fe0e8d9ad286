package clock

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/racerepro/racerepro/internal/inproc/abi"
)

// bench is a clock whose timers carry numbers, with the numbers that have fired.
type bench struct {
	Clock[int]
	now   int64
	fired []int
}

func newBench(stallBudget int64) *bench { return newBenchUnder(abi.NewestRules, stallBudget) }

func newBenchUnder(rules abi.Rules, stallBudget int64) *bench {
	b := &bench{now: Second}
	b.Begin(b.now, stallBudget, rules)
	return b
}

func (b *bench) after(d int64, number int) *Timer[int] {
	t := &Timer[int]{When: b.now + d, Event: number}
	b.Add(t, b.now)
	return t
}

func (b *bench) fire(due []*Timer[int]) {
	for _, t := range due {
		b.fired = append(b.fired, t.Event)
	}
}

func anyTimer(*Timer[int]) bool { return true }

func TestHeapAgreesWithASortedSlice(t *testing.T) {
	scripts := rapid.SliceOfN(rapid.IntRange(0, 999), 100, 300)
	for seed := range 100 {
		b := newBench(0)
		var all, sorted []*Timer[int]
		var fired []int
		for _, n := range scripts.Example(seed) {
			action, amount := n%8, n/8
			switch {
			case action < 5 || len(all) == 0:
				timer := b.after(int64(amount), len(all))
				all = append(all, timer)
				sorted = append(sorted, timer)
				slices.SortStableFunc(sorted, func(a, b *Timer[int]) int { return cmp.Compare(a.When, b.When) })
			case action < 7:
				timer := all[amount%len(all)]
				require.Equal(t, slices.Contains(sorted, timer), b.Remove(timer))
				sorted = slices.DeleteFunc(sorted, func(other *Timer[int]) bool { return other == timer })
			default:
				b.now += int64(amount % 16)
				b.FireDue(&b.now, b.fire)
				for len(sorted) > 0 && sorted[0].When <= b.now {
					fired = append(fired, sorted[0].Event)
					sorted = sorted[1:]
				}
				require.Equal(t, fired, b.fired)
			}
			requireHolds(t, b, sorted)
		}
	}
}

func requireHolds(t *testing.T, b *bench, sorted []*Timer[int]) {
	require.Equal(t, len(sorted), b.Len())
	next := int64(math.MaxInt64)
	if len(sorted) > 0 {
		next = sorted[0].When
	}
	require.Equal(t, next, b.Next())
	match := func(timer *Timer[int]) bool { return timer.Event%3 == 0 }
	var first *Timer[int]
	if i := slices.IndexFunc(sorted, match); i >= 0 {
		first = sorted[i]
	}
	require.Same(t, first, b.Earliest(match))
}

func TestStallsArePaidFromTheBudget(t *testing.T) {
	b := newBench(100 * Millisecond)
	require.False(t, b.CanStall(b.now), "there is no timer")
	b.after(60*Millisecond, 1)
	second := b.after(120*Millisecond, 2)
	require.True(t, b.CanStall(b.now))
	b.Stall(&b.now, b.fire)
	require.Equal(t, []int{1}, b.fired)
	require.True(t, b.Stalled())
	require.Zero(t, b.Jumps())
	require.False(t, b.CanStall(b.now))
	require.False(t, b.CanStall(second.When-40*Millisecond+lateness-1))
	require.True(t, b.CanStall(second.When-40*Millisecond+lateness))
	b.ForbidStalls()
	require.False(t, b.CanStall(second.When))
}

func TestNoStallIsFree(t *testing.T) {
	b := newBench(1)
	b.after(0, 1)
	b.Stall(&b.now, b.fire)
	b.after(0, 2)
	require.False(t, b.CanStall(b.now))
}

func TestJumpFiresWhatIsWithinSlackAndIsLate(t *testing.T) {
	b := newBench(0)
	b.after(Second+slack+1, 4)
	near := b.after(Second+slack, 3)
	target := b.after(Second, 2)
	b.after(Millisecond, 1)
	b.Jump(&b.now, target, b.fire)
	require.Equal(t, []int{1, 2, 3}, b.fired)
	require.Equal(t, near.When+lateness, b.now)
	require.Equal(t, 1, b.Jumps())
	require.False(t, b.Stalled())
}

func TestDriftStopsAtATimer(t *testing.T) {
	for _, c := range []struct {
		rules            abi.Rules
		working, stalled bool
	}{{abi.Rules1, false, false}, {abi.Rules1, true, true}, {abi.Rules2, true, false}} {
		b, working := newBenchUnder(c.rules, 0), c.working
		timer := b.after(15, 1)
		require.False(t, b.Drift(&b.now, 10, working))
		require.False(t, b.Stalled())
		require.True(t, b.Drift(&b.now, 10, working))
		require.Equal(t, timer.When, b.now)
		require.Equal(t, c.stalled, b.Stalled())
		require.Equal(t, 1, b.Jumps())

		b.now += 5
		require.True(t, b.Drift(&b.now, 10, working))
		require.Equal(t, timer.When+5, b.now, "time never goes back")
	}
}

func TestRepeatDropsMissedTicks(t *testing.T) {
	b := newBench(0)
	ticker := &Timer[int]{When: b.now - 25, Period: 10}
	b.Repeat(ticker, b.now)
	require.Equal(t, b.now+5, b.Next())
	require.Equal(t, int64(5), ticker.Length())

	ticker = &Timer[int]{When: b.now, Period: math.MaxInt64}
	b.Repeat(ticker, b.now)
	require.Equal(t, int64(math.MaxInt64), ticker.When)
}

func TestNobodyWaitsForNever(t *testing.T) {
	b := newBench(0)
	b.after(Never+1, 1)
	require.Nil(t, b.Earliest(anyTimer))
	require.Same(t, b.after(Never, 2), b.Earliest(anyTimer))
}

func TestOnlyChosenTimersOutliveARun(t *testing.T) {
	b := newBench(Second)
	b.after(0, 0)
	b.Stall(&b.now, b.fire)
	b.Jump(&b.now, b.after(1, 0), b.fire)
	dropped, kept := b.after(1, 1), b.after(2, 2)
	b.End(func(timer *Timer[int]) bool { return timer == kept })
	b.Begin(b.now, 0, abi.NewestRules)
	require.False(t, b.Remove(dropped))
	require.Equal(t, kept.When, b.Next())
	require.Equal(t, b.now, b.Start())
	require.False(t, b.Stalled())
	require.Zero(t, b.Jumps())
}

func TestBreakTie(t *testing.T) {
	isRival := func(timer *Timer[int]) bool { return timer.Event != 1 }
	for pick, want := range []struct {
		order   []int
		stalled bool
	}{
		{[]int{0, 1, 2, 3}, false},
		{[]int{2, 1, 0, 3}, false}, // due at the very same time
		{[]int{3, 1, 2, 0}, true},
	} {
		b := newBench(1)
		due := []*Timer[int]{{When: 5}, {When: 5, Event: 1}, {When: 5, Event: 2}, {When: 6, Event: 3}}
		b.BreakTie(due[:2], isRival, func(int) int { panic("a timer with no rival is no choice") })
		b.BreakTie(due, isRival, func(n int) int {
			require.Equal(t, 3, n)
			return pick
		})
		b.fire(due)
		require.Equal(t, want.order, b.fired)
		require.Equal(t, want.stalled, b.Stalled())
	}
}

func TestOnlyAStallReordersOneGoroutinesTimers(t *testing.T) {
	b := newBench(0)
	due := []*Timer[int]{{When: 5}, {When: 6, Event: 1}, {When: 7, Owner: 1, Event: 2}}
	b.BreakTie(due, anyTimer, func(n int) int {
		require.Equal(t, 2, n)
		return 1
	})
	require.Equal(t, 2, due[0].Event)
	require.False(t, b.Stalled())
}

func TestAFastTickerCannotStretchTheBudget(t *testing.T) {
	b := newBench(Millisecond)
	start, ticker := b.now, b.after(1000, 0)
	ticker.Period = 1000
	for b.CanStall(b.now) {
		b.Stall(&b.now, func([]*Timer[int]) { b.Repeat(ticker, b.now) })
	}
	require.InDelta(t, Millisecond, b.now-start, slack+lateness)
}

func TestALaggingTimerFiresAtNoCost(t *testing.T) {
	b := newBench(0)
	timer, due := b.after(0, 1), b.now
	b.FireDue(&b.now, func([]*Timer[int]) { b.Lag(timer, b.now) })
	require.True(t, timer.Lags())
	require.False(t, b.Due(b.now))
	require.True(t, b.CanStall(b.now))

	b.Stall(&b.now, b.fire)
	require.Equal(t, []int{1}, b.fired)
	require.Equal(t, []int64{due, due}, []int64{b.now, timer.When})
	require.True(t, timer.Lagged())
	require.False(t, timer.Lags() || b.Stalled() || b.CanStall(b.now))

	b.Add(timer, b.now)
	require.False(t, timer.Lagged(), "it may lag once each time that it is set")
}

func TestALaggingTimerCanBeStopped(t *testing.T) {
	b := newBench(0)
	timer := b.after(0, 1)
	b.FireDue(&b.now, func([]*Timer[int]) { b.Lag(timer, b.now) })
	require.True(t, b.Remove(timer))
	require.False(t, b.CanStall(b.now))
}

func TestOnlySeveralGoroutinesTimersOfOneLengthAreTied(t *testing.T) {
	timeout := &Timer[int]{length: Second}
	require.True(t, Tied([]*Timer[int]{timeout, {length: Second - 1000, Owner: 1}}))
	require.False(t, Tied([]*Timer[int]{timeout, {length: Second}}))
	require.False(t, Tied([]*Timer[int]{timeout, {length: Second, Owner: 1}, {length: Second / 2, Owner: 2}}))
}
