package strategy

import (
	"math/bits"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// RoundRobin is the default policy, from which recordings depart. It must never change.
type RoundRobin struct {
	tasks []*Task  // by slot
	ready []uint64 // a bit per slot
}

// Reset implements Strategy.
func (r *RoundRobin) Reset(*model.Schedule) {
	r.tasks = r.tasks[:0]
	r.ready = r.ready[:0]
}

// Ready implements Strategy.
func (r *RoundRobin) Ready(t *Task) {
	for len(r.tasks) <= t.Slot {
		r.tasks = append(r.tasks, nil)
	}
	for len(r.ready) <= t.Slot/64 {
		r.ready = append(r.ready, 0)
	}
	r.tasks[t.Slot] = t
	r.ready[t.Slot/64] |= 1 << (t.Slot % 64)
}

// Unready implements Strategy.
func (r *RoundRobin) Unready(t *Task) { r.ready[t.Slot/64] &^= 1 << (t.Slot % 64) }

// Next implements Strategy. It has no side effect.
func (r *RoundRobin) Next(m *Moment) *Task {
	if m.Continues() {
		return m.Current
	}
	if t := r.from(m.Slot + 1); t != nil {
		return t
	}
	return r.from(0)
}

// Choose implements Strategy.
func (*RoundRobin) Choose(Question) int { return 0 }

// from returns the first task that can run, at slot or above.
func (r *RoundRobin) from(slot int) *Task {
	for word := slot / 64; word < len(r.ready); word++ {
		set := r.ready[word]
		if word == slot/64 {
			set &^= 1<<(slot%64) - 1
		}
		for ; set != 0; set &= set - 1 {
			if t := r.tasks[word*64+bits.TrailingZeros64(set)]; t.CanRun() {
				return t
			}
		}
	}
	return nil
}
