package strategy

// When faults strike, in a run whose schedule does not list them.
//
// A run offers thousands of chances, and most bugs need one or two faults at the right ones. So a chance has
// a mass: its weight, divided by how often its site has been reached. A fault strikes when enough mass has
// gone by. The profile says how much a whole run has, and the gap is set so that one to five fit. A rename
// that happens three times then gets nearly as many faults as a loop that turns a million times.
//
// That leaves the later part of a long run almost alone. So faults also come by the clock, in each run at a
// pace of its own: hardly any within a second, and dozens in ten minutes. The pace slackens as they come, so a
// client that retries until it succeeds gets the quiet spell that it needs, and is not taken for a livelock.
//
// Both spread faults evenly, and recovery code is tested only by a second fault soon after the first. So in
// some runs a fault has aftershocks, which come within a few chances of it.
//
// The injector has its own dice, so a strategy decides the same with or without it.

import (
	"math/bits"

	"github.com/racerepro/racerepro/internal/inproc/hosts"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// Kinds is a set of kinds of fault, one bit each.
type Kinds uint16

// Only returns the set that holds just kind.
func Only(kind hosts.Fault) Kinds { return 1 << kind }

func (k Kinds) first() hosts.Fault { return hosts.Fault(bits.TrailingZeros16(uint16(k))) }

// Chance is a moment at which a fault of one of several kinds could strike.
type Chance struct {
	Kinds Kinds
	// Site is equal for chances that are alike.
	Site uint32
	// Weight is from Light to Heavy.
	Weight int
	// Now is the virtual time since the run began.
	Now int64
}

// The weights of chances.
const (
	Light  = 1
	Medium = 4
	Heavy  = 32
)

const (
	// massUnit keeps the mass of a site's later chances from rounding to nothing.
	massUnit = 1 << 10
	// unseenExposure stands in for that of a kind which the first runs never met: a few chances, in a rare branch.
	unseenExposure = 2 * Heavy * massUnit
	// A run's faults by the clock come about every shortestPace, or up to 2^paceDoublings times as seldom.
	shortestPace  = 500e6
	paceDoublings = 7
	// One run in aftershockOdds has aftershocks. They come within the weight of one Heavy chance, or up to
	// 2^reachDoublings times that.
	aftershockOdds = 3
	reachDoublings = 5
)

// Injector draws the faults of one run.
type Injector struct {
	Dice
	// enabled holds the kinds that this run has.
	enabled Kinds
	kinds   [hosts.FaultCount]kindState
	// reach is the most weight from a fault to its aftershock, or 0 if the run has none.
	reach int
	// likely holds the enabled kinds that the first runs have met.
	likely Kinds
	// visits counts the chances at each site. Sites that collide only lose some mass.
	visits [1 << 12]uint32
	bias   bias
}

type kindState struct {
	// exposure is the mass so far, and the next fault comes when that reaches due. gap is the mean from one to the next.
	exposure, due, gap int
	// dueTime is when the next fault by the clock is due, or 0 before the first chance. pace is the mean between two.
	dueTime, pace int64
	// toAftershock is the weight that has yet to go by before one, or 0 if none is coming.
	toAftershock int
}

// Reset begins a run of s. Unless it draws, the injector only measures.
func (in *Injector) Reset(s *model.Schedule, draws bool) {
	// So many runs have no fault, since schedules go wrong without any too.
	const calmOdds = 8
	*in = Injector{Dice: Dice(Mix(s.Seed + 1))}
	if !draws || in.OneIn(calmOdds) {
		return
	}
	var seen Kinds
	for kind := range min(len(s.Exposure), len(in.kinds)) {
		if s.Exposure[kind] > 0 {
			seen |= 1 << kind
		}
	}
	in.enabled = in.drawKinds(seen)
	in.likely = in.enabled & seen
	sharers := max(bits.OnesCount16(uint16(in.likely)), 1)
	faults := [...]int{1, 1, 2, 2, 3, 5}[in.Below(6)]
	pace := int64(sharers) * shortestPace << in.Below(paceDoublings+1)
	for kind := range in.kinds {
		exposure := unseenExposure
		if seen&(1<<kind) != 0 {
			exposure = s.Exposure[kind]
		}
		k := &in.kinds[kind]
		k.gap = 1 + exposure*sharers/faults
		k.due = 1 + in.Below(k.gap)
		k.pace = pace
	}
	if in.OneIn(aftershockOdds) {
		in.reach = Heavy << in.Below(reachDoublings+1)
	}
}

// drawKinds leaves some out, since one kind often hides what another would show. It keeps one of those seen.
func (in *Injector) drawKinds(seen Kinds) Kinds {
	if in.OneIn(4) {
		return ^Kinds(0)
	}
	for {
		kinds := Kinds(in.Roll())
		if kinds&seen != 0 || seen == 0 {
			return kinds
		}
	}
}

// Offer reports whether a fault takes the chance, and which kind.
func (in *Injector) Offer(c Chance) (struck hosts.Fault, strikes bool) {
	visits := &in.visits[c.Site%uint32(len(in.visits))]
	*visits++
	mass := int(uint32(c.Weight*massUnit) / *visits)
	for rest := c.Kinds; rest != 0; rest &= rest - 1 {
		kind := rest.first()
		k := &in.kinds[kind]
		k.exposure += mass
		if !strikes && in.enabled&Only(kind) != 0 && (k.dueAsAftershock(c) || in.dueByMass(k) || in.dueByClock(k, c)) {
			struck, strikes = kind, true
		}
	}
	if strikes {
		in.Lean()
		in.planAftershock(struck)
	}
	return struck, strikes
}

// planAftershock lets two faults in three have one, which is of their own kind at least half the time.
func (in *Injector) planAftershock(kind hosts.Fault) {
	if in.reach == 0 || in.OneIn(3) {
		return
	}
	if in.likely != 0 && in.OneIn(2) {
		others := in.likely
		for range in.Below(bits.OnesCount16(uint16(others))) {
			others &= others - 1
		}
		kind = others.first()
	}
	in.kinds[kind].toAftershock = 1 + in.Below(in.reach)
}

func (k *kindState) dueAsAftershock(c Chance) bool {
	if k.toAftershock == 0 {
		return false
	}
	k.toAftershock = max(k.toAftershock-c.Weight, 0)
	return k.toAftershock == 0
}

func (in *Injector) dueByMass(k *kindState) bool {
	if k.exposure < k.due {
		return false
	}
	// A restart brings fresh mass. Without the growth, one fault could lead to the next for ever.
	k.due = k.exposure + 1 + in.Below(2*k.gap)
	k.gap += k.gap / 4
	return true
}

func (in *Injector) dueByClock(k *kindState, c Chance) bool {
	// Once it is due, a fault still waits for a few weighty chances, so that it is not always the first that gets it.
	const patience = 3 * Heavy
	begins := k.dueTime == 0
	if !begins && (c.Now < k.dueTime || in.Below(patience) >= c.Weight) {
		return false
	}
	k.dueTime = c.Now + 1 + int64(in.Below(int(2*k.pace)))
	k.pace += k.pace / 16
	return !begins
}

// bias is how the outcomes of one fault lean. Even odds would hardly ever lose all of many sectors, or just one.
type bias uint8

const (
	even bias = iota
	worst
	mostlyHarmless
	biasCount
)

// Lean draws the bias for a new fault. Offer does that for its own.
func (in *Injector) Lean() { in.bias = bias(in.Below(int(biasCount))) }

// Outcome picks one of n outcomes of the latest fault.
func (in *Injector) Outcome(n int) int {
	switch {
	case in.bias == even || in.OneIn(4):
		return in.Below(n)
	case in.bias == worst:
		return n - 1
	}
	return 0
}

// Exposure returns the mass that each kind's chances have had.
func (in *Injector) Exposure() []int {
	exposure := make([]int, len(in.kinds))
	for kind := range exposure {
		exposure[kind] = in.kinds[kind].exposure
	}
	return exposure
}
