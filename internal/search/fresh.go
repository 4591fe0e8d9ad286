package search

// Runs that each get a process of their own, for a test that changes package-level variables.
//
// Under go test a test runs once in its process. Later runs there may take the very same steps and still
// not meet what the first could: once a registry is full, nobody races to fill it. Giving each run its own
// process would be a hundred times slower, so only bursts of the numbered runs get one: from run 10, from
// 1,000, and then each time that the number has doubled.

import (
	"math"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/runner"
)

const (
	longestBurst = 100
	// A burst is up to a tenth of all runs, and together they have up to a quarter of the time.
	burstRunsDivisor, burstTimeDivisor = 10, 4
)

// fresh is the source of those runs, from the one numbered number.
type fresh struct {
	*search
	number int
	spent  time.Duration
	began  time.Time
}

// bursts returns where the latest burst up to a run began, and where the next one does.
func bursts(number int) (latest, next int) {
	latest, next = strategy.LearningRuns, DefaultRuns
	for next <= number {
		latest, next = next, 2*next
	}
	return latest, next
}

func (f *fresh) needed() bool {
	if f.config.Warm {
		return false
	}
	limit := f.budget.time
	if f.budget.shared() { // how much it will get in all is unknown
		limit = f.budget.elapsed() + time.Until(f.config.Share.Turn().Ends)
	}
	affordable := limit == 0 || f.spent < limit/burstTimeDivisor
	return f.keepsState && f.runner.Isolated() == "" && f.result.Series.Profile.OffersChoice() && affordable
}

// sharedUntil returns the number of the next run after this one that may need a fresh process.
func (f *fresh) sharedUntil(number int) int {
	if !f.needed() {
		return math.MaxInt
	}
	_, next := bursts(number)
	return next
}

func (f *fresh) Next() (trial, bool) {
	length := longestBurst
	if f.budget.runs > 0 {
		length = min(length, f.budget.runs/burstRunsDivisor)
	}
	start, _ := bursts(f.number)
	if !f.needed() || f.number >= start+length || !f.budget.allows(f.number) {
		return trial{}, false
	}
	f.reach(f.number)
	f.began = time.Now()
	return trial{schedule: f.result.Schedule(f.number), cold: true}, true
}

func (f *fresh) Learn(run *runner.Run) error {
	f.learnFrom(f.number, run)
	f.number += f.config.Shards
	f.spent += time.Since(f.began)
	return nil
}
