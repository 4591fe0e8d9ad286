package suite

// Exploring the tests together: each run has them all, as package testing runs them.
//
// Tests that have failed or cannot be controlled are left out, and so are the warnings that a test's
// own search gives. What remains comes of one test meeting another. For example, TestA and TestB both
// call t.Parallel and set a global: the finding is in the row TestMain, and its recording names both.

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/search"
	"github.com/racerepro/racerepro/internal/target"
)

func (w *whole) exploreTogether(ctx context.Context) error {
	ids := w.members()
	if len(ids) == 0 {
		return nil
	}
	if err := w.runSaved(ctx, ids); err != nil || w.failed() {
		return err
	}
	w.status(target.Whole)
	began := time.Now()
	first := w.try(ctx, w.sequence(nil, ids...), 0, w.patience())
	w.sleeps, w.works = max(w.sleeps, time.Duration(first.Lasted)), time.Since(began)
	switch {
	case len(ids) == 1 || ctx.Err() != nil:
		return nil
	case first.Stopped():
		why := cmp.Or(first.Uncontrolled, first.Unfinished, model.Remark{Text: "one of them calls package sched"})
		w.note("its tests were not explored together: %s", w.Pipeline.Target.Sources().Scrub(report.Remark(why)))
		return nil
	case !w.withoutKnown && slices.ContainsFunc(first.Findings, func(f finding.Finding) bool { return !f.Doubtful() && w.isKnownOfATest(&f) }):
		w.withoutKnown = true
		return w.exploreTogether(ctx)
	case slices.ContainsFunc(first.Findings, neverEnds) && w.leaveOutOverlong(ctx, ids):
		return w.exploreTogether(ctx)
	case !first.Passed && w.missesATest(ctx, ids):
		w.note("its tests were not explored together: they need one that had to be left out")
		return nil
	case !first.Passed:
		ids = w.involved(ctx, ids, first)
	}
	config := w.Options.Config()
	share := w.share(ids, first)
	config.Runs, config.Time = budget(config.Runs, config.Time, share)
	if config.Time > 0 {
		if share == apart && w.works > config.Time/2 { // that one run has had the time
			return nil
		}
		config.Time = max(config.Time, 3*w.works) // a search's first run must fit
	}
	if ends, limited := ctx.Deadline(); limited && w.Options.Budget > 0 { // some is kept for working up a finding
		config.Time = max(min(cmp.Or(config.Time, w.Options.Budget), time.Until(ends)/2), time.Millisecond)
	}
	if config.Strategy == model.Exhaustive && first.Parallel > 1 {
		w.note("the schedules of its %d parallel tests together were sampled, not covered", first.Parallel)
	}
	return w.search(ctx, ids, config)
}

// members returns the tests that can run together.
func (w *whole) members() (ids []string) {
	for _, id := range w.ids {
		s := w.judged[id]
		if s.controllable() && !s.failsAnew() && (!s.fails() || !w.withoutKnown) && !slices.Contains(w.overlong, id) && containsAll(append(ids, id), s.after) {
			ids = append(ids, id)
		}
	}
	return ids
}

// runSaved tries the package's own recordings, each with the tests that it names.
func (w *whole) runSaved(ctx context.Context, members []string) error {
	paths, err := recording.Under(recording.Dir(w.Pipeline.Target.Dir, target.Whole))
	if err != nil {
		return err
	}
	for _, path := range paths {
		r, err := recording.Load(path)
		if err != nil {
			return err
		}
		if len(r.Tests) < 2 || !containsAll(members, r.Tests) {
			continue
		}
		config := w.Options.Config()
		config.Runs, config.Time = 1, 0
		if err := w.search(ctx, r.Tests, config); err != nil || w.failed() {
			return err
		}
	}
	return nil
}

func neverEnds(f finding.Finding) bool {
	return f.Kind == finding.Deadlock || f.Kind == finding.Livelock
}

// leaveOutOverlong finds the tests that last longer than go test would wait, and reports whether there
// are any. The engine takes a run that waits so long for one of its tests to be stuck.
func (w *whole) leaveOutOverlong(ctx context.Context, ids []string) bool {
	var found []string
	for _, id := range ids {
		run := w.try(ctx, w.sequence(w.judged[id].after, id), 0, w.patience())
		if lasted := time.Duration(run.Lasted); lasted >= goTestTimeout {
			found = append(found, id)
			w.sleeps = max(w.sleeps, lasted)
		}
	}
	if len(found) > 0 {
		w.overlong = append(w.overlong, found...)
		w.note("its tests were explored together without %s, which go test would not wait for", listed(found))
	}
	return len(found) > 0
}

