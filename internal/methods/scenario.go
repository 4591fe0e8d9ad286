package methods

import (
	"cmp"
	"slices"
)

// lane says who makes a call: the goroutine that goes first, one of those that run together, or the last.
type lane uint8

const (
	before lane = iota
	firstGoroutine
	_
	lastGoroutine
	after
)

func (l lane) String() string { return [...]string{"before", "A", "B", "C", "after"}[l] }

func (l lane) together() bool { return l != before && l != after }

type call struct {
	lane   lane
	method string
	// choices has one for each parameter.
	choices []byte
}

// scenario is the calls of one run, sorted by lane.
type scenario struct {
	calls   []call
	palette int
}

// set holds calls by their places in a scenario.
type set uint16

// mostCalls is how many a set can hold.
const mostCalls = 16

func only(i int) set               { return 1 << i }
func (s set) has(i int) bool       { return s&only(i) != 0 }
func (s set) holds(other set) bool { return other&^s == 0 }

func (s scenario) all() set { return only(len(s.calls)) - 1 }

// in returns the places of a lane's calls.
func (s scenario) in(l lane) (places []int) {
	for i, c := range s.calls {
		if c.lane == l {
			places = append(places, i)
		}
	}
	return places
}

// sequential reports whether no two calls can overlap.
func (s scenario) sequential() bool { return len(s.in(firstGoroutine)) == 0 }

// prior returns the calls that must return before the one at i begins.
func (s scenario) prior(i int) (earlier set) {
	for j, c := range s.calls[:i] {
		if c.lane == s.calls[i].lane || c.lane == before || s.calls[i].lane == after {
			earlier |= only(j)
		}
	}
	return earlier
}

// order lists the places of a scenario's calls.
type order []int

// orders returns every order that keeps each goroutine's own.
func (s scenario) orders() (all []order) {
	var extend func(o order, made set)
	extend = func(o order, made set) {
		if made == s.all() {
			all = append(all, slices.Clone(o))
		}
		for i := range s.calls {
			if !made.has(i) && made.holds(s.prior(i)) {
				extend(append(o, i), made|only(i))
			}
		}
	}
	extend(nil, 0)
	return all
}

// inTurn returns the scenario in which one goroutine makes these calls.
func (s scenario) inTurn(o order) scenario {
	sequence := scenario{palette: s.palette}
	for _, i := range o {
		c := s.calls[i]
		c.lane = before
		sequence.calls = append(sequence.calls, c)
	}
	return sequence
}

// keeping returns the scenario with only some of its calls. They keep their lanes.
func (s scenario) keeping(kept set) scenario {
	part := scenario{palette: s.palette}
	for i, c := range s.calls {
		if kept.has(i) {
			part.calls = append(part.calls, c)
		}
	}
	return part
}

// tidy sorts the calls, and leaves no goroutine's lane empty below one that is used. The calls of a
// lone goroutine all go before.
func (s scenario) tidy() scenario {
	calls := slices.Clone(s.calls)
	slices.SortStableFunc(calls, func(a, b call) int { return cmp.Compare(a.lane, b.lane) })
	var used []lane
	for _, c := range calls {
		if c.lane.together() && !slices.Contains(used, c.lane) {
			used = append(used, c.lane)
		}
	}
	for i, c := range calls {
		if len(used) < 2 {
			calls[i].lane = before
		} else if c.lane.together() {
			calls[i].lane = firstGoroutine + lane(slices.Index(used, c.lane))
		}
	}
	return scenario{calls, s.palette}
}
