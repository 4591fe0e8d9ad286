package strategy

import "github.com/racerepro/racerepro/internal/inproc/model"

// revisit preempts only in gaps: where a goroutine comes back to the object that it used last, is about
// to wait on a Cond, or has just started another. No search draws it, but old seed lines name it.
type revisit struct {
	random
	// stay is the n for which a goroutine is preempted at one such gap in n.
	stay int
	// pattern decides the first gaps, a bit for each, when the odds are even. Its top bit marks the end.
	pattern uint64
}

// patternBits is how many of the seed's low bits are the pattern.
const patternBits = 16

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
