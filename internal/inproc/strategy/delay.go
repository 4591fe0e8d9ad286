package strategy

import "github.com/racerepro/racerepro/internal/inproc/model"

// delay is the default policy, except that a goroutine which takes the step at a departure's place
// then waits until no other can run. Unlike a plan, it does not depend on how many steps the others take.
// A place with no goroutine applies to all.
type delay struct {
	follower
	held []*Task
	// patience counts down, so that a busy goroutine cannot keep the held ones back for ever.
	patience int
}

func (s *delay) Reset(schedule *model.Schedule) { *s = delay{follower: newFollower(schedule)} }

func (s *delay) Next(m *Moment) *Task {
	now, anyone := *m, m.Place
	anyone.Goroutine = ""
	if (s.departures[m.Place] != nil || s.departures[anyone] != nil) && m.Fresh && m.Current != nil {
		s.RoundRobin.Unready(m.Current)
		s.held, s.patience, now.Current = append(s.held, m.Current), turnLength, nil
	}
	s.patience--
	next := s.RoundRobin.Next(&now)
	for (next == nil || s.patience < 0) && len(s.held) > 0 {
		s.RoundRobin.Ready(s.held[0])
		s.held = s.held[1:]
		next = s.RoundRobin.Next(&now)
	}
	return next
}
