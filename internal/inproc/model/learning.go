package model

// What runs teach a search, and what it hands back to later ones.
//
// A run's ticks count its steps and its milestones together, from 1. Two runs of one schedule have the same
// ticks, so a tick names a moment to which a later run can return.

// Lesson is what one run showed. A worker leaves out what an earlier run of the same job has shown.
type Lesson struct {
	Orders     []Pair
	Milestones []Milestone
	Cycles     []Cycle
}

// Empty reports whether the run showed nothing.
func (l *Lesson) Empty() bool { return len(l.Orders)+len(l.Milestones)+len(l.Cycles) == 0 }

// Pair is an order: two goroutines' operations on one object, of which one follows the other, and which do not commute.
type Pair struct{ Before, After Use }

// Use is one operation of a Pair. Its Count is 1.
type Use struct {
	SiteCount
	Tick int
}

// Milestone is a fault that has struck, or if Goal is set, a call of sched.Sometimes that was true.
type Milestone struct {
	Identity uint64
	Tick     int
	Goal     bool
}

// Cycle is a lock-order cycle.
type Cycle struct {
	Identity uint64
	// Sites are where each of its goroutines asks for the lock that the next one holds, and At is one of those.
	Sites []uint32
	At    Frame
}

// Branch makes a run part from one that is otherwise the same: from Tick on, its dice come from Seed.
type Branch struct {
	Tick int
	Seed uint32
	// Holds asks for the goroutine that would take the next step to be held back.
	Holds bool
}

// Guidance is what a search has learned, as it stands for one generation of runs. Nothing changes it once it is made.
type Guidance struct {
	// Shares has a weight for each tactic of package strategy.
	Shares  []int
	Targets []Target
	// Leads are runs that showed a new order or fault, and Goals those that first made a sched.Sometimes true.
	Leads, Goals []Lead
	Cycles       []Cycle
}

// Target is a site at which a goroutine can be held back.
type Target struct {
	SiteCount
	Weight int
	// Party has a bit for each go statement whose goroutines reach the site, or share an object with those
	// that do. The tests' own goroutines meet all others, and have none.
	Party uint64
	// Crowded says that goroutines from its go statement share an object with each other.
	Crowded bool
}

// Lead is a moment of an earlier run that is worth branching from.
type Lead struct {
	Schedule Schedule
	Tick     int
	// Reverses says that the next step began an order which no run has shown the other way round.
	Reverses bool
	Weight   int
}
