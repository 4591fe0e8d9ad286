package search

// Learning from runs, without the result depending on how many workers made them.
//
// The numbered runs come in generations, which begin at fixed numbers. All runs of one are derived from the
// same guidance. Their lessons go to the learner in the order of their numbers, and take effect only when the
// next generation begins. With one shard, those begin at runs 10, 16, 22, 28, 35, 43 and so on.

import (
	"fmt"
	"maps"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/runner"
)

// generation is the one in progress.
type generation struct {
	// first is the number of its first run, and end that of the next generation's.
	first, end int
}

// generationAt returns the generation that begins with this run. A lesson is put to use soon, and yet a
// million runs make the workers wait for each other only fifty times.
func generationAt(first, shards int) generation {
	const shortest, growth = 6, 4
	return generation{first, first + shards*max(shortest, first/shards/growth)}
}

// reach begins a new generation, if the run with this number is past the present one.
func (s *search) reach(number int) {
	if number < s.generation.end {
		return
	}
	s.countUpTo(number)
	s.generation = generationAt(number, s.config.Shards)
	s.guide()
}

func (s *search) guide() {
	if series := &s.result.Series; series.Strategy == model.Auto {
		series.Guidance = s.learner.Guide(&series.Profile)
	}
}

// countUpTo tells the learner of the generation's runs before this one.
func (s *search) countUpTo(end int) {
	for number := s.generation.first; number < min(end, s.generation.end); number += s.config.Shards {
		s.learner.Count(&s.result.Series, number)
	}
}

// learn takes in the lesson of a numbered run.
func (s *search) learn(number int, lesson *model.Lesson) {
	s.learner.Learn(&s.result.Series, number, lesson)
	s.noteOrders(number/s.config.Shards + 1)
}

// learnFrom is learn for a run that was made on its own.
func (s *search) learnFrom(number int, run *runner.Run) {
	if !run.Stopped() {
		s.learn(number, &run.Lesson)
	}
}

// noteOrders is told how many runs it has taken to show all the orders so far.
func (s *search) noteOrders(runs int) {
	if s.learner.Orders() > s.result.Orders {
		s.result.Orders, s.grewAt = s.learner.Orders(), runs
	}
}

// growing reports whether the later half of the runs has shown an order that the earlier half had not.
func (s *search) growing() bool { return s.grewAt > (s.result.Runs+1)/2 }

func (s *search) noteDeadlock(facts *wire.Facts) {
	s.deadlocked = s.deadlocked || slices.ContainsFunc(facts.Findings, func(f finding.Finding) bool { return f.Kind == finding.Deadlock })
}

// noteCycles says how hard the search has tried to turn each lock-order warning into a deadlock.
func (s *search) noteCycles() {
	if s.deadlocked {
		return
	}
	// Several cycles may be known by one line.
	aimed := map[string]int{}
	for _, cycle := range s.learner.Cycles() {
		if cycle.Runs > 0 {
			aimed[cycle.At.Location()] += cycle.Runs
		}
	}
	for _, place := range slices.Sorted(maps.Keys(aimed)) {
		runs := fmt.Sprintf("%d runs that were", aimed[place])
		if aimed[place] == 1 {
			runs = "1 run that was"
		}
		s.note("the lock-order cycle at %s did not deadlock in %s aimed at it", place, runs)
	}
}
