package strategy

import "github.com/racerepro/racerepro/internal/inproc/model"

// random picks any goroutine, and lets it run for 2^Stickiness steps on average.
type random struct {
	chooser
	tasks     []*Task
	turnMask  uint64
	stallOdds int
}

func (r *random) Reset(s *model.Schedule) {
	r.chooser = newChooser(s.Seed)
	r.tasks = r.tasks[:0]
	r.turnMask = 1<<s.Stickiness - 1
	r.stallOdds = r.Dice.stallOdds(s.Steps)
}

func (r *random) Ready(t *Task) {
	t.position = len(r.tasks)
	r.tasks = append(r.tasks, t)
}

func (r *random) Unready(t *Task) {
	last := r.tasks[len(r.tasks)-1]
	last.position, r.tasks[t.position] = t.position, last
	r.tasks = r.tasks[:len(r.tasks)-1]
}

func (r *random) Next(m *Moment) *Task {
	switch {
	case len(r.tasks) == 0, m.CanStall && r.OneIn(r.stallOdds):
		return nil
	case len(r.tasks) == 1:
		return r.tasks[0]
	case r.turnMask != 0 && r.Roll()&r.turnMask != 0 && m.Continues():
		return m.Current
	}
	return r.tasks[r.Below(len(r.tasks))]
}
