package strategy

import (
	"math/bits"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// revisit preempts only in gaps: where a goroutine comes back to the object that it used last, is about
// to wait on a Cond, or has just started another. Most check-then-act bugs lie there, and a small program
// has few enough gaps to hit three or four at once.
type revisit struct {
	random
	// stay is the n for which a goroutine is preempted at one such gap in n.
	stay int
	// pattern decides the first gaps, a bit for each, when the odds are even. Its top bit marks the end.
	pattern uint64
}

// patternBits is how many of the seed's low bits are the pattern.
const patternBits = 16

// drawRevisit walks through the patterns in order while a tiny program is new, and draws the odds after that.
func drawRevisit(s *model.Schedule, d draw) {
	profile := &d.search.Profile
	s.Coarse = true
	if !early(profile, d.run) {
		s.Stickiness = d.Below(max(bits.Len(uint(profile.Majors))-2, 1))
		return
	}
	first := int(Mix(d.search.Seed) >> 40)
	s.Seed = s.Seed>>patternBits<<patternBits | gapPattern(first+earlierRevisits(d.run))
}

// gapPattern returns the nth window on a shift register's sequence of period 127. Any seven gaps in
// a row meet each combination once in a period, where chance would repeat some and miss others.
func gapPattern(n int) (pattern uint64) {
	const period = 127
	state := uint64(1)
	for range n%period + patternBits {
		state = state>>1 | (state^state>>1)&1<<6
		pattern = pattern>>1 | state&1<<(patternBits-1)
	}
	return pattern
}

func (r *revisit) preempts() bool {
	if r.stay > 2 || r.pattern == 1 {
		return r.OneIn(r.stay)
	}
	bit := r.pattern & 1
	r.pattern >>= 1
	return bit == 1
}

func (r *revisit) Reset(s *model.Schedule) {
	r.random.Reset(s)
	r.stay = 2 << s.Stickiness
	r.pattern = s.Seed%(1<<patternBits) | 1<<patternBits
}

func (r *revisit) Next(m *Moment) *Task {
	if len(r.tasks) == 0 {
		return nil
	}
	continues := m.Continues()
	switch {
	case continues && m.Fresh && (!m.Current.Gap || !r.preempts()):
		return m.Current
	case m.CanStall && r.OneIn(r.stallOdds):
		return nil
	case continues && len(r.tasks) > 1:
		return r.tasks[(m.Current.position+1+r.Below(len(r.tasks)-1))%len(r.tasks)]
	}
	// Tests tend to start goroutines in the order in which they expect them to act.
	a, b := r.tasks[r.Below(len(r.tasks))], r.tasks[r.Below(len(r.tasks))]
	if b.Slot < a.Slot && b != m.Current {
		return b
	}
	return a
}
