package triage

// How much work a finding gets.

import (
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/shrink"
)

// Care says how far to work a finding up.
type Care int

// The degrees of care.
const (
	// Unshrunk makes only the runs that a verdict needs. It is for a finding whose report nobody is waiting to read.
	Unshrunk Care = iota
	// Usual shrinks it as far as its own run says that it deserves.
	Usual
	// Grave shrinks it as a failure, which other runs may have shown it to be.
	Grave
)

// allowance is what shrinking one finding may take. The deciding pair may take as much again.
type allowance struct {
	shrink.Budget
	// guard is for tests that compute or wait so much within their steps that those measure nothing. For
	// any other, the budget ends long before, even on a busy machine.
	guard time.Duration
}

// A recorded step takes about a microsecond, and the first large cuts about ten attempts.
var (
	forFailure = allowance{shrink.Budget{Attempts: 3000, Steps: 20e6, Least: 20}, 3 * time.Minute}
	// A suite can have many warnings, and few are read. They get less, and little once a test has had plenty.
	forWarning     = allowance{shrink.Budget{Attempts: 300, Steps: 3e6, Least: 10}, time.Minute}
	forLateWarning = allowance{shrink.Budget{Attempts: 60, Steps: 1e6}, 15 * time.Second}
)

// plenty is how many of a search's findings get their full allowance.
const plenty = 3

func (t *Triage) allowance(c *Case, care Care) allowance {
	switch {
	case t.shrinkTime > 0:
		return allowance{guard: t.shrinkTime}
	case care == Grave || !c.Doubtful():
		return forFailure
	case t.shrunk >= plenty:
		return forLateWarning
	case c.Finding.Severity(finding.Evidence{EndsElsewhere: true}) == finding.Failure:
		return forFailure
	}
	return forWarning
}

// time stretches the guard where the least number of runs would not fit in it. A time that the user gave stays as it is.
func (a allowance) time(slowest time.Duration) time.Duration {
	const margin = 2 // a recorded run is slower than one of a search
	return max(a.guard, margin*time.Duration(a.Least)*slowest)
}

// forDeciding returns what the search for the two operations may take after shrinking with a.
func (a allowance) forDeciding() allowance {
	if a.Budget == (shrink.Budget{}) {
		a = forFailure
	}
	a.Least = 0 // a bisection that is given up has shown nothing
	return a
}
