// Package model describes runs: the schedules that decide them, and the records and traces that they leave.
package model

import (
	"path"
	"strconv"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/abi"
)

// Origin says whose code a frame is.
type Origin uint8

// The origins, from the least to the most interesting.
const (
	Tool Origin = iota // racerepro itself, assertion libraries, and the runtime
	Standard
	Dependency
	User
)

// Frame is one function call on a stack.
type Frame struct {
	// Func is the function's name without its package, such as "(*Pool).Close" or "run.func1".
	Func   string
	File   string
	Line   int
	Origin Origin
	// Plumbing says that its package only carries out what its callers ask, so that its lines explain nothing.
	Plumbing bool
}

// Remark is a reason, and the place that it refers to.
type Remark struct {
	Text string
	At   Frame
}

// String returns the reason with its place.
func (r Remark) String() string {
	switch {
	case r.At.File == "" || r.At.Plumbing:
		return r.Text
	case r.At.Line <= 1: // the compiler gives an empty loop no line
		return r.Text + " (in " + r.At.Func + ", " + path.Base(r.At.File) + ")"
	}
	return r.Text + " (" + r.At.Location() + ")"
}

// Location names the frame's line, as in "store.go:41".
func (f Frame) Location() string { return path.Base(f.File) + ":" + strconv.Itoa(f.Line) }

// Stack lists frames from the innermost outwards.
type Stack []Frame

// Site returns the innermost frame of the most interesting origin.
func (s Stack) Site() Frame {
	var best Frame
	for _, f := range s {
		if f.Origin > best.Origin {
			best = f
		}
	}
	return best
}

// Line returns the frame to show for an operation: the innermost that is the user's or a dependency's.
// Failing that it is the innermost of the standard library that is no plumbing, or else none.
func (s Stack) Line() Frame {
	var best Frame
	for _, f := range s {
		switch {
		case f.Plumbing:
		case f.Origin >= Dependency:
			return f
		case f.Origin > best.Origin:
			best = f
		}
	}
	return best
}

// Entry returns the outermost frame of the most interesting origin.
func (s Stack) Entry() Frame {
	var best Frame
	for _, f := range s {
		if f.Origin >= best.Origin && f.Origin > Tool && (f.Origin > Standard || !f.runsTests()) {
			best = f
		}
	}
	return best
}

// runsTests reports whether a frame of the standard library only starts or ends goroutines.
func (f Frame) runsTests() bool {
	return f.Func == "tRunner" || f.Func == "(*T).Run.func"
}

// Trace is everything that happened in one run. Its parts refer to steps by their index in Steps, and to
// none by -1. Of a run too long to keep whole it has only some steps, so an index is no step's number.
type Trace struct {
	Goroutines []Goroutine
	Stacks     []Stack // Stacks[0] is empty
	Steps      []Step
	Holds      []Hold
	Logs       []Log
	Timers     []Timer
	Faults     []Fault
	Messages   []Message
	// Diagnosis is filled in after the run, by whoever has shrunk it.
	Diagnosis Diagnosis
}

// Number returns the number in the run, from 1, of the step with an index.
func (t *Trace) Number(index int) int { return index + 1 + t.Steps[index].Omitted }

