package strategy

// How each run of the automatic search is drawn.
//
// A tactic is one way to draw a run. The first runs have theirs from a fixed list, and the later ones by
// the shares in the guidance, which follow results: see Learner.

import (
	"math/bits"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// LearningRuns is how many runs at the start of a search add to its profile.
const LearningRuns = 10

type tactic int

const (
	holding   tactic = iota // hold a goroutine back at a site, until the others block
	windowing               // hold it back until another has got to a certain point
	tossing                 // toss a coin at each gap
	following               // branch from a run that showed something new
	pursuing                // branch from a run that met a goal
	closing                 // close a lock-order cycle
	sampling                // POS
	walking                 // a random walk
	changing                // PCT
	tacticCount
)

var tactics = [tacticCount]struct {
	draw func(*model.Schedule, *draw)
	// share is its weight while it shows nothing new.
	share int
}{
	holding:   {drawHolds, 36},
	windowing: {drawWindows, 40},
	tossing:   {drawTosses, 10},
	following: {drawFromLead, 8},
	pursuing:  {drawFromGoal, 40},
	closing:   {drawAtCycle, 4},
	sampling:  {drawSampling, 6},
	walking:   {drawWalk, 4},
	changing:  {drawChanges, 2},
}

// opening has runs in which goroutines keep abreast, and runs in which one gets far ahead, since they reach
// different code. Runs 0 and 1 follow the default policy and its opposite.
var opening = [LearningRuns]tactic{
	2: sampling, 3: walking, 4: tossing, 5: holding, 6: tossing, 7: holding, 8: tossing, 9: holding,
}

// openingTactic spends no run on coins if the only gaps so far are in loops, where a hold aims better.
func (d *draw) openingTactic() tactic {
	if opening[d.run] == tossing && tossOutcomes(d.search.Guidance.Targets) == 1 {
		return holding
	}
	return opening[d.run]
}

// chooseTactic also leaves d.wheel ready for the tactic's own choices.
func (d *draw) chooseTactic() tactic {
	start := Mix(d.search.Seed + 1)
	d.wheel = wheel{point: Mix(start) + uint64(d.run)*secondTurn, dice: Dice(Mix(start + uint64(d.run)))}
	if d.run < LearningRuns {
		return d.openingTactic()
	}
	shares := wheel{point: start + uint64(d.run)*firstTurn}
	return tactic(max(shares.among(d.search.Guidance.Shares...), 0))
}

func drawAuto(s *model.Schedule, d *draw) {
	if d.run == 1 {
		s.Strategy, s.Order, s.Stall = model.Sites, model.YoungestFirst, 0
		return
	}
	if d.run >= LearningRuns { // the profile must see the minor operations too
		s.Coarse = !d.OneIn(4) && !d.ordersTimers(s) || thrifty(s)
	}
	s.Strategy = model.Aim
	tactics[d.chooseTactic()].draw(s, d)
}

// ordersTimers reports whether a run is to preempt before minor operations for the sake of timers. Setting one
// is minor, but under a stall it matters who does so first. Likelier bugs get the first runs.
func (d *draw) ordersTimers(s *model.Schedule) bool {
	const from = 50
	return d.run >= from && s.Stall > 0 && d.search.Profile.TimersRace
}

// thrifty reports whether a run forgoes what costs a switch at nearly every step. The longer the test, the
// more of its runs do: in a long one that costs most and finds least, since no goroutine gets far ahead.
func thrifty(s *model.Schedule) bool {
	// Half the runs of a test with halfway contested steps are thrifty. One in lavishOdds never is.
	const halfway, lavishOdds = 2000, 32
	steps := uint64(min(max(s.Steps, 0), lavishOdds*halfway))
	whole := min(steps*steps+halfway*halfway, lavishOdds*halfway*halfway)
	return Mix(s.Seed)%whole >= halfway*halfway
}

func drawSampling(s *model.Schedule, d *draw) {
	s.Strategy = model.POS
	if thrifty(s) {
		drawWalk(s, d)
	}
}

func drawWalk(s *model.Schedule, d *draw) {
	s.Strategy = model.Random
	s.Stickiness = d.Below(3)
	if thrifty(s) {
		s.Stickiness = 2 + d.Below(max(bits.Len(uint(s.Steps))-4, 1))
	}
}

func drawChanges(s *model.Schedule, d *draw) {
	s.Strategy = model.PCT
	drawPCT(s, d)
}

// drawTosses mostly has even odds. Most check-then-act bugs lie in gaps, and a few goroutines have few
// enough of those to hit three or four at once.
func drawTosses(s *model.Schedule, d *draw) {
	w := &d.wheel
	// Tests tend to start goroutines in the order in which they expect them to act.
	s.Order = [...]model.Order{model.OldestFirst, model.RandomOrder}[w.among(1, 1)]
	s.Stickiness = 1 + w.among(29, 1, 1, 1)
	s.Seed = s.Seed>>coinBits<<coinBits | bits.Reverse64(w.point)%(1<<coinBits)
}

// tossOutcomes estimates in how many ways the coins can fall in the party where they have most, up to the
// number that a default search could try. Gaps in loops do not count, since they get few coins.
func tossOutcomes(targets []model.Target) int {
	const loop, mostCoins = 4, 6
	var coins [65]int // by the party's lowest bit
	for i := range targets {
		if t := &targets[i]; t.Gap && t.Count <= loop {
			coins[bits.TrailingZeros64(t.Party)] += min(t.Count, evenGaps)
		}
	}
	return 1 << min(slices.Max(coins[:]), mostCoins)
}

// drawAtCycle holds each of a cycle's goroutines back where it has one lock and is about to ask for the next.
func drawAtCycle(s *model.Schedule, d *draw) {
	cycles := d.search.Guidance.Cycles
	cycle := &cycles[d.wheel.Below(len(cycles))]
	fromFirst := d.OneIn(2)
	for _, site := range cycle.Sites {
		point := model.ChangePoint{Site: site, Nth: 1, All: true}
		if !fromFirst {
			point.Nth = drawOccurrence(d, d.countAt(site))
			point.All = len(cycle.Sites) == 1 || d.OneIn(2)
		}
		s.Points = append(s.Points, point)
	}
	s.Coarse = false
}

func (d *draw) countAt(site uint32) int {
	for _, t := range d.search.Guidance.Targets {
		if t.Site == site {
			return t.Count
		}
	}
	return 1
}
