package timeshare

// How long a turn is. Everything here runs under the pool's lock.

import "time"

const (
	// lookShare is the part of the time that first looks may take, so that some is left to search with.
	lookShare = 0.7
	// A first look may take this many fair shares, since most take far less than one.
	lookOverrun = 3
	// A quick test goes on for this part of its fair share at once, which spares it a new process.
	headStart = 0.1
	// A turn longer than this is halved, so that what others leave over can be shared in another round.
	longTurn = 2 * time.Second
	// What is urgent may take this part of the time that is left, however many members wait.
	urgentShare = 1.0 / 6
	// These are the shares of the lesser priorities, where a usual member has 1.
	settledWeight, minorWeight = 0.4, 0.1
)

func scale(d time.Duration, by float64) time.Duration { return time.Duration(float64(d) * by) }

// rivalry adds up a measure over the members that g competes with for time, its own included. Groups work
// side by side, so only a part of the others counts.
func (g *Group) rivalry(measure func(*Member) float64) float64 {
	var own, all float64
	for _, other := range g.pool.groups {
		for _, m := range other.waiting {
			value := measure(m)
			all += value
			if other == g {
				own += value
			}
		}
	}
	return max(own, all/float64(g.pool.parallel))
}

func (m *Member) unlooked() float64 {
	if m.round > 0 || m.need.Priority == Urgent {
		return 0
	}
	return 1
}

// planLooks keeps half of a fair share for the first look of each member that has just joined.
func (g *Group) planLooks(joined []*Member) {
	if g.pool.ends.IsZero() || len(joined) == 0 {
		return
	}
	span := scale(max(time.Until(g.pool.ends), 0), lookShare)
	reserve := scale(span, 0.5/g.rivalry((*Member).unlooked))
	for _, m := range joined {
		m.lookBy, m.reserve = time.Now().Add(span), reserve
	}
}

// plan sets the turn of a member that is still among those waiting, and reports whether it meets its need.
func (m *Member) plan(now time.Time) bool {
	g := m.group
	if g.pool.ends.IsZero() {
		return true
	}
	left := g.pool.ends.Sub(now)
	alone := g.rivalry(func(*Member) float64 { return 1 }) <= 1
	switch {
	case m.unlooked() > 0 && (!alone || left <= 0):
		m.planLook(now)
		return true
	case left <= m.need.Least || !alone && left/2 < m.need.Least:
		m.turn = Turn{Ends: now, Latest: now}
		return false
	case alone:
		m.turn = Turn{Ends: g.pool.ends, Latest: g.pool.ends}
		return true
	}
	all := g.rivalry((*Member).weight)
	// The others have had their share of this round.
	due := g.rivalry(func(other *Member) float64 {
		if other.round > m.round && m.rank() != Urgent {
			return 0
		}
		return other.weight()
	})
	shares := due
	if scale(left, 1/all) > longTurn { // everybody keeps one more share for the next round
		shares += all
	}
	length := scale(left, m.weight()/shares)
	length = max(length, m.need.Least, time.Millisecond)
	m.turn = Turn{Ends: now.Add(length), Latest: now.Add(min(max(2*length, scale(left, urgentShare)), left))}
	return true
}

func (m *Member) weight() float64 {
	switch m.need.Priority {
	case Minor:
		return minorWeight
	case Settled:
		return settledWeight
	}
	return 1
}

func (m *Member) planLook(now time.Time) {
	left := m.lookBy.Sub(now)
	fair := scale(left, 1/m.group.rivalry((*Member).unlooked))
	kept := time.Duration(m.group.rivalry(func(other *Member) float64 { return other.unlooked() * float64(other.reserve) })) - m.reserve
	limit := max(m.reserve, min(lookOverrun*fair, left-kept), time.Millisecond)
	m.turn = Turn{Ends: now.Add(scale(2*m.reserve, headStart)), Latest: now.Add(limit), First: true}
}
