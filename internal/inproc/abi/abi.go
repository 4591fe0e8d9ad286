// Package abi is the boundary between the hooks in the Go runtime and the engine.
//
// The hooked runtime imports it, so it holds types, constants and variables only, and imports
// nothing but unsafe.
package abi

import "unsafe"

// Op is what a goroutine does next, once it is resumed.
type Op uint8

// The operations. Recordings hash their names, not these numbers.
const (
	OpStart   Op = iota // a goroutine's first step
	OpResume            // carrying on after being woken
	OpSpawned           // carrying on after a go statement
	OpSend
	OpRecv
	OpClose
	OpLen
	OpSelect
	OpLock
	OpTryLock
	OpUnlock
	OpWriteLock
	OpTryWriteLock
	OpWriteUnlock
	OpReadLock
	OpTryReadLock
	OpReadUnlock
	OpOnce
	OpOnceDone
	OpGroupAdd
	OpGroupDone
	OpGroupWait
	OpCondWait
	OpCondSignal
	OpMapLoad
	OpMapStore
	OpLoad
	OpStore
	OpAdd
	OpCompareAndSwap
	OpSemaphore
	OpTimer
	OpSleep
	OpYield
	OpNet
	OpRead  // plain memory, under -mem
	OpWrite // plain memory, under -mem
	OpCheck // a call into package checkers
	OpPool
	OpGetenv
	OpSetenv
	OpClock
	OpSetTimer
	OpLog
	OpCleanup // adding a test's cleanup, or taking the next
	OpSyscall
	OpCollect // runtime.GC
	OpWeak    // following a weak pointer
	OpSignal  // sending a signal to the process itself, or passing it on
	OpCount
)

// Rules numbers the revisions of what is a scheduling point, a choice or a passage of time. A run
// repeats only under the revision that it was made with, so each stays as it was released.
type Rules uint8

// The revisions.
const (
	Rules1 Rules = 1 + iota
	Rules2
	Rules3
	NewestRules = Rules3
)

// State says who may run a controlled goroutine.
type State uint8

const (
	// Held goroutines are suspended until the engine resumes them.
	Held State = iota
	// Running is the state of the one goroutine whose turn it is.
	Running
	// Blocked goroutines wait inside the runtime; waking one makes it Held.
	Blocked
	// Away goroutines wait for the operating system and run freely until their next hook.
	Away
	// Ended goroutines have returned.
	Ended
)

// Choice is a kind of decision other than which goroutine runs.
type Choice uint8

// The kinds of choice.
const (
	ChooseSelect Choice = iota
	ChooseMapOrder
	ChooseMapSample // the order of a map with too many orders to list
	ChooseTimer
	ChooseValue      // sched.Choose
	ChooseNewKey     // whether, or when, a walk of a map visits a key that was added meanwhile
	ChoosePooled     // another item than the usual one, or none
	ChooseOwnItem    // the same, where only a stall could keep a goroutine from the item that it put
	ChooseDelay      // how much time passes before a reading of the clock
	ChooseLag        // whether a timer that is due fires later
	ChooseListing    // the order of a folder's entries
	ChooseCollection // whether a garbage collection follows a step
	ChooseLateSignal // whether a signal arrives after the step that sends it
	ChooseCut        // how many of the bytes that have arrived a TCP read returns, under -split
	ChooseFault      // whether a fault strikes, or what comes of one
	ChoiceCount
)

// Unknown is a kind of event whose alternatives the engine does not try, or not all of them.
type Unknown uint8

// The kinds of unknown.
const (
	CountsGoroutines Unknown = iota
	SetsProcs
	TiesInBubble
	ManyPooled
	ManyNewKeys
	WalksRawMap // in the order of its memory, which differs between processes
	ManyCuts
	SharesPort
	CountsMemory
	CountsAllocations
)

// Stack depths, in physical frames.
const (
	SiteDepth = 8
	FullDepth = 48
)

// Crowd is about as many goroutines as fit in a processor's nearer caches.
const Crowd = 1000

// G is the part of a controlled goroutine that the hooks and the engine share.
type G struct {
	State State
	Op    Op
	// Idle is set by a hook when the operation just resumed changes nothing.
	Idle bool
	// Waits says of a send or a receive that it would have blocked when its point was reached.
	Waits bool
	// Checking marks the driver while it evaluates an invariant.
	Checking bool
	// Hidden keeps the goroutine out of stack dumps.
	Hidden bool
	// Loops says that it is Away because it ran on and on without a scheduling point.
	Loops bool
	// Quiet counts enclosing operations, inside which there is no scheduling point.
	Quiet int32
	// Off counts enclosing calls into the runtime or the engine, inside which no hook acts.
	Off    int32
	Object uintptr
	// Sync is the sync value behind Object, for operations of package sync.
	Sync unsafe.Pointer
	// Handle is the runtime's goroutine, and Frame is about where on its stack it will go on.
	Handle unsafe.Pointer
	Frame  uintptr
	// Link chains the goroutines in Shared.Woken and in the inbox.
	Link *G
	// Case, once cleared, is set by the next select: to n for its nth send, -n for its nth receive, or DefaultCase.
	Case int
	// Amount is the length of a sleep, or the size of a memory access.
	Amount int64
	// Channels are the channels of a select.
	Channels []uintptr
	// Random is the state of the goroutine's own random stream.
	Random uint64
	Call   Call
	// Life is nil unless it runs on a simulated host.
	Life *Life
}

