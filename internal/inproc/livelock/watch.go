// Package livelock tells a long run from one that will never end. It only decides: the engine brings
// it the evidence, and acts on the answers.
//
// A run makes progress when a step changes shared state or a goroutine ends. Plain memory is out of
// sight, so the goroutines' stacks stand in for it. Every Interval steps there is a checkpoint, and
// two counts go up unless something has happened:
//
//   - idle counts the steps since the last progress;
//   - stale counts those since the last progress, or the last stack in a state not seen before.
//
// So stale never exceeds idle. A run is a livelock once stale reaches its patience, or idle reaches
// busyFactor times that, provided that no timer could still end the wait.
//
// With a patience of 100,000, `for !done.Load() {}` is a livelock after 100,000 steps. The loop
// `for n := 0; !done.Load(); n++ {}` has a new stack each time, and gets 2,000,000.
package livelock

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/clock"
)

// Interval is the number of steps from one checkpoint to the next. Drift is added at checkpoints, so
// recordings depend on it.
const Interval = 1024

const (
	// Overdue is how long go test lets a package run. A wait that lasts longer would have failed there.
	Overdue = 600 * clock.Second
	// firstPatience applies while nothing is known about how long a healthy run may change nothing.
	// It is generous, and still takes only about a second.
	firstPatience = 3_000_000
	// busyFactor extends the patience for goroutines whose own variables keep changing, which may be
	// a long computation. It is finite because they may as well be counting their attempts.
	busyFactor = 20
)

// Mark is a point in a run.
type Mark struct {
	Steps       int
	Fingerprint uint64
}

// Watch follows one run. Its zero value needs Begin.
type Watch struct {
	// The engine sets these as steps happen, and each checkpoint clears them.
	Progressed, Locked, Yielded bool

	patience    int
	idle, stale int
	longestIdle int
	// idleSince is the first checkpoint that found no progress, and stretch numbers such idle stretches.
	idleSince Mark
	stretch   int
	suspect   bool
	// polling says that the last interval looked like waiting, not like work on what a lock guards.
	polling bool
	// drift is the time that the last checkpoint let pass.
	drift int64
	// readings is the count that Excuse was last given.
	readings int64
}

// Begin starts a run. A patience of 0 means that none has been learned yet.
func (w *Watch) Begin(patience int) {
	*w = Watch{patience: patience}
	if patience == 0 {
		w.patience = firstPatience
	}
}

// Checkpoint accounts for the interval that ends at the mark. If it needs to know, it calls
// anyStackIsNew, which is to pass the stack of each goroutine that has run to StackIsNew.
func (w *Watch) Checkpoint(at Mark, goroutines int, anyStackIsNew func() bool) {
	if w.Progressed {
		w.idle = 0
		w.stale = 0
		w.stretch++
	} else {
		if w.idle == 0 {
			w.idleSince = at
		}
		w.idle += Interval
		w.stale += Interval
		w.longestIdle = max(w.longestIdle, w.idle)
		if w.tooSoonForStacks(goroutines) || anyStackIsNew() {
			w.stale = 0
		}
	}
	w.suspect = w.idle >= w.patience/2
	w.polling = w.Yielded || !w.Locked
	w.Progressed, w.Locked, w.Yielded = false, false, false
}

// tooSoonForStacks gives a crowd the benefit of the doubt at first: reading its stacks would cost more than its steps.
func (w *Watch) tooSoonForStacks(goroutines int) bool {
	const crowd, stepsEach = 256, 32
	return goroutines > crowd && w.idle < stepsEach*max(goroutines, Interval)
}

// Stacks remembers the states that one goroutine's stack has had during an idle stretch.
type Stacks struct {
	stretch int
	sums    []uint64
}

// StackIsNew notes the checksum of a goroutine's stack, and reports whether this stretch has not shown it yet.
func (w *Watch) StackIsNew(seen *Stacks, sum uint64) bool {
	// A checkpoint may stop a loop at any of its operations. A loop with more states than this looks busy.
	const remembered = 32
	if seen.stretch != w.stretch {
		seen.stretch = w.stretch
		seen.sums = seen.sums[:0]
	}
	if slices.Contains(seen.sums, sum) {
		return false
	}
	forgotten := max(len(seen.sums)-remembered, 0)
	seen.sums = append(seen.sums[forgotten:], sum)
	return true
}

// Idle reports whether the last checkpoint found no progress.
func (w *Watch) Idle() bool { return w.idle > 0 }

// IdleSince is the first checkpoint of the idle stretch.
func (w *Watch) IdleSince() Mark { return w.idleSince }

// LongestIdle is the most steps that the run has gone without progress.
func (w *Watch) LongestIdle() int { return w.longestIdle }

// Suspect reports whether the run has been idle for half its patience. That leaves the other half
// for finding out whether only its strategy keeps it so.
func (w *Watch) Suspect() bool { return w.suspect }

// Distrust makes the run suspect until the next checkpoint, whatever it has changed.
func (w *Watch) Distrust() { w.suspect = true }

// Excuse forgives the idle steps of a program that may be waiting for something beyond its
// goroutines: one that has read the clock or made a system call since the last time, or that
// something outside may wake. Readings is the total of both so far.
func (w *Watch) Excuse(readings int64, outsideMayAct bool) {
	if readings == w.readings && !outsideMayAct {
		return
	}
	w.readings = readings
	w.idle = min(w.idle, Interval)
	w.stale = min(w.stale, Interval)
}

// OutOfPatience reports whether the run is a livelock, unless TimerMayHelp.
func (w *Watch) OutOfPatience() bool { return w.stale >= w.patience || w.idle >= busyFactor*w.patience }

// TimerMayHelp reports whether a timer could still end a spin before go test would give up. The times
// count from the start of the run. A timer that no goroutine is blocked on may yet be polled.
func TimerMayHelp(now, nextTimer int64, anyTimerWakes bool) bool {
	return nextTimer < Overdue || anyTimerWakes && now < Overdue
}
