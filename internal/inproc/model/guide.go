package model

// GuideLog is a run as exhaustive search sees it. Goroutines are numbered in order of birth.
type GuideLog struct {
	Decisions []Decision
	// Pending holds the locks that goroutines still waited for when the log ended.
	Pending []Decision
	// Cut says that the run was too long to log, and Lost that Prefix did not fit it.
	Cut, Lost bool
}

// StallPick is the Pick of a Decision that lets time pass.
const StallPick = -1

// Decision is a step, a stall, or a choice made in the step before it.
type Decision struct {
	Pick int
	// Alternatives is how many a choice has. It is 0 for the others.
	Alternatives    int
	Enabled, Asleep []int
	CanStall        bool
	Accesses        []Access
	// Enables lists the goroutines that the step started or woke.
	Enables []int
}

// Mode is the way in which a step uses an object.
type Mode uint8

// The modes.
const (
	Write Mode = iota
	Read
	Increment
	Decrement
	Acquire    // of a mutex, which waits while it is held
	TryAcquire // of a mutex, with success
)

// Access is one use of an object.
type Access struct {
	Object uint64
	Mode   Mode
}

// Everything is an object that overlaps with every other.
const Everything = 1

// Conflicts reports whether the order of two accesses can matter.
func (a Access) Conflicts(b Access) bool {
	if a.Object == Everything || b.Object == Everything {
		return true
	}
	commute := a.Mode == b.Mode && (a.Mode == Read || a.Mode == Increment || a.Mode == Decrement)
	return a.Object == b.Object && !commute
}
