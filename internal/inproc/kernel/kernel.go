// Package kernel makes a program's system calls fit for a controlled run.
//
// The real kernel still carries them out, so permissions, links and mappings need no model. This package
// changes only what would not repeat, or would keep other goroutines from their turn:
//
//   - A call that would wait for another goroutine waits in the engine instead.
//   - Files have virtual times, folders list in a chosen order, and a sync only takes virtual time.
//   - Each run finds the temporary folder as the first did.
//   - In a run with hosts, package disk hears of each change to their files, and a dead host's are closed.
//
// It also says which calls commute, for exhaustive search. Only Linux has an implementation.
package kernel

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/hosts"
)

// Wait is what a call must wait for before it is tried again. The zero value is nothing.
type Wait struct {
	For Event
	FD  int
	// Foreign says that another process, or another machine, may end the wait at any real time.
	Foreign bool
}

// Event is what ends a Wait.
type Event uint8

// The events.
const (
	Readable Event = 1 + iota
	Writable
	Unlocked // some file lock may have been released
)

// Effect is what a call has done, beyond its result.
type Effect struct {
	// Took is its virtual time, in nanoseconds.
	Took int64
	// Progress says that it changed something or moved some bytes, and Unlocks that it may have released a lock.
	Progress, Unlocks bool
	// Again says that the call is not complete, and is to be prepared once more, after Wait.
	Again bool
	Wait  Wait
	// Pauses says that a scheduling point comes before it is.
	Pauses bool
}

// Pending is what the package remembers of one call between its stages.
type Pending struct {
	// creates says that an open finds no file, and waits that a request for a lock was a blocking one.
	creates, waits bool
	// rest is how much of a write is held back, and written how much is through.
	rest, written uintptr
	// after, if set, is told of the result of a call on a host's files.
	after func(*abi.Call)
	// flush, if set, is the second half of a write that also syncs, and flushed says that it has been done.
	flush   func(*abi.Call)
	flushed bool
	// shortened says that a disk error has cut this write short, and refused that it did so to the call before.
	shortened, refused bool
}

// World is what a call needs to know of the run.
type World struct {
	// Now is the wall-clock time, in Unix nanoseconds.
	Now int64
	// Shared says that another process may be at work on the same files.
	Shared bool
	// Host is the one that makes the call, or nil.
	Host   *hosts.Host
	Caller Caller
}

// Caller is the goroutine that makes a call.
type Caller interface {
	// OrderListing returns the order in which to list n entries, or nil if it does not matter.
	OrderListing(n int) []int
}

// Leftovers is what a run has left in its process.
type Leftovers struct {
	// Changes says that it changed the working folder or files which outlive it, and TooMany that the process should be replaced.
	Changes, TooMany bool
}
