package strategy

// Which strategy each run of the automatic search gets.
//
// The first runs learn the program's size. That picks a portfolio, which the later runs cycle through
// by their numbers: run 25 of a program with 500 contested steps gets mediumPortfolio[25%11].

import "github.com/racerepro/racerepro/internal/inproc/model"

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
	tinyRun   = 50
	earlyRuns = 200
)

// learningPortfolio has runs in which goroutines keep abreast, and runs in which one gets far ahead,
// since they reach different code.
var learningPortfolio = [LearningRuns]string{
	model.Default, model.Sites, model.POS, model.Random, model.PCT,
	model.POS, model.Sites, model.Random, model.Sites, model.Sites,
}

// The lengths of these are prime, so that every shard gets its share of each strategy.
var (
	earlyPortfolio = []string{
		model.Revisit, model.Sites, model.Revisit, model.Revisit, model.POS, model.Revisit,
		model.Sites, model.Revisit, model.Revisit, model.Sites, model.Revisit,
	}
	smallPortfolio = []string{
		model.Sites, model.POS, model.Sites, model.Random, model.Sites, model.PCT,
		model.POS, model.Sites, model.Revisit, model.Sites, model.POS,
	}
	mediumPortfolio = []string{
		model.Sites, model.POS, model.Sites, model.Sites, model.Random, model.Sites,
		model.PCT, model.Sites, model.Revisit, model.Sites, model.Sites,
	}
	longPortfolio = []string{
		model.Sites, model.Random, model.Sites, model.Sites, model.PCT, model.Sites, model.Sites,
	}
)

func autoStrategy(profile *model.Profile, run int) string {
	if run >= LearningRuns {
		portfolio := portfolioFor(profile, run)
		return portfolio[run%len(portfolio)]
	}
	name := learningPortfolio[run]
	if name == model.POS && profile.Steps > longRun { // it would switch at every step
		return model.Random
	}
	return name
}

func portfolioFor(profile *model.Profile, run int) []string {
	switch {
	case profile.Steps > longRun:
		return longPortfolio
	case profile.Steps > smallRun:
		return mediumPortfolio
	case early(profile, run):
		return earlyPortfolio
	}
	return smallPortfolio
}

// early reports whether a run is among the first of a tiny program.
func early(profile *model.Profile, run int) bool { return run < earlyRuns && profile.Majors <= tinyRun }

// earlierRevisits counts the runs before this one to which earlyPortfolio gives Revisit.
func earlierRevisits(run int) (n int) {
	for earlier := range run {
		if earlyPortfolio[earlier%len(earlyPortfolio)] == model.Revisit {
			n++
		}
	}
	return n
}
