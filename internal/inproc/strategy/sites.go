package strategy

import "github.com/racerepro/racerepro/internal/inproc/model"

// sites is PCT with its change points at call sites instead of step numbers. A program has few
// sites however long it runs, so a window that opens once in a million steps is still hit often.
type sites struct {
	ranking
	points []model.ChangePoint // Nth counts down
}

func (s *sites) reset(schedule *model.Schedule) {
	s.ranking.reset(schedule)
	s.points = append(s.points[:0], schedule.Points...)
}

func (s *sites) Next(m *Moment) *Task {
	if s.contested(m) {
		for i := range s.points {
			if p := &s.points[i]; p.Site == m.Current.Site {
				if p.Nth--; p.Nth == 0 || p.Nth < 0 && p.All {
					s.demote(m.Current)
				}
			}
		}
	}
	return s.top(m)
}

// drawPoints appends one to three change points, taken from the sites that earlier runs reached.
func drawPoints(points []model.ChangePoint, d *Dice, seen []model.SiteCount) []model.ChangePoint {
	var previous model.SiteCount
	for i := range [...]int{1, 1, 1, 2, 2, 2, 3}[d.Below(7)] {
		site := drawSite(d, seen, func(model.SiteCount) bool { return true })
		if i > 0 && d.OneIn(3) {
			site = drawSite(d, seen, func(s model.SiteCount) bool { return s.Group == previous.Group })
		}
		points = append(points, model.ChangePoint{Site: site.Site, Nth: drawOccurrence(d, site.Count), All: d.OneIn(4)})
		previous = site
	}
	return points
}

// drawSite favours the user's own code.
func drawSite(d *Dice, seen []model.SiteCount, eligible func(model.SiteCount) bool) model.SiteCount {
	weight := func(s model.SiteCount) int {
		switch {
		case !eligible(s):
			return 0
		case s.User:
			return 6
		}
		return 1
	}
	total := 0
	for _, s := range seen {
		total += weight(s)
	}
	left := d.Below(total)
	for _, s := range seen {
		if left -= weight(s); left < 0 {
			return s
		}
	}
	return seen[0]
}

// drawOccurrence favours the first, then the other early ones and the last.
func drawOccurrence(d *Dice, count int) int {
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
