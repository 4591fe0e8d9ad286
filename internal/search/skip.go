package search

// Tests that skip themselves.
//
// A test counts as skipped only while every run has skipped. Most skip before they do anything, and
// cost two runs. One that skips "if the worker has not started yet" has met a choice by then, so the
// search goes on: with a tenth of its time, and with all of it once a run gets past the skip.

import (
	"cmp"

	"github.com/racerepro/racerepro/internal/runner"
)

const skippingShare = 10

// beginSkipping takes a first run that skipped, and a repeat of it in the same process.
func (s *search) beginSkipping(first, again *runner.Run) {
	s.result.Skipped = true
	s.result.SkipsOnce = again.Passed && !again.Skipped
	s.done = s.result.SkipsOnce || !first.Profile.OffersChoice()
	if s.budget.time > 0 {
		s.budget.time = max(s.budget.time/skippingShare, 1) // a zero would lift the limit
	}
}

// noteSkip is told of each run that counts.
func (s *search) noteSkip(skipped bool) {
	if skipped || !s.result.Skipped {
		return
	}
	s.result.Skipped = false
	if s.budget.time > 0 {
		s.budget.time = cmp.Or(s.config.Time, DefaultTime)
	}
}
