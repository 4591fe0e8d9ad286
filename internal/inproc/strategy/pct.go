package strategy

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// pct is probabilistic concurrency testing (Burckhardt, Kothari, Musuvathi and Nagarakatte, 2010):
// the highest priority runs, and at a few random steps the running goroutine drops to the lowest.
type pct struct {
	ranking
	step    int
	changes []int // ascending
	passed  int
}

func drawPCT(s *model.Schedule, d *draw) {
	const mostChanges = 4
	s.Changes = 1 + d.Below(mostChanges)
	if s.Coarse {
		s.Steps = d.search.Profile.Majors // the change points must fall among the steps that it is asked about
	}
}

func (p *pct) Reset(s *model.Schedule) {
	p.ranking.Reset(s)
	p.step, p.passed, p.changes = 0, 0, p.changes[:0]
	for range s.Changes {
		p.changes = append(p.changes, p.Below(max(s.Steps, 1)))
	}
	slices.Sort(p.changes)
}

func (p *pct) Next(m *Moment) *Task {
	if p.contested(m) {
		for ; p.passed < len(p.changes) && p.changes[p.passed] == p.step; p.passed++ {
			p.demote(m.Current)
		}
		p.step++
	}
	return p.top(m)
}
