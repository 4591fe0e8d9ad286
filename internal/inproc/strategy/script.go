package strategy

import "github.com/racerepro/racerepro/internal/inproc/model"

// follower is the default policy with recorded answers to choices, and goroutines known by path.
type follower struct {
	RoundRobin
	departures map[model.Place]*model.Departure
	byPath     map[string]*Task // the ready ones
}

func newFollower(s *model.Schedule) follower {
	f := follower{departures: map[model.Place]*model.Departure{}, byPath: map[string]*Task{}}
	for _, d := range s.Departures {
		f.departures[d.Place] = &d
	}
	return f
}

func (f *follower) Ready(t *Task) {
	f.RoundRobin.Ready(t)
	f.byPath[t.Path] = t
}

func (f *follower) Unready(t *Task) {
	f.RoundRobin.Unready(t)
	delete(f.byPath, t.Path)
}

func (f *follower) runnable(path string) *Task {
	if t := f.byPath[path]; t != nil && t.CanRun() {
		return t
	}
	return nil
}

func (f *follower) Choose(q Question) int {
	if d := f.departures[q.At]; d != nil && 0 <= d.Pick && d.Pick < q.N {
		return d.Pick
	}
	return 0
}

// script replays departures. One that does not fit is passed over.
type script struct{ follower }

func (s *script) Reset(schedule *model.Schedule) { s.follower = newFollower(schedule) }

func (s *script) Next(m *Moment) *Task {
	usual, d := s.RoundRobin.Next(m), s.departures[m.Place]
	if usual == nil || d == nil {
		return usual
	}
	if d.Stalls > 0 && m.CanStall {
		d.Stalls--
		return nil
	}
	if t := s.runnable(d.Run); t != nil {
		return t
	}
	return usual
}
