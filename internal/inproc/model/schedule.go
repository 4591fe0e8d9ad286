package model

import "slices"

// The strategies that other packages name. The table in package strategy lists them all.
const (
	Default = "default" // never preempt, take turns in order, and pick the first of any alternatives
	Random  = "random"
	PCT     = "pct"
	POS     = "pos"
	Sites   = "sites"
	Aim     = "aim"
	Revisit = "revisit"
	Script  = "script" // Default, but for Departures
	Plan    = "plan"   // Segments, and the choices among Departures
	Delay   = "delay"  // Default, but each of Departures holds a goroutine back, or answers a choice
	Guide   = "guide"  // Prefix, then anything that is not Asleep
)

// The strategies that only a search can name.
const (
	Auto       = "auto"
	Exhaustive = "exhaustive"
)

// Schedule is all that decides one run.
type Schedule struct {
	Premises
	Strategy string
	// Seed feeds both the strategy and the program's own random numbers.
	Seed uint64
	// Stall is the most virtual time that may pass while a goroutine could run, in nanoseconds.
	Stall int64
	// Patience is how many steps may change nothing before that is a livelock, or 0 if not yet learned.
	Patience int
	Cutoff   Cutoff
	// Steps is how many steps with a real choice a run is expected to take.
	Steps int
	// Changes is how many change points PCT draws.
	Changes int
	// Order is how Sites and Aim rank the goroutines before any change point.
	Order Order
	// Stickiness says how seldom Random and Revisit switch. Each unit halves the odds. Aim reads it
	// likewise at gaps, and passes them by if it is 0.
	Stickiness int
	// Coarse forgoes preemptions before minor operations, such as unlocking.
	Coarse bool
	Points []ChangePoint
	// Leaders are the go statements whose goroutines Aim ranks above the others, as in SiteCount.Spawn.
	Leaders []uint32
	// Branches are in the order of their ticks.
	Branches   []Branch
	Departures []Departure
	Segments   []Segment
	Waits      []Wait
	CutIn      CutIn
	Prefix     []int
	// Asleep lists the goroutines that need not be tried at the decision with index AsleepAt.
	Asleep   []int
	AsleepAt int
	// FixedFaults takes the faults from Departures, although Strategy would draw its own.
	FixedFaults bool
	// Rehearsal keeps every simulated host from dying. If Soloist is set, only the host of that name runs its main.
	Rehearsal bool
	Soloist   string
	// Exposure is Profile.Exposure, by which a run draws few faults however many chances it has.
	Exposure []int
}

// Cutoff says when to call a run endless that has been seen not to finish, so that it need not be
// waited for again. A zero sets no limit.
type Cutoff struct {
	Steps int
	// StepTime is the real time of one step, in nanoseconds.
	StepTime int64
}

// Order is an order of priority among goroutines.
type Order int

// The orders. Seed tokens hold these numbers.
const (
	RandomOrder Order = iota
	YoungestFirst
	OldestFirst
	orderCount
)

// Parameter returns the one number that tunes s's strategy. A seed token has a single letter for it.
func (s *Schedule) Parameter() int {
	switch s.Strategy {
	case PCT:
		return s.Changes
	case Sites:
		return int(s.Order)
	case Aim:
		return int(s.Order) + int(orderCount)*s.Stickiness
	}
	return s.Stickiness
}

// SetParameter sets the field that Parameter reads.
func (s *Schedule) SetParameter(n int) {
	switch s.Strategy {
	case PCT:
		s.Changes = n
	case Sites:
		s.Order = Order(n)
	case Aim:
		s.Order, s.Stickiness = Order(n)%orderCount, n/int(orderCount)
	default:
		s.Stickiness = n
	}
}

// ChangePoint holds back the goroutine that arrives at a site for the Nth time, counting from 1.
type ChangePoint struct {
	Site uint32
	Nth  int
	// All holds back every later arrival too.
	All bool
	// For, if set, lets the goroutine go ahead of all others after that many contested steps.
	For int
	// Until, if set, is the only site at which steps count towards For.
	Until uint32
}

// Place identifies a step or a choice in a way that survives unrelated edits.
type Place struct {
	// What names the operation or the kind of choice.
	Goroutine, Site, What string
	Nth                   int
}

// Departure is one decision that differs from the default policy's.
type Departure struct {
	// Place is the choice that Pick answers, or else the step after which Stalls and Run apply.
	Place
	Pick   int
	Stalls int
	Run    string
}

// Segment lets a goroutine run until it has taken Until steps in all, after Stalls timers have fired.
type Segment struct {
	Goroutine     string
	Until, Stalls int
}

// Unbounded is the Segment.Until that lets a goroutine run for as long as the default policy would.
const Unbounded = 1 << 40

// Profile is what a search learns from its first runs.
type Profile struct {
	// Steps is the most steps with a real choice in one run, and Majors those that a coarse run has too.
	Steps, Majors int
	// LongestIdle is the longest stretch of steps that changed nothing.
	LongestIdle int
	// Chooses says that a run had alternatives other than which goroutine goes next.
	Chooses bool
	// TimersRace says that a goroutine set a timer while another could run.
	TimersRace bool
	Sites      []SiteCount
	// Exposure holds, for each kind of fault, the most weight that its chances had in one run. It is empty if none had any.
	Exposure []int
}

// SiteCount says how often a site was reached, at most, while something else could have happened.
type SiteCount struct {
	Site  uint32
	Count int
	// Group is equal for sites that work on the same object.
	Group uint32
	// Origin is whose code the operation is in. ForUser says that the user's is among the nearest callers.
	Origin  Origin
	ForUser bool
	// Shared says that several goroutines use its object.
	Shared, Minor bool
	// Spawn identifies the go statement of the first goroutine to reach it, or is 0 for a test's own.
	Spawn uint32
	// Gap says that its operation probably relies on the one before, and Joins that it is a WaitGroup's.
	Gap, Joins bool
	// Opens says that it has only been a goroutine's first operation.
	Opens bool
}

// OffersChoice reports whether another schedule could differ from those seen.
func (p *Profile) OffersChoice() bool { return p.Steps > 0 || p.Chooses }

// Merge adds what another run showed.
func (p *Profile) Merge(other Profile) {
	p.Steps = max(p.Steps, other.Steps)
	p.Majors = max(p.Majors, other.Majors)
	p.LongestIdle = max(p.LongestIdle, other.LongestIdle)
	p.Chooses = p.Chooses || other.Chooses
	p.TimersRace = p.TimersRace || other.TimersRace
	if len(other.Exposure) > 0 {
		merged := slices.Clone(other.Exposure) // earlier schedules hold the old one
		for kind, weight := range p.Exposure {
			merged[kind] = max(merged[kind], weight)
		}
		p.Exposure = merged
	}
	index := make(map[uint32]int, len(p.Sites))
	for i, s := range p.Sites {
		index[s.Site] = i
	}
	for _, s := range other.Sites {
		i, known := index[s.Site]
		if !known {
			p.Sites = append(p.Sites, s)
			continue
		}
		p.Sites[i].Count = max(p.Sites[i].Count, s.Count)
		p.Sites[i].Shared = p.Sites[i].Shared || s.Shared
		p.Sites[i].Gap = p.Sites[i].Gap || s.Gap
		p.Sites[i].Opens = p.Sites[i].Opens && s.Opens
	}
}

// Search is all that decides a numbered series of runs.
type Search struct {
	Strategy string
	Seed     uint64
	Stall    int64
	Profile  Profile
	Guidance Guidance
}
