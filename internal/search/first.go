package search

// The first run, which may show that the test is better searched in parts.
//
// If its subtests together are slow, one with a bug would get only the few runs that the whole test can
// have. So the first run surveys them: once they have taken too long, it only names the rest. The search
// then ends, and its caller searches each apart.
//
// Where time is shared, the first run also has a tight limit, so that every test gets its first look. If
// that is too short, it is made again in a longer turn.

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/timeshare"
)

// Subtests are slow if they leave the default budget a tenth of its runs. A million steps take about that long.
const slowSubtests, slowSteps = 10 * DefaultTime / DefaultRuns, 1_000_000

// firstRun may end the search. Its run then counts only if it is whole.
func (s *search) firstRun(t trial) (*runner.Run, error) {
	survey := wire.Survey{Of: s.config.Survey, Steps: slowSteps}
	if s.budget.time > 0 || s.budget.shared() { // otherwise the result must not depend on the machine
		survey.Time = int64(slowSubtests)
	}
	for {
		limit := s.budget.runLimit()
		run, err := s.look(t, survey)
		if err != nil {
			return nil, err
		}
		unfinished := run.Unfinished.Text != ""
		switch found := run.Subtests; {
		case found.Slow || unfinished && len(found.Names) > 0:
			names, err := s.subtestsOf(t, run)
			if err != nil || !isTable(len(names), found.Ran) {
				s.result.Subtests = names
				s.done = found.LeftOut || run.Stopped() && !run.Nested
				return run, err
			}
			s.runner.Main().Close()
			survey = wire.Survey{}
		case !unfinished || !s.budget.shared() || limit >= s.budget.timeout:
			return run, nil
		case !s.await(timeshare.Retry, 2*limit):
			s.result.Inconclusive, s.result.Starved, s.done = model.Remark{Text: "no run finished within the budget", At: run.Unfinished.At}, true, true
			return run, nil
		case run.Steps == 0: // it was killed, perhaps in a slow subtest
			survey.Steps = 0
		}
		s.budget.cutShort = false
	}
}

// look makes one attempt. The engine ends a run only at a scheduling point, which is too late for a first look.
func (s *search) look(t trial, survey wire.Survey) (*runner.Run, error) {
	const slack = 20 * time.Millisecond
	job := s.job(t.schedule, t.detail)
	job.Survey = survey
	if !s.config.Share.Turn().First {
		return s.carryOut(s.ctx, job)
	}
	if err := s.runner.Main().Ready(s.ctx, job, 0); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(s.ctx, time.Duration(job.Limit)+slack)
	defer cancel()
	run, err := s.carryOut(ctx, job)
	if errors.Is(err, context.DeadlineExceeded) && s.ctx.Err() == nil {
		run, err = &runner.Run{}, nil
		run.Unfinished.Text = "it was still running"
	}
	return run, err
}

// subtestsOf returns the names of all the subtests, also those that the first run did not get to.
func (s *search) subtestsOf(t trial, first *runner.Run) ([]string, error) {
	if first.Unfinished.Text == "" {
		return first.Subtests.Names, nil
	}
	s.runner.Main().Close()
	job := s.job(t.schedule, wire.Bare)
	job.Survey, job.Limit = wire.Survey{Of: s.config.Survey}, max(job.Limit, int64(briefRun))
	listing, err := s.runner.Cold(s.ctx, job, 0)
	if err == nil && len(listing.Subtests.Names) > len(first.Subtests.Names) {
		return listing.Subtests.Names, nil
	}
	return first.Subtests.Names, err
}

// isTable reports whether subtests are slow only by their number, given how many ran before they counted as slow.
// Each search apart starts a process, and passes over all the others. For so many, that would use up the time.
func isTable(subtests, ran int) bool {
	const many, quick = 200, 10
	return subtests > many && ran >= quick
}

// noteBlocker ends a search that has gone on past a failure in its first run, if that ended the run in a
// subtest. The ones after it may never get to run.
func (s *search) noteBlocker(first *runner.Run) {
	if s.done || s.config.Survey == "" || first.Returned {
		return
	}
	for i := range first.Findings {
		if name := first.Findings[i].Test(); strings.HasPrefix(name, s.config.Survey+"/") {
			s.result.Blocker, s.done = name, true
		}
	}
}

// WantsParts reports whether the search has ended early, so that subtests are searched apart.
func (r *Result) WantsParts() bool { return len(r.Subtests) > 0 || r.Blocker != "" }
