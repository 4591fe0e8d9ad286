// Package finding says what went wrong in a run, and how grave that is.
package finding

import (
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// Kind is a way in which a run goes wrong.
type Kind string

// The kinds of finding.
const (
	Assertion Kind = "assertion"
	Panic     Kind = "panic"
	Deadlock  Kind = "deadlock"
	Livelock  Kind = "livelock"
	Leak      Kind = "leak"
	Race      Kind = "race"
	LockOrder Kind = "lock-order"
	Crash     Kind = "crash"
	// Unreached is about a whole search, in which no run made a sched.Sometimes true. So Kinds leaves it out.
	Unreached Kind = "unreached"
)

// Kinds lists them all, the gravest first.
var Kinds = []Kind{Crash, Race, Panic, Deadlock, Livelock, Assertion, Leak, LockOrder}

// Finding is something wrong with one run.
type Finding struct {
	Kind    Kind
	Message string
	// Functions are the user's functions involved, sorted. With Kind they identify the finding.
	Functions []string
	Parties   []Party
	// Follows says that the run had failed already, so that this may be only a consequence.
	Follows bool
	// Step counts the steps up to and including the one that showed it.
	Step int
	// Stalled says that time had passed while a goroutine could run.
	Stalled bool
	// Stuck says of a leak that nothing is left to wake it. Spawn identifies its go statement as reached
	// through one chain of callers, and Line as reached through any.
	Stuck       bool
	Spawn, Line uint64
}

// Key is equal for findings that are the same.
func (f *Finding) Key() string { return Key(f.Kind, f.Functions) }

// Key returns the key of a finding with this kind and these functions.
func Key(kind Kind, functions []string) string {
	return string(kind) + " " + strings.Join(functions, " ")
}

// IsTwinOf reports whether two findings have one key, and yet are from different lines or subtests.
func (f *Finding) IsTwinOf(other *Finding) bool {
	return f.Key() == other.Key() && (f.Line != other.Line || !f.Same(other))
}

// Blame adds the user's functions among frames to Functions.
func (f *Finding) Blame(frames ...model.Frame) {
	for _, frame := range frames {
		if frame.Origin == model.User {
			f.Functions = append(f.Functions, model.Enclosing(frame.Func))
		}
	}
	slices.Sort(f.Functions)
	f.Functions = slices.Compact(f.Functions)
}

// Role says what a goroutine has to do with a finding.
type Role uint8

// The roles.
const (
	Fails Role = iota
	Waits
	Spins
	Nests // takes a lock while it holds another
	Reads
	Writes
	Exited // without releasing a lock
)

// Party is a goroutine involved in a finding.
type Party struct {
	Role Role
	// ID is its index in the trace, or -1.
	ID   int
	Name string
	// Test is the full name of the test or subtest that it works for.
	Test         string
	Stack, Spawn model.Stack
	// Nearest is the line that it works for: one on its stack, or else its cleanup's or its go statement's.
	Nearest model.Frame
	Op      abi.Op
	// Lock numbers the lock that it wants, from 1.
	Lock  int
	Holds []Held
	// Bystander says that it only suffers from what the others do.
	Bystander bool
}

// Held is a lock that a party holds, and where it took it.
type Held struct {
	Lock   int
	Shared bool
	Stack  model.Stack
}
