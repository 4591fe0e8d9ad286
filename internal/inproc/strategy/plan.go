package strategy

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// plan follows segments that may have been edited. It takes the first whose goroutine can run, and
// when there is none, the default policy takes over until there is.
type plan struct {
	follower
	waiting []model.Segment
	active  model.Segment
}

// lookahead bounds the cost of segments whose turn never comes.
const lookahead = 64

func (p *plan) Reset(s *model.Schedule) {
	*p = plan{follower: newFollower(s), waiting: slices.Clone(s.Segments)}
}

func (p *plan) Next(m *Moment) *Task {
	usual := p.RoundRobin.Next(m)
	if usual == nil {
		return nil
	}
	if t := p.runnable(p.active.Goroutine); t != nil && t.Steps < p.active.Until && (p.active.Until != model.Unbounded || m.Continues()) {
		return t
	}
	p.active = model.Segment{}
	for i := 0; i < min(len(p.waiting), lookahead); i++ {
		next := &p.waiting[i]
		if next.Stalls > 0 && m.CanStall {
			next.Stalls--
			return nil
		}
		t := p.runnable(next.Goroutine)
		if t == nil {
			continue
		}
		segment := *next
		copy(p.waiting[1:], p.waiting[:i])
		p.waiting, i = p.waiting[1:], i-1
		if t.Steps < segment.Until {
			p.active = segment
			return t
		}
	}
	if len(p.waiting) > lookahead {
		p.waiting = p.waiting[1:]
	}
	return usual
}