// DefaultCase is the Case of a select in which nothing was ready. A select has fewer cases.
const DefaultCase = 1 << 16

// Mutex mirrors the layout of sync.Mutex, which the hooked package sync verifies.
type Mutex struct {
	State int32
	_     uint32
}

// RWMutex mirrors the layout of sync.RWMutex.
type RWMutex struct {
	Writer  Mutex
	_, _    uint32
	Readers int32 // negative while a writer holds the lock or waits for it
	_       int32
}

// Once mirrors the layout of sync.Once.
type Once struct {
	Done  uint32
	Mutex Mutex
}

// WouldBlock is the panic value that abandons an invariant which cannot finish now.
type WouldBlock struct{}

// Uncontrollable tells Engine.Fatal why a test cannot run under control.
type Uncontrollable string

// Shared is what the hooks write and the engine reads between steps. Only the goroutine whose
// turn it is touches it.
var Shared struct {
	// Rules is 0 in a process that is not controlled.
	Rules Rules
	// Now is the virtual clock, in nanoseconds since the process began.
	Now int64
	// Epoch is the wall-clock time, in Unix nanoseconds, at which Now was zero.
	Epoch int64
	// ClockReads counts readings by the program during this run.
	ClockReads int64
	// Syscalls counts system calls and calls into C during this run.
	Syscalls int64
	// Run numbers the runs of this process.
	Run uint64
	// StackDepth is how many frames a scheduling point captures.
	StackDepth int32
	// UsedRandom is set once the program has drawn a random number.
	UsedRandom bool
	// Born is set while goroutines wait for Runtime.TakeBorn.
	Born bool
	// Woken lists the goroutines woken since the engine last looked, latest first.
	Woken *G
	// Outside names something beyond the process that may act at any real time.
	Outside string
	// Live is the number of goroutines that runtime.NumGoroutine reports.
	Live int
	// Steps points to the count of the run's steps.
	Steps *int
	// LongestStep is the real time after which a step counts as one that never ends, or 0.
	LongestStep int64
	// ListedKeys counts the keys that this run has listed in order to walk huge maps.
	ListedKeys int
	// TempDir is the process's own temporary folder, and TempNames counts the names that this run has drawn.
	TempDir   string
	TempNames int
	// UnseenCloses counts the descriptors that were closed without the engine's knowledge.
	UnseenCloses uint64
	// WatchesSyscalls asks for Syscall to be filled in.
	WatchesSyscalls bool
}

// Stack holds return addresses, the innermost first.
type Stack struct {
	// Depth is how many of PCs are filled, and Hash their hash.
	Depth int
	Hash  uint64
	PCs   [FullDepth]uintptr
}

// Captured is the stack that was unwound last. The engine reads it before the turn passes.
var Captured Stack

// Syscall is the first call into C, or system call that is no Call, since the engine last set its Depth to 0.
var Syscall Stack

// Engine is what the hooks call.
var Engine struct {
	// Boot runs before the program's own initialisation. It may put main under control.
	Boot func()
	// Point returns the goroutine to run next: g itself, another one, or nil for the driver.
	Point func(g *G) *G
	// Left may name the goroutine to run after g has blocked or ended, which spares a switch to the
	// driver. It runs on the system stack.
	Left func(g *G) *G
	// Choose picks one of n alternatives.
	Choose func(g *G, kind Choice, n int) int
	// ArmTimer starts a runtime timer, replacing the engine's record old, and returns the new one.
	ArmTimer func(g *G, timer, old unsafe.Pointer, when, period int64) unsafe.Pointer
	// StopTimer reports whether the timer was still to fire.
	StopTimer func(record unsafe.Pointer) bool
	// Fatal records what would have ended the process, and reports whether the run ends instead.
	Fatal func(g *G, exit bool, value any) bool
	// NoteKey records that a map key with this hash was just stored.
	NoteKey func(hash uintptr)
	// Order returns the order in which to visit keys with these hashes. If byAge is set the hashes
	// may depend on addresses, and only when NoteKey saw them counts.
	Order func(g *G, hashes []uintptr, byAge bool) []int
	// Collecting precedes an explicit garbage collection.
	Collecting func()
	// Meets notes that g has done something of that kind, at Captured.
	Meets func(g *G, kind Unknown)
	// Delay may let time pass in g's step, which has just begun with a reading of the clock or a new timer.
	Delay func(g *G)
	// Works lets the time pass that the running goroutine has spent on an in-memory socket.
	Works func(took int64)
	// UsesEnv notes that a variable is read or set. If that began no step, a library does it for itself.
	UsesEnv func(op Op, name string, stepped bool)
}

