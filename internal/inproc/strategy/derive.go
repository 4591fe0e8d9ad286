package strategy

// From a search's seed and a run's number to that run's schedule.
//
// A schedule depends on nothing but those two and what the search has learned, so any worker can make any
// run. Each run has its own dice, which are rolled in a fixed order: the seed, whether to stall, whether to
// be coarse, and last the strategy's own parameters. One roll more or fewer would change every schedule
// that a -seed stands for.

import "github.com/racerepro/racerepro/internal/inproc/model"

// longRun is the number of contested steps above which a run of a named strategy switches less.
const longRun = 1500

// draw is what a strategy's parameters are drawn from.
type draw struct {
	Dice
	wheel  wheel
	search *model.Search
	run    int
}

func newDraw(search *model.Search, run int) *draw {
	return &draw{Dice: Dice(Mix(search.Seed) + Mix(uint64(run))), search: search, run: run}
}

// Derive fills in s as the run of a search with the given number. Run 0 follows the default policy.
func Derive(s *model.Schedule, search *model.Search, run int) {
	const seedBits = 40 // eight characters of a seed token
	d := newDraw(search, run)
	*s = model.Schedule{
		Strategy: model.Default, Seed: d.Roll() >> (64 - seedBits),
		Points: s.Points[:0], Leaders: s.Leaders[:0], Branches: s.Branches[:0],
	}
	if run == 0 {
		return
	}
	profile := &search.Profile
	s.Strategy = search.Strategy
	s.Steps = profile.Steps
	s.Patience = patience(profile)
	s.Exposure = profile.Exposure
	if d.OneIn(2) {
		s.Stall = search.Stall
	}
	if s.Strategy == model.Auto {
		drawAuto(s, d)
		return
	}
	if run >= LearningRuns { // the profile must see the minor operations too
		s.Coarse = !d.OneIn(fineOdds(profile))
	}
	kind := &table[indexOf(s.Strategy)]
	if kind.draw != nil {
		kind.draw(s, d)
	}
}

// fineOdds returns the n for which one run in n may preempt before minor operations too.
func fineOdds(p *model.Profile) int {
	if p.Steps > longRun {
		return 8
	}
	return 4
}

// patience returns how many steps may change nothing before that is a livelock.
func patience(p *model.Profile) int {
	const (
		// least covers a wait that the learning runs happened not to show.
		least = 100_000
		// margin allows for a schedule that starves the awaited goroutine far longer than they did.
		margin = 20
	)
	return max(least, margin*p.LongestIdle)
}

// Lazy reports whether a run forgoes preempting a goroutine that is about to wait for a channel anyway,
// except at a change point. That halves the switches of a long pipeline.
func Lazy(s *model.Schedule) bool {
	if s.Strategy == model.Aim {
		return s.Coarse && thrifty(s)
	}
	return s.Coarse && s.Steps > longRun
}
