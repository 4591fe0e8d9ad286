package strategy

import "github.com/racerepro/racerepro/internal/inproc/model"

// revisit preempts only in gaps: where a goroutine comes back to the object that it used last, is about
// to wait on a Cond, or has just started another. Most check-then-act bugs lie there, and a small program
// has few enough gaps to hit three or four at once.
type revisit struct {
	random
	// stay is the n for which a goroutine is preempted at one such gap in n.
	stay int
}

func (r *revisit) reset(s *model.Schedule) {
	r.random.reset(s)
	r.stay = 2 << s.Depth
}

func (r *revisit) Next(m *Moment) *Task {
	if len(r.tasks) == 0 {
		return nil
	}
	continues := m.Continues()
	switch {
	case continues && m.Fresh && (!m.Current.Gap || !r.OneIn(r.stay)):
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
