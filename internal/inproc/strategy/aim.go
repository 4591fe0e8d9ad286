package strategy

import (
	"math"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// aim is sites, with what the automatic search needs besides: leaders, coins at gaps, and holding a goroutine
// back at a branch. Each only changes one goroutine's rank, so none disturbs the order among unrelated ones.
type aim struct {
	sites
	leaders []uint32
	// odds is the n for which a goroutine is held back at one in n of a site's first gaps, or 0.
	odds int
	// coins decides the first gaps, a bit for each, when the odds are even. Its top bit marks the end.
	coins uint64
	// gaps counts them at each site. Sites that collide only get fewer preemptions.
	gaps [1 << 9]uint16
	// holds are the branches that wait for the next pick.
	holds []model.Branch
	// watched has the siteBit of each site at which a change point may yet act.
	watched uint64
}

func siteBit(site uint32) uint64 { return 1 << (site % 64) }

// evenGaps is how many of a site's gaps have the run's full odds.
const evenGaps = 2

// coinBits is how many of the seed's low bits are coins.
const coinBits = 12

func (a *aim) Reset(s *model.Schedule) {
	a.sites.Reset(s)
	a.leaders, a.holds = s.Leaders, a.holds[:0]
	a.coins = s.Seed%(1<<coinBits) | 1<<coinBits
	a.setOdds(s.Stickiness)
	a.watch()
}

func (a *aim) watch() {
	a.watched = 0
	for i := range a.points {
		p := &a.points[i]
		if p.Nth > 0 || p.All {
			a.watched |= siteBit(p.Site)
		}
		if p.held != nil && p.Until != 0 {
			a.watched |= siteBit(p.Until)
		} else if p.held != nil {
			a.watched = math.MaxUint64
		}
	}
}

func (a *aim) setOdds(stickiness int) {
	a.odds = 0
	if stickiness > 0 {
		a.odds = 1 << stickiness
		clear(a.gaps[:])
	}
}

func (a *aim) Ready(t *Task) {
	if t.priority != 0 {
		a.push(t)
		return
	}
	if slices.Contains(a.leaders, t.Spawn) {
		const band = 1 << 32
		t.priority = promotedAbove - band + a.Roll()%band
	}
	a.sites.Ready(t)
}

// Next is pick, with a short cut for the moments at which no rank can change, as at nearly all.
func (a *aim) Next(m *Moment) *Task {
	t := m.Current
	switch {
	case m.CanStall || len(a.holds) > 0 || len(a.heap) == 0:
		return a.pick(m)
	case t == nil || !m.Fresh:
	case a.watched&siteBit(t.Site) != 0 || t.Gap && a.odds > 0 || t.Spinning || a.turn == 1:
		return a.pick(m)
	case len(a.heap) > 1:
		a.turn--
		if a.lazy && t.AboutToWait() {
			return t
		}
	}
	return a.at(0)
}

func (a *aim) pick(m *Moment) *Task {
	if t := m.Current; a.odds > 0 && m.Fresh && t != nil && t.Gap && a.preempts(t.Site) {
		a.demote(t)
	}
	next := a.sites.Next(m)
	a.watch()
	m.Lazy = a.lazy && a.watched == 0
	for len(a.holds) > 0 && next != nil && next.CanRun() {
		a.Dice = Dice(a.holds[0].Seed)
		a.holds = slices.Delete(a.holds, 0, 1)
		a.demote(next)
		next = a.top(m)
	}
	return next
}

// preempts tosses a coin at a gap. A site's later gaps get ever longer odds, so that a busy loop is
// preempted a few times in all, and the others are not drowned out.
func (a *aim) preempts(site uint32) bool {
	const hopeless = 1 << 10
	gaps := &a.gaps[site%uint32(len(a.gaps))]
	if *gaps == hopeless {
		return false
	}
	*gaps++
	switch n := int(*gaps); {
	case n > evenGaps:
		return a.OneIn(a.odds * n * n / evenGaps)
	case a.odds > 2 || a.coins == 1:
		return a.OneIn(a.odds)
	}
	heads := a.coins&1 == 1
	a.coins >>= 1
	return heads
}

// Branch implements Brancher. New dice alone would change little, since ranks decide nearly all.
func (a *aim) Branch(b model.Branch) {
	if b.Holds {
		a.holds = append(a.holds, b)
		return
	}
	a.chooser.Branch(b)
	a.coins = 1
	a.setOdds(a.Below(4))
	if a.OneIn(2) {
		for _, entry := range slices.Clone(a.heap) {
			a.rank(a.seats[entry.slot].task, a.draw())
		}
	}
}