// missesATest reports whether the members fail only because a test was left out, such as one that
// cleans up after another.
func (w *whole) missesATest(ctx context.Context, members []string) bool {
	if len(members) == len(w.ids) {
		return false
	}
	if _, passes := w.firstPass(ctx, w.sequence(nil, members...), w.patience()); passes {
		return false
	}
	run, err := w.runWhole(ctx, w.Options.Selection, false, w.patience())
	return err == nil && !run.TimedOut && len(w.unreported(run)) == 0
}

// involved returns the few tests that it takes to fail as the first run of all did.
func (w *whole) involved(ctx context.Context, ids []string, first *runner.Run) []string {
	i := slices.IndexFunc(first.Findings, func(f finding.Finding) bool { return !f.Doubtful() })
	// A test that lost what it relies on could fail in the same words.
	reliant := w.where(ids, func(s standing) bool { return len(s.after) > 0 || s.leans != nowhere })
	if i < 0 || len(reliant) > 0 {
		return ids
	}
	failure := &first.Findings[i]
	return fewest(ids, 2, func(some []string) bool {
		same := w.try(ctx, w.sequence(nil, some...), 0, w.patience()).Shows(failure)
		return same != nil && same.Message == failure.Message
	})
}

// A test's budget is divided by one of these. The less the tests overlap, the less a schedule has to
// say in what one does to another.
const (
	entangled = 1
	leaking   = 5
	apart     = 20
)

func (w *whole) share(ids []string, first *runner.Run) int {
	leans := func(s standing) bool { return s.leans != nowhere } // this is the only search that it gets
	leaks := func(s standing) bool {
		return s.row != nil && slices.ContainsFunc(s.row.Findings, func(f report.Finding) bool { return f.Kind == finding.Leak })
	}
	switch {
	case !first.Passed || first.Parallel > 1 || len(w.where(ids, leans)) > 0:
		return entangled
	case len(w.where(ids[:len(ids)-1], leaks)) > 0:
		return leaking
	}
	return apart
}

// budget returns a share of the user's budget. A zero lifts a limit, so neither is rounded down to that.
func budget(runs int, limit time.Duration, share int) (int, time.Duration) {
	if runs == 0 && limit == 0 {
		runs, limit = search.DefaultRuns, search.DefaultTime
	}
	return (runs + share - 1) / share, (limit + time.Duration(share-1)) / time.Duration(share)
}

// search sets the row if it finds anything.
func (w *whole) search(ctx context.Context, ids []string, config pipeline.Config) error {
	if config.Strategy == model.Exhaustive { // the tests' schedules multiply
		config.Strategy = model.Auto
	}
	config.Ignore, config.MinRuns = w.isTestsOwn, 0
	request := pipeline.Request{Subject: w.sequence(nil, ids...), Config: config, Output: w.Options.Output, Saved: true}
	result, err := w.Pipeline.Run(ctx, request)
	w.searched = w.searched || result != nil && result.Outcome.Runs > 0
	switch {
	case result == nil:
	case len(result.Row.Findings) > 0:
		result.Row.Thin = false // the tests have had their own searches
		result.Row.Notes = append(result.Row.Notes, "the run has "+listed(ids)+" in one process, as go test runs them")
		w.report(&result.Row)
	case result.Outcome.Nested:
		w.note("its tests were not explored together: one of them calls package sched")
	case result.Row.Verdict == report.Inconclusive:
		w.note("its tests were not explored together: %s", result.Row.Message)
	default:
		// Those on recordings are the package's own. The tests' rows have the others.
		folder := recording.Dir(w.Pipeline.Target.Dir, target.Whole)
		w.Notes = append(w.Notes, slices.DeleteFunc(result.Row.Notes, func(note string) bool { return !strings.HasPrefix(note, folder) })...)
	}
	return err
}

// isKnownOfATest reports whether f has been accepted for one of the tests, whose own search may have missed it this time.
func (w *whole) isKnownOfATest(f *finding.Finding) bool {
	for id, s := range w.judged {
		asOwn := w.Pipeline.ID(w.subject(id), f)
		isSame := func(own report.Finding) bool { return own.Known && own.ID == asOwn }
		if slices.ContainsFunc(s.row.Findings, isSame) || w.Pipeline.Target.Known.Lists(asOwn, finding.Failure) {
			return true
		}
	}
	return false
}

// isTestsOwn picks the findings that are for a test's own row to give.
func (w *whole) isTestsOwn(f *finding.Finding) bool {
	if !f.Doubtful() {
		return w.isKnownOfATest(f)
	}
	if f.Kind != finding.Assertion {
		return true
	}
	for _, s := range w.judged {
		if slices.ContainsFunc(s.row.Findings, func(own report.Finding) bool { return finding.Key(own.Kind, own.Functions) == f.Key() }) {
			return true
		}
	}
	return false
}