// Count returns how many of Steps are among the run's first n.
func (t *Trace) Count(n int) int {
	low, high := 0, len(t.Steps)
	for low < high { // package testing does not import package sort, so neither may this
		middle := (low + high) / 2
		if t.Number(middle) <= n {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// Index returns the index of the step with a number, or -1 if the trace does not have it.
func (t *Trace) Index(number int) int {
	last := t.Count(number) - 1
	if last < 0 || t.Number(last) != number {
		return -1
	}
	return last
}

// Diagnosis is what other runs have shown about a failing one.
type Diagnosis struct {
	// First and Second are the numbers of the two steps whose order decides the outcome, or 0. If only
	// Second is 0, the run ended before it: it is what the goroutine with the index Held was to do next.
	First, Second, Held int
	// Confirmed says that a run with the two in the other order has passed.
	Confirmed bool
	// CutShort says that shrinking ran out of budget.
	CutShort bool
}

// Goroutine describes one goroutine of a trace. Steps refer to it by index.
type Goroutine struct {
	// Path lists which child of its parent each ancestor was, as in "test.2.1". It is the same in every run.
	Path string
	// Name is what sched.Name set; a report fills in the rest.
	Name string
	// Host is the simulated host that it runs on, or "".
	Host string
	// Spawn is the stack of its go statement.
	Spawn int
	// Next is the operation that it had reached, and not begun, when the run ended. Its Stack is 0 if there is none.
	Next Operation
}

// Operation is a step that was not taken.
type Operation struct {
	Op            abi.Op
	Object, Stack int
}

// Timer is one setting of a timer that has fired.
type Timer struct {
	// Set is the step that set it, and Stack where.
	Set, Stack int
	// Length is what it was set for. Period is 0 unless it is a ticker.
	Length, Period int64
}

// String describes it, as in "a timer of 10ms".
func (t Timer) String() string {
	if t.Period > 0 {
		return "a ticker of " + time.Duration(t.Period).String()
	}
	// One that is set for a deadline is a few readings of the clock short of the length that the user wrote.
	return "a timer of " + ThreeDigits(time.Duration(max(t.Length, 0))).String()
}

// ThreeDigits rounds a duration to three significant digits.
func ThreeDigits(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}

// Step is one operation and the code that follows it, up to the goroutine's next operation.
type Step struct {
	Goroutine int
	Op        abi.Op
	// Object numbers the lock, channel or address operated on, from 1.
	Object int
	// Channels numbers all the channels of a select.
	Channels []int
	Stack    int
	// Omitted counts the earlier steps of the run that the trace leaves out.
	Omitted int
	// Time is the virtual time since the run began, in nanoseconds.
	Time int64
	// Stall is the virtual time that passed just before this step although a goroutine could run.
	Stall int64
	// Cause is the step that started or woke the goroutine, or -1.
	Cause int
	// Timer numbers the one of Trace.Timers that did so instead, from 1.
	Timer int
	// Preempts says that the previous step's goroutine could have gone on.
	Preempts bool
	// Blocks and Ends say how the step left its goroutine.
	Blocks, Ends bool
	// Case is the case that a select took, at once or on waking: n for its nth send, -n for its nth receive, or DefaultCase.
	Case int
	// Note describes the choices made in the step that differ from the default.
	Note string
}

// DefaultCase is the Case of a select in which nothing was ready.
const DefaultCase = abi.DefaultCase

// Hold is a span of steps during which a goroutine held a lock.
type Hold struct {
	Goroutine, Object int
	// To is -1 if the lock was never released.
	From, To int
	Shared   bool
}

// Log is one message given to testing.T.
type Log struct {
	Step, Goroutine int
	Text            string
}

var opNames = [abi.OpCount]string{
	abi.OpStart: "start", abi.OpResume: "resume", abi.OpSpawned: "go",
	abi.OpSend: "send", abi.OpRecv: "receive", abi.OpClose: "close", abi.OpLen: "len", abi.OpSelect: "select",
	abi.OpLock: "Lock", abi.OpTryLock: "TryLock", abi.OpUnlock: "Unlock",
	abi.OpWriteLock: "RWMutex.Lock", abi.OpTryWriteLock: "RWMutex.TryLock", abi.OpWriteUnlock: "RWMutex.Unlock",
	abi.OpReadLock: "RLock", abi.OpTryReadLock: "TryRLock", abi.OpReadUnlock: "RUnlock",
	abi.OpOnce: "Once.Do", abi.OpOnceDone: "Once.done",
	abi.OpGroupAdd: "WaitGroup.Add", abi.OpGroupDone: "WaitGroup.Done", abi.OpGroupWait: "WaitGroup.Wait",
	abi.OpCondWait: "Cond.Wait", abi.OpCondSignal: "Cond.Signal",
	abi.OpMapLoad: "Map.Load", abi.OpMapStore: "Map.Store",
	abi.OpLoad: "atomic.Load", abi.OpStore: "atomic.Store", abi.OpAdd: "atomic.Add", abi.OpCompareAndSwap: "atomic.CompareAndSwap",
	abi.OpSemaphore: "semaphore", abi.OpTimer: "timer", abi.OpSleep: "Sleep", abi.OpYield: "yield",
	abi.OpNet: "network", abi.OpRead: "read", abi.OpWrite: "write", abi.OpCheck: "check",
	abi.OpPool: "Pool", abi.OpGetenv: "Getenv", abi.OpSetenv: "Setenv", abi.OpClock: "clock", abi.OpSetTimer: "set timer",
	abi.OpLog: "Log", abi.OpCleanup: "Cleanup", abi.OpSyscall: "system call",
	abi.OpCollect: "runtime.GC", abi.OpWeak: "weak.Value", abi.OpSignal: "signal",
}

// OpName names an operation. Recordings contain these names, so they never change.
func OpName(op abi.Op) string { return opNames[op] }
