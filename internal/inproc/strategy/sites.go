package strategy

import (
	"math/bits"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// sites is PCT with its change points at call sites instead of step numbers. A program has few
// sites however long it runs, so a window that opens once in a million steps is still hit often.
type sites struct {
	ranking
	points []changePoint
	// ceiling is the priority of the task promoted last.
	ceiling uint64
	order   model.Order
	lazy    bool
}

// changePoint is one in progress. Nth counts down, and so does For while held is set.
type changePoint struct {
	model.ChangePoint
	held *Task
}

func (s *sites) Reset(schedule *model.Schedule) {
	s.ranking.Reset(schedule)
	s.ceiling = promotedAbove
	s.order = schedule.Order
	s.lazy = Lazy(schedule)
	s.points = s.points[:0]
	for _, p := range schedule.Points {
		s.points = append(s.points, changePoint{ChangePoint: p})
	}
}

func (s *sites) Ready(t *Task) {
	if t.priority == 0 && s.order == model.YoungestFirst {
		t.priority = demotedBelow + uint64(t.ID)
	} else if t.priority == 0 && s.order == model.OldestFirst {
		t.priority = promotedAbove - uint64(t.ID)
	}
	s.ranking.Ready(t)
}

func (s *sites) Next(m *Moment) *Task {
	floor, ceiling := s.floor, s.ceiling
	if s.contested(m) {
		for i := range s.points {
			p := &s.points[i]
			if p.held != nil && (p.Until == 0 || p.Until == m.Current.Site) {
				s.countDown(p)
			}
			if p.Site != m.Current.Site {
				continue
			}
			p.Nth--
			if p.Nth == 0 || p.Nth < 0 && p.All {
				s.demote(m.Current)
			}
			if p.Nth == 0 && p.For > 0 {
				p.held = m.Current
			}
		}
		if s.lazy && m.Current.AboutToWait() && floor == s.floor && ceiling == s.ceiling {
			return m.Current
		}
	}
	return s.top(m)
}

func (s *sites) countDown(p *changePoint) {
	p.For--
	if p.For > 0 {
		return
	}
	if t := p.held; s.isReady(t) {
		s.ceiling++
		s.rank(t, s.ceiling)
	}
	p.held = nil
}

// orders gives one run in eight each of the two extreme orders, which a random one seldom hits in a crowd.
var orders = [8]model.Order{model.YoungestFirst, model.OldestFirst}

func drawSites(s *model.Schedule, d *draw) {
	profile := &d.search.Profile
	switch {
	case d.run == 1: // the opposite of run 0
		s.Order = model.YoungestFirst
		s.Stall = 0
	case len(profile.Sites) == 0: // nothing to aim at
		s.Strategy = model.PCT
		drawPCT(s, d)
	default:
		var minor bool
		s.Points, minor = drawPoints(s.Points, &d.Dice, profile)
		s.Coarse = s.Coarse && !minor
		s.Order = orders[d.Below(len(orders))]
	}
}

// drawPoints appends one to three change points, taken from the sites that earlier runs reached. It
// reports whether one is at a minor operation.
func drawPoints(points []model.ChangePoint, d *Dice, profile *model.Profile) (_ []model.ChangePoint, minor bool) {
	var previous *model.SiteCount
	for range [...]int{1, 1, 1, 2, 2, 2, 3}[d.Below(7)] {
		if !d.OneIn(3) {
			previous = nil
		}
		site := drawSite(d, profile.Sites, previous)
		point := model.ChangePoint{Site: site.Site, Nth: drawOccurrence(d, site.Count)}
		switch d.Below(8) {
		case 0, 1:
			point.All = true
		case 2:
			point.For = 1 + d.Below(max(profile.Majors, 1))
		case 3:
			point.For = 1 + d.Below(1<<d.Below(1+bits.Len(uint(profile.Majors))))
		}
		points = append(points, point)
		previous = site
		minor = minor || site.Minor
	}
	return points, minor
}

// drawSite picks by weight, among the sites on the same object as beside if that is set.
func drawSite(d *Dice, seen []model.SiteCount, beside *model.SiteCount) *model.SiteCount {
	total := 0
	for i := range seen {
		total += weight(&seen[i], beside)
	}
	left := d.Below(total)
	for i := range seen {
		left -= weight(&seen[i], beside)
		if left < 0 {
			return &seen[i]
		}
	}
	return &seen[0]
}

// weight says how likely a preemption at a site is to matter. No site is ruled out.
func weight(s, beside *model.SiteCount) int {
	if beside != nil && s.Group != beside.Group {
		return 0
	}
	w := 1
	switch {
	case s.Origin == model.User:
		w = 8
	case s.Origin == model.Dependency:
		w = 6
	case s.ForUser:
		w = 2
	}
	if !s.Minor {
		w *= 8
	}
	if s.Shared {
		w *= 4
	}
	return w
}

// drawOccurrence favours the first, then the other early ones and the last.
func drawOccurrence(d interface{ Below(n int) int }, count int) int {
	switch d.Below(8) {
	case 0, 1, 2:
		return 1
	case 3:
		return 1 + d.Below(min(count, 4))
	case 4:
		return count - d.Below(min(count, 2))
	}
	return 1 + d.Below(count)
}
