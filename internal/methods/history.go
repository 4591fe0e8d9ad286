package methods

import (
	"math/bits"
	"slices"
	"time"
)

// state is what became of a call.
type state uint8

const (
	notMade state = iota
	waiting
	returned
	panicked
)

type fate struct {
	state state
	// follows holds the calls that had returned when it began.
	follows set
	results []digest
}

// history is what became of the calls of one run, or of one order.
type history struct {
	// order is the index of that order.
	order int
	fates []fate
	// panic is that of the first call that panicked, without the numbers in it.
	panic string
	// busy says that the calls which did not return kept running.
	busy bool
	// lasted is the virtual time that the calls took.
	lasted span
}

// span is a length of time, rounded up to a power of four so that most runs have the same.
type span uint8

func spanOf(d time.Duration) span { return span((bits.Len64(uint64(d.Microseconds())) + 1) / 2) }

func (s span) longest() time.Duration { return time.Microsecond << (2 * s) }

// all returns the calls in a state.
func (h *history) all(s state) (calls set) {
	for i, f := range h.fates {
		if f.state == s {
			calls |= only(i)
		}
	}
	return calls
}

func (h *history) clone() *history {
	copied := *h
	copied.fates = slices.Clone(h.fates)
	for i := range copied.fates {
		copied.fates[i].results = slices.Clone(h.fates[i].results)
	}
	return &copied
}

// made returns the history and its scenario without the calls that never began.
func (h *history) made(s scenario) (*history, scenario) {
	kept := s.all() &^ h.all(notMade)
	part := *h
	part.fates = nil
	for i, f := range h.fates {
		if !kept.has(i) {
			continue
		}
		follows := f.follows
		f.follows = 0
		for j := range h.fates {
			if follows.has(j) {
				f.follows |= only(bits.OnesCount16(uint16(kept & (only(j) - 1))))
			}
		}
		part.fates = append(part.fates, f)
	}
	return &part, s.keeping(kept)
}

// shows reports whether h has all that a charge describes. A charge is a history with only what matters.
func (h *history) shows(charge *history) bool {
	if charge.panic != "" || h.panic != "" {
		return h.panic == charge.panic
	}
	return h.lasted <= charge.lasted && slices.EqualFunc(h.fates, charge.fates, func(f, charged fate) bool {
		return f.state == charged.state && f.follows.holds(charged.follows) && slices.EqualFunc(charged.results, f.results, allows)
	})
}
