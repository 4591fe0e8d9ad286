package search

// Deciding which findings are new, and how grave each is.

import (
	"cmp"
	"maps"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// Found is a finding, with the run that shows it best.
type Found struct {
	finding.Finding
	// Failure is false for a warning.
	Failure bool
	// Effort is what it took to find.
	Effort
	// Original reproduces it in a fresh process without the recording, with the fingerprint OriginalPrint.
	Original      model.Schedule
	OriginalPrint uint64
	// Schedule is the shrunk run, and Run what it did.
	Schedule model.Schedule
	Run      *Run
	// Inexact says why it may not replay. It is empty if it did, in a fresh process.
	Inexact model.Remark
	// File is the recording that it came from, if that still fits.
	File string
}

// source is where a run came from.
type source struct {
	schedule model.Schedule
	epoch    int64
	known    *Known
	output   string
}

type tally struct {
	found []*Found
	// ended holds the go statements whose goroutines have all ended in some run.
	ended    map[uint64]bool
	observed map[string]bool
	passed   bool
	// leftovers says that runs have left goroutines behind.
	leftovers bool
}

// adds reports whether f says more than the findings so far.
func (t *tally) adds(f *finding.Finding) bool {
	return !slices.ContainsFunc(t.found, func(old *Found) bool {
		switch {
		case f.Kind == finding.Leak && f.Spawn != 0:
			return old.Spawn == f.Spawn && (old.Stuck || !f.Stuck)
		case f.Kind == finding.Assertion:
			return old.Key() == f.Key() && (f.Stalled || !old.Stalled)
		}
		return old.Key() == f.Key()
	})
}

func (t *tally) isFailure(f *finding.Finding) bool {
	return !f.Doubtful() || f.Kind == finding.Leak && f.Stuck && t.ended[f.Spawn]
}

// needsAttention reports whether lanes should stop so that news can be dealt with. It only reads.
func (x *exploration) needsAttention(all []wire.News) bool {
	for i := range all {
		news := &all[i]
		if news.Foreign || news.Stopped() {
			return true
		}
		if !x.Count && slices.ContainsFunc(news.Findings, func(f finding.Finding) bool { return x.adds(&f) }) {
			return true
		}
	}
	return false
}

// consider takes in the facts of the run that was last counted.
func (x *exploration) consider(from source, facts *wire.Facts) error {
	if x.ended == nil {
		x.ended, x.observed = map[uint64]bool{}, map[string]bool{}
	}
	for _, statement := range facts.Ended {
		x.ended[statement] = true
	}
	for _, value := range facts.Observed {
		x.observed[value] = true
	}
	x.passed, x.leftovers = x.passed || facts.Passed, x.leftovers || len(facts.Findings) > 0
	for i := range facts.Findings {
		f := &facts.Findings[i]
		if x.Count {
			x.result.Hits[f.Key()]++
		} else if x.adds(f) {
			found, err := x.explain(from, f)
			if err != nil {
				return err
			}
			x.found = append(x.found, found)
		}
	}
	x.done = slices.ContainsFunc(x.found, func(f *Found) bool { return x.isFailure(&f.Finding) })
	return nil
}

var gravity = []finding.Kind{finding.Crash, finding.Race, finding.Panic, finding.Deadlock, finding.Livelock, finding.Assertion, finding.Leak, finding.LockOrder}

// classify returns the distinct findings, the gravest first.
func (x *exploration) classify() []*Found {
	deadlocked := slices.ContainsFunc(x.found, func(f *Found) bool { return f.Kind == finding.Deadlock })
	all := slices.DeleteFunc(slices.Clone(x.found), func(f *Found) bool {
		// A stall is no excuse for a test that never passes.
		f.Failure = x.isFailure(&f.Finding) || f.Kind == finding.Assertion && !x.passed && !x.result.Interrupted
		return f.Kind == finding.LockOrder && deadlocked
	})
	rank := func(f *Found) int {
		r := 2 * slices.Index(gravity, f.Kind)
		if !f.Stuck {
			r++
		}
		if !f.Failure {
			r += 2 * len(gravity)
		}
		return r
	}
	slices.SortStableFunc(all, func(a, b *Found) int { return cmp.Compare(rank(a), rank(b)) })
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(f *Found) bool {
		repeated := seen[f.Key()]
		seen[f.Key()] = true
		return repeated
	})
}

func (x *exploration) conclude() *Result {
	r := &x.result
	r.Findings, r.Elapsed, r.Isolated = x.classify(), x.elapsed(), x.isolated
	r.Observed = slices.Sorted(maps.Keys(x.observed))
	return r
}
