package search

// Counting runs, and passing on what they show.

import (
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// account counts one run and tells the listener, unless the run shows that the search cannot go on.
func (s *search) account(seen *Sighting, steps int64) error {
	if err := s.checkControl(&seen.Facts); err != nil || s.done {
		return err
	}
	if seen.Unfinished.Text != "" {
		return s.outlast(seen)
	}
	s.count(1, steps)
	s.noteSkip(seen.Skipped)
	seen.Status = s.status()
	seen.Allow = s.allowance
	before := s.budget.elapsed()
	enough, err := s.listener.Hear(seen)
	s.budget.heard(s.budget.elapsed() - before)
	s.done = enough
	if err != nil || s.done {
		return err
	}
	return s.outlastPostponed()
}

func (s *search) count(runs int, steps int64) {
	s.result.Runs += runs
	s.result.Steps += steps
	if s.config.Progress != nil {
		s.config.Progress(s.result.Runs)
	}
}

// checkControl acts on a run that racerepro did not fully control. That may end the search or restart it.
func (s *search) checkControl(facts *wire.Facts) error {
	switch {
	case facts.Nested:
		s.result.Nested, s.done = true, true
	case facts.Foreign && s.runner.Isolated() == "":
		return s.runner.Isolate("it uses a goroutine that an earlier run started")
	case facts.Uncontrolled.Text != "":
		s.result.Inconclusive, s.done = facts.Uncontrolled, true
	}
	if s.result.Inexact.Text == "" {
		s.result.Inexact = facts.Inexact
	}
	if s.result.Unvaried.Text == "" {
		s.result.Unvaried = facts.Unvaried
	}
	return nil
}
