// Package model describes runs: the schedules that decide them, and the records and traces that they leave.
package model

import (
	"path"
	"strconv"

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
}

// Remark is a reason, and the place that it refers to.
type Remark struct {
	Text string
	At   Frame
}

// String returns the reason with its place.
func (r Remark) String() string {
	switch {
	case r.At.File == "":
		return r.Text
	case r.At.Line <= 1: // the compiler gives an empty loop no line
		return r.Text + " (in " + r.At.Func + ", " + path.Base(r.At.File) + ")"
	}
	return r.Text + " (" + path.Base(r.At.File) + ":" + strconv.Itoa(r.At.Line) + ")"
}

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

// Entry returns the outermost frame of the most interesting origin.
func (s Stack) Entry() Frame {
	var best Frame
	for _, f := range s {
		if f.Origin >= best.Origin && f.Origin > Tool && (f.Origin > Standard || !f.plumbing()) {
			best = f
		}
	}
	return best
}

// plumbing reports whether a frame of the standard library only starts or ends goroutines.
func (f Frame) plumbing() bool {
	return f.Func == "tRunner" || f.Func == "(*T).Run.func"
}

// Trace is everything that happened in one run.
type Trace struct {
	Goroutines []Goroutine
	Stacks     []Stack // Stacks[0] is empty
	Steps      []Step
	Holds      []Hold
	Logs       []Log
	// Omitted counts the steps after the last one in Steps, in a run too long to keep whole.
	Omitted int
}

// Goroutine describes one goroutine of a trace. Steps refer to it by index.
type Goroutine struct {
	// Path lists which child of its parent each ancestor was, as in "test.2.1". It is the same in every run.
	Path string
	// Name is what sched.Name set; a report fills in the rest.
	Name string
	// Spawn is the stack of its go statement.
	Spawn int
}

// Step is one operation and the code that follows it, up to the goroutine's next operation.
type Step struct {
	Goroutine int
	Op        abi.Op
	// Object numbers the lock, channel or address operated on, from 1.
	Object int
	Stack  int
	// Time is the virtual time since the run began, in nanoseconds.
	Time int64
	// Stall is the virtual time that passed just before this step although a goroutine could run.
	Stall int64
	// Cause is the step that started or woke the goroutine, or -1.
	Cause int
	// Preempts says that the previous step's goroutine could have gone on.
	Preempts bool
	// Blocks and Ends say how the step left its goroutine.
	Blocks, Ends bool
	// Case is the case that a select took without waiting: n for its nth send, or -n for its nth receive.
	Case int
	// Note describes the choices made in the step that differ from the default.
	Note string
}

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
