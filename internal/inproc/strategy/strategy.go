// Package strategy makes the choices of a run: who goes next, whether time passes, and which of
// several alternatives an operation takes.
//
// A strategy is one file, which implements Strategy, and one line in the table of table.go.
package strategy

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// Task is a goroutine as a strategy sees it.
type Task struct {
	abi.G
	// Path and After are set in recorded runs.
	Path  string
	After model.Position

	// Gate is the state of the mutex that its next operation needs, if any.
	Gate *int32
	// Site identifies the code of its next operation, by the innermost few calls.
	Site uint32
	// Spawn identifies its go statement likewise. It is 0 for the goroutine of a test or a subtest.
	Spawn uint32
	// Spinning says that it keeps repeating operations that change nothing.
	Spinning bool
	// Gap says that its next operation probably relies on what its last one saw or started. See needsGaps.
	Gap bool
	// Waited is the operation in which it blocked, when Op is OpResume.
	Waited abi.Op
	// unspent says that priority has not yet been used on an operation.
	unspent bool
	// ID counts goroutines in order of birth. Slot is small, and unique among those alive.
	ID, Slot int
	Steps    int

	priority uint64
	position int
}

// CanRun reports whether t's next operation can start.
func (t *Task) CanRun() bool { return t.Gate == nil || *t.Gate&1 == 0 }

// AboutToWait reports whether t's next operation was a send or a receive that could not go ahead.
func (t *Task) AboutToWait() bool { return t.Waits && (t.Op == abi.OpSend || t.Op == abi.OpRecv) }

// Moment is the state of a run between two steps.
type Moment struct {
	// Current took the last step and is ready for another, or is nil.
	Current *Task
	// Fresh is true the first time that a strategy is asked at this moment.
	Fresh bool
	// CanStall says that a timer is near enough to fire before the next step.
	CanStall bool
	// Lazy lets a goroutine that is about to wait go on, without the strategy being asked. A strategy may set it.
	Lazy bool
	// Slot belongs to whoever took the last step, and Streak counts its steps in a row.
	Slot, Streak int
	// Place identifies the last step, and Steps is its number, in recorded runs.
	Place model.Place
	Steps int
}

// turnLength is the longest that the default policy lets one goroutine run.
const turnLength = 4096

// Continues reports whether the default policy stays with the current goroutine.
func (m *Moment) Continues() bool {
	t := m.Current
	return t != nil && t.CanRun() && t.Op != abi.OpYield && !t.Spinning && m.Streak%turnLength != 0
}

// Strategy makes a run's choices.
type Strategy interface {
	// Reset begins a run of s. Nothing of an earlier run may show after it, but its memory can be reused.
	Reset(s *model.Schedule)
	// Ready and Unready add a task to those that Next picks from, and take it away.
	Ready(t *Task)
	Unready(t *Task)
	// Next picks a ready task, or nil to let time pass. It may return nil only if m.CanStall, or if
	// no task can run. If it picks one that cannot run, that one is made unready and it is asked again.
	Next(m *Moment) *Task
	// Choose picks one of the alternatives, counted from the usual one.
	Choose(q Question) int
}

// Forecaster is a strategy that can guess whom it will pick after the task that it has just picked.
type Forecaster interface {
	// Upcoming has no side effect. It may return two nils.
	Upcoming() (next, after *Task)
}

// Question is a choice among N alternatives.
type Question struct {
	// At is set in recorded runs.
	At model.Place
	N  int
	// Rare says that a real run seldom takes any but the usual one.
	Rare bool
	// Odds, if set, is the n for which one choice in n should take the second.
	Odds int
}
