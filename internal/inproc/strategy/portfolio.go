package strategy

import (
	"math/bits"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// LearningRuns is how many runs at the start of a search add to its profile.
const LearningRuns = 10

const (
	// Up to smallRun contested steps, a program has few enough schedules for chance to reach most.
	smallRun = 120
	// Above longRun, switching at every step costs most and finds least, since no goroutine gets far
	// ahead of another.
	longRun = 1500
	// A program with up to tinyRun major steps gets earlyPortfolio for earlyRuns. By then that has
	// little new to offer.
	tinyRun, earlyRuns = 50, 200
)

// Portfolios are cycled through by run number. Their lengths are prime, so that every shard gets its share of each.
var (
	earlyPortfolio  = []string{model.Revisit, model.Sites, model.Revisit, model.Revisit, model.POS, model.Revisit, model.Sites, model.Revisit, model.Revisit, model.Sites, model.Revisit}
	smallPortfolio  = []string{model.Sites, model.POS, model.Sites, model.Random, model.Sites, model.PCT, model.POS, model.Sites, model.Revisit, model.Sites, model.POS}
	mediumPortfolio = []string{model.Sites, model.POS, model.Sites, model.Sites, model.Random, model.Sites, model.PCT, model.Sites, model.Revisit, model.Sites, model.Sites}
	longPortfolio   = []string{model.Sites, model.Random, model.Sites, model.Sites, model.PCT, model.Sites, model.Sites}
)

// learningPortfolio has runs in which goroutines keep abreast, and runs in which one gets far ahead,
// since they reach different code.
var learningPortfolio = [LearningRuns]string{1: model.Sites, model.POS, model.Random, model.PCT, model.POS, model.Sites, model.Random, model.Sites, model.Sites}

func early(profile *model.Profile, run int) bool { return run < earlyRuns && profile.Majors <= tinyRun }

func mix(profile *model.Profile, run int) string {
	portfolio := smallPortfolio
	switch {
	case run < LearningRuns && profile.Steps > longRun && learningPortfolio[run] == model.POS:
		return model.Random
	case run < LearningRuns:
		return learningPortfolio[run]
	case profile.Steps > longRun:
		portfolio = longPortfolio
	case profile.Steps > smallRun:
		portfolio = mediumPortfolio
	case early(profile, run):
		portfolio = earlyPortfolio
	}
	return portfolio[run%len(portfolio)]
}

// earlierRevisits counts the runs before this one to which earlyPortfolio gives Revisit.
func earlierRevisits(run int) (n int) {
	for earlier := range run {
		if earlyPortfolio[earlier%len(earlyPortfolio)] == model.Revisit {
			n++
		}
	}
	return n
}

// Derive fills in s as the run of a search with the given number. Run 0 follows the default policy.
func Derive(s *model.Schedule, search *model.Search, run int) {
	d, profile := Dice(Mix(search.Seed)+Mix(uint64(run))), &search.Profile
	*s = model.Schedule{Strategy: search.Strategy, Seed: d.Roll() >> 24, Points: s.Points[:0]}
	if run == 0 {
		s.Strategy = model.Default
		return
	}
	s.Steps, s.Patience = profile.Steps, Patience(profile)
	if d.OneIn(2) {
		s.Stall = search.Stall
	}
	auto := s.Strategy == model.Auto
	if auto {
		s.Strategy = mix(profile, run)
	}
	if s.Strategy == model.Sites && run == 1 {
		s.Depth, s.Stall = youngestFirst, 0 // the opposite of run 0
		return
	} else if s.Strategy == model.Sites && len(profile.Sites) == 0 {
		s.Strategy = model.PCT
	}
	fineOdds := 4
	if profile.Steps > longRun {
		fineOdds = 8
	}
	s.Coarse = run >= LearningRuns && !d.OneIn(fineOdds)
	switch s.Strategy {
	case model.Sites:
		var minor bool
		s.Points, minor = drawPoints(s.Points, &d, profile)
		s.Coarse, s.Depth = s.Coarse && !minor, [8]int{youngestFirst, oldestFirst}[d.Below(8)]
	case model.PCT:
		if s.Depth = 1 + d.Below(4); s.Coarse {
			s.Steps = profile.Majors
		}
	case model.Revisit:
		if s.Coarse = true; !early(profile, run) {
			s.Depth = d.Below(max(bits.Len(uint(profile.Majors))-2, 1))
		} else {
			s.Seed = s.Seed>>patternBits<<patternBits | gapPattern(int(Mix(search.Seed)>>40)+earlierRevisits(run))
		}
	case model.Random:
		if auto && profile.Steps > longRun {
			s.Depth = 2 + d.Below(bits.Len(uint(profile.Steps))-4)
		} else if auto {
			s.Depth = d.Below(3)
		}
	}
}

// Patience returns how many steps may change nothing, given what a healthy run looked like.
func Patience(p *model.Profile) int { return max(100_000, 20*p.Lull) }

// Lazy reports whether a run forgoes preempting a goroutine that is about to wait for a channel anyway,
// except at a change point. That halves the switches of a long pipeline.
func Lazy(s *model.Schedule) bool { return s.Coarse && s.Steps > longRun }
