package sandboxroot

import "sync"

// Lock names one of the pool's locks.
type Lock string

// The locks, and what each guards.
const (
	Root       Lock = "root"       // whose root the servers point at
	Generation Lock = "generation" // which servers there are
	Swap       Lock = "swap"       // the directory that they point at
	Records    Lock = "records"    // the list of what was read
	Transition Lock = "transition" // the state of one server
)

// Ranks declares the order in which locks are taken, lowest first.
var Ranks = map[Lock]int{Root: 1, Generation: 2, Swap: 3, Records: 3, Transition: 4}

// Watch is given each lock that is made, and returns what to use in its place.
type Watch func(Lock, sync.Locker) sync.Locker