// Runtime is what the engine calls. Its fields are nil in a binary without the hooks.
var Runtime struct {
	// StartDriver runs drive on a new goroutine that takes the turn when main, the caller, gives it up.
	StartDriver func(driver, main *G, drive func())
	// Current returns the calling goroutine, having waited for its turn, or nil if it is not controlled.
	Current func() *G
	// Point is a scheduling point for the calling goroutine.
	Point func(op Op, object uintptr)
	// Capture unwinds the calling goroutine into Captured.
	Capture func()
	// Hide makes the race detector and the hooks ignore the calling goroutine until Show.
	Hide, Show func()
	// Suspend passes the turn to the driver until the engine resumes the caller.
	Suspend func()
	// Resume passes the driver's turn to g, and returns the goroutine that passed it back.
	Resume func(g *G) *G
	// Returned is the goroutine that last passed the turn to the driver.
	Returned func() *G
	// Spawn starts a goroutine from the driver, for TakeBorn.
	Spawn func(f func())
	// TakeBorn binds g to the oldest goroutine not yet known to the engine.
	TakeBorn func(g *G)
	// Fetch asks for some memory ahead of its use, and Expect for the runtime's share of g, which runs soon.
	Fetch  func(start unsafe.Pointer, size uintptr)
	Expect func(g *G)
	// Discard ends a goroutine that is Held or Blocked, with no deferred call. If it cannot, that one is never woken again.
	Discard func(g *G) (gone bool)
	// Blind makes the race detector ignore the calling goroutine, controlled or not, until Unblind.
	Blind, Unblind func()
	// SwapBubble moves the calling goroutine to a testing/synctest bubble, or to none, and returns the one it was in.
	SwapBubble func(bubble unsafe.Pointer) unsafe.Pointer
	// GiveUp ends the run as one that cannot be controlled. It returns only if the caller is in none.
	GiveUp func(reason string)
	// InboxFull reports whether TakeInbox would return anything.
	InboxFull func() bool
	// TakeInbox returns the goroutines that came back or were woken from outside, latest first.
	TakeInbox func() *G
	// AwaitInbox waits up to ns real nanoseconds for the inbox to fill.
	AwaitInbox func(ns int64)
	// RealTime is the monotonic clock of the machine.
	RealTime func() int64
	// FireTimer runs a timer that is late by delay, unless record is no longer its record.
	FireTimer func(timer, record unsafe.Pointer, delay int64) bool
	// TimerChannel returns a timer's channel, or 0, and the first goroutine blocked on it.
	TimerChannel func(timer unsafe.Pointer) (channel uintptr, waiter *G)
	// Publish orders what g did so far before every later run, for the race detector.
	Publish func(g *G)
	// Number is the runtime's number for g, as a debugger shows it.
	Number func(g *G) uint64
	// Races counts the race detector's reports.
	Races func() int
	// StackSum hashes the frames of a held goroutine.
	StackSum func(g *G) uint64
	// BlockedStack unwinds a goroutine into Captured, unless it is running.
	BlockedStack func(g *G) bool
	// EmptyPools returns each sync.Pool that the run has used to its zero state.
	EmptyPools func()
	// AgePools does to them what a collection does.
	AgePools func()
	// Object returns the allocation that contains an address, or a size of 0.
	Object func(address uintptr) (base, size uintptr, hasPointers bool)
	// Data is the address of the symbol runtime.data.
	Data func() uintptr
	// Threads counts those that the runtime has started, if C code could call into Go. Otherwise it is 0.
	Threads func() int
	// CallsIntoC counts them, for the whole process.
	CallsIntoC func() int64
	// Fork copies the process, which has this many threads, and waits for the copy to end. Unless that has set
	// done, in memory that they share, the original ends in the same way. Only Linux has it.
	Fork func(threads int, done *uintptr) Forked
}

// API is what package sched reaches through the hooked package testing. It is an alias so that
// this package and its copy in the Go distribution name the same type.
type API = struct {
	// InRun reports whether the caller belongs to a run.
	InRun         func() bool
	Yield         func()
	Choose        func(n int) int
	Name, Observe func(string)
	Invariant     func(name string, check func() error)
	// Touch is a scheduling point at which the caller changes object.
	Touch func(object unsafe.Pointer)
	// Unobserved calls f with no scheduling point and unseen by the race detector.
	Unobserved func(f func())
	// Self names the calling goroutine.
	Self func() string
	// Step counts the steps of the run so far.
	Step func() int
}
