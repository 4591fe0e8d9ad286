package strategy

// Aiming at one site, and at the goroutines that share objects with the one that reaches it: its party.
//
// Holding a goroutine back does nothing to the order among those outside its party. So once a run has its
// first target, it takes another from the parties that are left, and so on. A bug between two goroutines
// then gets an attempt in nearly every run, however much unrelated work goes on beside it.

import (
	"math/bits"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// mostParties bounds the cost of drawing a run, and the length of its seed line.
const mostParties = 6

// eachParty picks a target by weight in one party after another. aimAt returns the parties that it has disturbed.
func (d *draw) eachParty(weight func(*model.Target) int, aimAt func(*model.Target) uint64) {
	// Parties can still meet through the test's own goroutine or plain memory, so each is left alone in some runs.
	const spareOdds = 8
	var taken uint64
	for n := range mostParties {
		if n > 0 { // the last party has used up what was even about its wheel
			d.wheel.point = Mix(d.search.Seed+uint64(n)) + uint64(d.run)*laterTurns[n-1]
		}
		target := d.target(func(t *model.Target) int {
			if n > 0 && (t.Party == 0 || t.Party&taken != 0) {
				return 0
			}
			return weight(t)
		})
		if target == nil {
			return
		}
		taken |= target.Party
		if n == 0 || !d.OneIn(spareOdds) {
			taken |= aimAt(target)
		}
	}
}

// target returns nil if none has any weight.
func (d *draw) target(weight func(*model.Target) int) *model.Target {
	targets := d.search.Guidance.Targets
	i := d.wheel.pick(len(targets), func(i int) int { return weight(&targets[i]) })
	if i < 0 {
		return nil
	}
	return &targets[i]
}

// together reports whether holding a goroutine back at one target may matter at the other.
func together(a, b *model.Target) bool { return a.Party&b.Party != 0 || a.Spawn == b.Spawn }

// drawHolds gives each party one to three change points.
func drawHolds(s *model.Schedule, d *draw) {
	w := &d.wheel
	leads := d.drawOrder(s, 4)
	trails := !leads && w.OneIn(2)
	d.eachParty(func(t *model.Target) int { return t.Weight }, func(first *model.Target) (parties uint64) {
		more := w.among(5, 2, 1)
		for target := first; target != nil; more-- {
			parties |= target.Party
			point := model.ChangePoint{Site: target.Site, Nth: d.occurrence(target.Count)}
			point.All = w.OneIn(4) || target.Crowded && w.OneIn(3)
			addPoint(s, target, point, leads && target == first)
			if more == 0 {
				break
			}
			target = d.companion(target)
		}
		if trails {
			d.leadWithRival(s, first)
		}
		return parties
	})
	if len(s.Points) == 0 { // nothing to aim at
		drawChanges(s, d)
	}
}

// leadWithRival puts another of a target's party first, so that the target is reached in a state that has built up.
func (d *draw) leadWithRival(s *model.Schedule, of *model.Target) {
	rival := d.target(func(t *model.Target) int {
		if t.Spawn == of.Spawn || t.Spawn == 0 || !together(of, t) {
			return 0
		}
		return t.Weight
	})
	if rival != nil {
		addLeader(s, rival.Spawn)
	}
}

// occurrence picks a visit to a site. The longer a search, the more often it has tried the likely ones.
func (d *draw) occurrence(count int) int {
	// Up to half the picks come to be even, between these runs.
	const from, to = 100, 300
	if d.wheel.among(min(max(d.run, from), to)-from, to-from) == 0 {
		return 1 + d.wheel.Below(count)
	}
	return drawOccurrence(&d.wheel, count)
}

// companion picks another target in the party of one, often on the same object.
func (d *draw) companion(of *model.Target) *model.Target {
	sameObject := d.wheel.OneIn(3)
	return d.target(func(t *model.Target) int {
		if !together(of, t) || sameObject && t.Group != of.Group {
			return 0
		}
		return t.Weight
	})
}

// drawWindows holds a goroutine back while another does a certain part of its work. It picks the end of
// that part first, among all the visits to sites, since a window may have to close at just one of them.
func drawWindows(s *model.Schedule, d *draw) {
	// Beyond so many visits, one is much like the next.
	const mostVisits = 64
	leads := d.drawOrder(s, 7)
	d.eachParty(func(t *model.Target) int { return t.Weight * min(t.Count, mostVisits) }, func(end *model.Target) uint64 {
		held := d.target(func(t *model.Target) int {
			if t.Party&end.Party == 0 && t.Party|end.Party != 0 || t.Spawn == end.Spawn && !t.Crowded {
				return 0
			}
			return t.Weight
		})
		if held == nil {
			return 0
		}
		visits := end.Count
		if visits > mostVisits && d.wheel.OneIn(2) {
			visits = min(visits, 2<<d.wheel.Below(bits.Len(uint(visits))))
		}
		point := model.ChangePoint{Site: held.Site, Until: end.Site, For: 1 + d.wheel.Below(visits)}
		point.Nth = d.occurrence(held.Count)
		addPoint(s, held, point, leads)
		s.Coarse = s.Coarse && !end.Minor
		return held.Party
	})
	if len(s.Points) == 0 {
		drawHolds(s, d)
	}
}

// drawOrder ranks the goroutines. It reports whether those that are to be held back should go first, as they
// do in so many of eight runs. Otherwise the others may have finished by then.
func (d *draw) drawOrder(s *model.Schedule, leading int) (leads bool) {
	leads = d.wheel.among(leading, 8-leading) == 0
	if !leads {
		s.Order = orders[d.Below(len(orders))]
	}
	return leads
}

func addPoint(s *model.Schedule, target *model.Target, point model.ChangePoint, leads bool) {
	s.Points = append(s.Points, point)
	s.Coarse = s.Coarse && !target.Minor
	if leads {
		addLeader(s, target.Spawn)
	}
}

func addLeader(s *model.Schedule, spawn uint32) {
	if len(s.Leaders) == 0 {
		s.Leaders = append(s.Leaders, 0) // the test has to start them
	}
	if spawn != 0 {
		s.Leaders = append(s.Leaders, spawn)
	}
}
