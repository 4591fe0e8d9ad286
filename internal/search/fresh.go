package search

// Runs that each get a process of their own, for a test that changes package-level variables.
//
// Under go test a test runs once in its process. Later runs there may take the very same steps and still
// not meet what the first could: once a registry is full, nobody races to fill it. Giving each run its own
// process would be a hundred times slower, so only a share of the numbered runs get one.

import (
	"time"

	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/runner"
)

// Those runs are up to a tenth of all, and have up to a quarter of the time.
const freshRunsDivisor, freshTimeDivisor = 10, 4

// fresh is the source of those runs.
type fresh struct {
	*search
	number int
	began  time.Time
}

func newFresh(s *search) *fresh {
	f := &fresh{search: s, number: strategy.LearningRuns, began: time.Now()}
	for !s.owns(f.number) {
		f.number++
	}
	return f
}

func (f *fresh) Next() (trial, bool) {
	b := &f.budget
	needed := f.keepsState && f.runner.Isolated() == "" && f.offersChoice()
	enough := b.runs > 0 && f.number >= strategy.LearningRuns+b.runs/freshRunsDivisor ||
		b.time > 0 && time.Since(f.began) >= b.time/freshTimeDivisor
	return trial{schedule: f.result.Schedule(f.number), cold: true}, needed && !enough && b.allows(f.number)
}

func (f *fresh) Learn(*runner.Run) error {
	f.number += f.config.Shards
	return nil
}
