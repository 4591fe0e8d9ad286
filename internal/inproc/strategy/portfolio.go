package strategy

import (
	"math/bits"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// LearningRuns is how many runs at the start of a search add to its profile.
const LearningRuns = 8

// A run counts as long above this many contested steps. Switching at every step then costs most
// and finds least, since no goroutine gets far ahead of another.
const longRun = 1500

// Portfolios are cycled through by run number.
var (
	shortPortfolio = []string{model.Sites, model.POS, model.Sites, model.Random, model.Sites, model.PCT, model.POS}
	longPortfolio  = []string{model.Sites, model.Random, model.Sites, model.PCT, model.Sites}
)

// Derive fills in s as the run of a search with the given number. Run 0 follows the default policy.
func Derive(s *model.Schedule, search *model.Search, run int) {
	d, profile := Dice(Mix(search.Seed)+Mix(uint64(run))), &search.Profile
	*s = model.Schedule{Strategy: search.Strategy, Seed: d.Roll() >> 24, Points: s.Points[:0]}
	if run == 0 {
		s.Strategy = model.Default
		return
	}
	s.Steps, s.Patience = profile.Steps, Patience(profile)
	if d.Below(5) < 2 {
		s.Stall = search.Stall
	}
	auto, long := s.Strategy == model.Auto, profile.Steps > longRun
	switch {
	case auto && run < LearningRuns && (long || run%2 == 0):
		s.Strategy = model.Random
	case auto && run < LearningRuns:
		s.Strategy = model.POS
	case auto && long:
		s.Strategy = longPortfolio[run%len(longPortfolio)]
	case auto:
		s.Strategy = shortPortfolio[run%len(shortPortfolio)]
	}
	if s.Strategy == model.Sites && len(profile.Sites) == 0 {
		s.Strategy = model.PCT
	}
	switch s.Strategy {
	case model.Sites:
		s.Points = drawPoints(s.Points, &d, profile.Sites)
	case model.PCT:
		s.Depth = 1 + d.Below(4)
	case model.Random:
		if auto && long {
			s.Depth = 2 + d.Below(bits.Len(uint(profile.Steps))-4)
		} else if auto {
			s.Depth = d.Below(3)
		}
	}
}

// Patience returns how many steps may change nothing, given what a healthy run looked like.
func Patience(p *model.Profile) int { return max(100_000, 20*p.Lull) }
