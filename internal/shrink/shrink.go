// Package shrink turns a failing run into one with as few preemptions, stalls and other choices as
// it can find that still fails in the same way.
//
// It edits the run as a list of segments. The engine follows such a list loosely, and reports the
// run that really happened, which becomes the next list to edit.
package shrink

import (
	"cmp"
	"context"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// Try makes a run of model.Plan or model.Delay, and returns its record and whether it fails in the same way.
type Try func(strategy string, segments []model.Segment, departures []model.Departure) (model.Record, bool)

type shrinker struct {
	best  model.Record
	try   Try
	ctx   context.Context
	gains int
}

// Shrink returns the simplest failing run that it finds before ctx ends. Whatever the time, it tries
// the default policy and the run without its stalls.
func Shrink(ctx context.Context, start model.Record, try Try) model.Record {
	s := &shrinker{ctx: ctx, best: start, try: try}
	if len(start.Departures) == 0 || s.attempt(nil, nil) {
		return s.best
	}
	if start.Stalls > 0 {
		segments := slices.Clone(start.Segments)
		for i := range segments {
			segments[i].Stalls = 0
		}
		s.attempt(segments, start.Choices())
	}
	s.holdAtGaps(start.Gaps, start.Choices())
	for gains := -1; gains != s.gains && !s.late(); {
		gains = s.gains
		s.dropStalls()
		s.truncate()
		s.dropChoices()
		s.dropGoroutines()
		s.editSegments(remove)
		s.editSegments(extend)
		s.editSegments(merge)
		if gains == s.gains {
			s.reorder()
		}
	}
	return s.best
}

func (s *shrinker) late() bool { return s.ctx.Err() != nil }

// compare puts needing no stall first, since that decides whether an assertion is only a warning.
func compare(a, b *model.Record) int {
	return cmp.Or(
		cmp.Compare(slowness(a), slowness(b)), cmp.Compare(a.Preemptions, b.Preemptions),
		cmp.Compare(a.Stalls, b.Stalls), cmp.Compare(len(a.Departures), len(b.Departures)), cmp.Compare(len(a.Segments), len(b.Segments)),
	)
}

func slowness(r *model.Record) int {
	if r.Slow {
		return 1
	}
	return 0
}

func (s *shrinker) attempt(segments []model.Segment, choices []model.Departure) bool {
	return s.accept(s.try(model.Plan, segments, choices))
}

func (s *shrinker) accept(record model.Record, fails bool) bool {
	if !fails || compare(&record, &s.best) >= 0 {
		return false
	}
	s.best = record
	s.gains++
	return true
}

func (s *shrinker) attemptSegments(segments []model.Segment) bool {
	return !s.late() && s.attempt(segments, s.best.Choices())
}

// chunks calls edit on ever smaller spans of a list, whose length changes as edits succeed.
func (s *shrinker) chunks(length func() int, edit func(from, to int)) {
	for size := length(); size > 0; size = min(size/2, length()) {
		for to := length(); to > 0 && !s.late(); to = min(to-size, length()) {
			edit(max(to-size, 0), to)
		}
	}
}

func (s *shrinker) dropStalls() {
	stalling := func() (indexes []int) {
		for i, segment := range s.best.Segments {
			if segment.Stalls > 0 {
				indexes = append(indexes, i)
			}
		}
		return indexes
	}
	s.chunks(func() int { return len(stalling()) }, func(from, to int) {
		segments := slices.Clone(s.best.Segments)
		for _, i := range stalling()[from:to] {
			segments[i].Stalls = 0
		}
		s.attempt(segments, s.best.Choices())
	})
	for i := 0; i < len(s.best.Segments); i++ {
		if segments := s.best.Segments; segments[i].Stalls > 1 {
			segments = slices.Clone(segments)
			if segments[i].Stalls--; s.attemptSegments(segments) {
				i--
			}
		}
	}
}

// truncate looks for the point after which the default policy will do.
func (s *shrinker) truncate() {
	segments, choices := s.best.Segments, s.best.Choices()
	for low, high := 0, len(segments); low < high && !s.late(); {
		middle := (low + high) / 2
		record, fails := s.try(model.Plan, segments[:middle], choices)
		if !fails {
			low = middle + 1
			continue
		}
		if high = middle; compare(&record, &s.best) < 0 {
			s.best = record
			s.gains++
		}
	}
}

func (s *shrinker) dropChoices() {
	s.chunks(func() int { return len(s.best.Choices()) }, func(from, to int) {
		s.attempt(s.best.Segments, slices.Delete(s.best.Choices(), from, to))
	})
}

// dropGoroutines leaves whole goroutines to the default policy, which runs them when nothing else is planned.
func (s *shrinker) dropGoroutines() {
	var paths []string
	seen := map[string]bool{}
	for _, segment := range s.best.Segments {
		if !seen[segment.Goroutine] {
			seen[segment.Goroutine], paths = true, append(paths, segment.Goroutine)
		}
	}
	s.chunks(func() int { return len(paths) }, func(from, to int) {
		dropped := map[string]bool{}
		for _, path := range paths[from:to] {
			dropped[path] = true
		}
		kept := slices.DeleteFunc(slices.Clone(s.best.Segments), func(segment model.Segment) bool { return dropped[segment.Goroutine] })
		if s.attemptSegments(kept) {
			paths = slices.Delete(paths, from, to)
		}
	})
}

// An edit changes a span of a copy of the segments.
type edit func(segments []model.Segment, from, to int) []model.Segment

// remove leaves the span's steps to each goroutine's next segment.
func remove(segments []model.Segment, from, to int) []model.Segment {
	stalls := 0
	for _, segment := range segments[from:to] {
		stalls += segment.Stalls
	}
	if to < len(segments) {
		segments[to].Stalls += stalls
	}
	return slices.Delete(segments, from, to)
}

// extend lets each goroutine in the span run until it blocks.
func extend(segments []model.Segment, from, to int) []model.Segment {
	for i := from; i < to; i++ {
		segments[i].Until = model.Unbounded
	}
	return segments
}

// merge gives each goroutine in the span all its steps there at once, and those of its next segment.
func merge(segments []model.Segment, from, to int) []model.Segment {
	if to == from+1 {
		if next := slices.IndexFunc(segments[to:], func(s model.Segment) bool { return s.Goroutine == segments[from].Goroutine }); next >= 0 {
			segments[from].Until = segments[to+next].Until
		}
		return segments
	}
	until := map[string]int{}
	for _, segment := range segments[from:to] {
		until[segment.Goroutine] = segment.Until
	}
	for i := from; i < to; i++ {
		segments[i].Until = until[segments[i].Goroutine]
	}
	return segments
}

func (s *shrinker) editSegments(change edit) {
	s.chunks(func() int { return len(s.best.Segments) }, func(from, to int) {
		edited := change(slices.Clone(s.best.Segments), from, to)
		if !slices.Equal(edited, s.best.Segments) {
			s.attemptSegments(edited)
		}
	})
}

// reorder gets past cases where no single edit helps, by removing one segment and extending another near it.
func (s *shrinker) reorder() {
	const reach, longest = 4, 40
	segments := s.best.Segments
	if s.best.Preemptions < 2 || len(segments) > longest {
		return
	}
	for i := range segments {
		for j := max(i-reach, 0); j < min(i+reach, len(segments)); j++ {
			if i != j && s.attemptSegments(remove(extend(slices.Clone(segments), j, j+1), i, i+1)) {
				return
			}
		}
	}
}
