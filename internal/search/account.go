package search

// Counting runs, and passing on what they show.

import (
	"fmt"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/proc"
)

// account counts one run and tells the listener, unless the run shows that the search cannot go on.
func (s *search) account(seen *Sighting, steps int64) error {
	if err := s.checkControl(&seen.Facts); err != nil || s.done {
		return err
	}
	s.count(1, steps)
	s.leftovers = s.leftovers || len(seen.Findings) > 0
	seen.Status = s.status()
	began := time.Now()
	enough, err := s.listener.Hear(seen)
	s.budget.excused += time.Since(began)
	s.done = enough
	return err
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
	shared := s.runner.Isolated() == ""
	switch {
	case facts.Nested:
		s.result.Nested, s.done = true, true
	case facts.Foreign && shared:
		return s.runner.Isolate("it uses a goroutine that an earlier run started")
	case facts.Uncontrolled.Text != "":
		s.result.Inconclusive, s.done = facts.Uncontrolled, true
	case facts.Unfinished.Text != "" && shared && s.leftovers:
		return s.runner.Isolate("a run did not finish after earlier ones in its process")
	case facts.Unfinished.Text != "":
		why := facts.Unfinished
		why.Text = fmt.Sprintf("run %d did not finish in time: %s", s.result.Runs+1, why.Text)
		s.result.Inconclusive, s.done = why, true
		s.result.Slow = facts.Unfinished.Text != proc.NoPoint
	}
	if s.result.Inexact.Text == "" {
		s.result.Inexact = facts.Inexact
	}
	return nil
}
