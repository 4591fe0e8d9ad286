package model

// A run can be written as the waits of its goroutines: who, though it could go on, stood back, and in
// which order they then went. Unlike departures, each of those means something without the others.
//
// For example, two goroutines each load a counter and store it plus one. The single wait "the first,
// after its load" loses an update, whatever else the run does and however long that takes.

// Waiting is the strategy that follows Schedule.Waits and Schedule.CutIn, and the choices among Schedule.Departures.
const Waiting = "waiting"

// Position is where a goroutine is between two of its steps.
type Position struct {
	// Place is its latest operation. Before the first, it has only a Goroutine.
	Place
	// Resumes counts the steps since then in which it woke. Whether an operation blocks depends on the
	// schedule, so those have no place of their own here.
	Resumes int
}

// Wait holds a goroutine back until none can run but those that wait. Of these, the one whose Wait is
// listed first then goes on.
type Wait struct {
	// After applies to every goroutine if it names none, and to every visit if its Nth is 0.
	After Position
	// Stalls is how many timers are to fire meanwhile, if time may pass.
	Stalls int
	// Patience is the most steps that others may take meanwhile, since they may never all block. With 0,
	// time stalls on the spot, and nobody is preempted.
	Patience int
}

// CutIn gives a goroutine the step with a number, or the first after that which it can take, even if it
// waits or that preempts another. The zero CutIn does nothing.
type CutIn struct {
	Goroutine string
	Step      int
}

// Turn is a wait that a run had.
type Turn struct {
	Wait
	// Last is the number of the goroutine's step before the wait, and Next of the one after it. Each is 0 if there is none.
	Last, Next int
	// Due is the number of the step that the default policy would have given it, or 0 if it did not go late.
	Due int
	// Preempted says that the wait began with a preemption.
	Preempted bool
}
