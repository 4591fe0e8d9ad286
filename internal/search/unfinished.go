package search

// Runs that do not finish in time.
//
// Such a run may be endless, or only slow. If no run of the test finishes, there is no telling, and the
// search is inconclusive. Once one has, the other gets a fresh process and a hundred times as long. If
// that is not enough either, and it waits for no timer and nothing outside, it is a livelock. Its
// schedule then gets a cutoff, so that shrinking and replaying it take moments.
//
// It may also be slow only because its strategy starves a goroutine that others wait for, busily. So it is
// first tried with that cutoff, whose second half is fair. If it ends there, that is its outcome.
//
// For example, a lost update sends a goroutine into `for n != 2 { tries++ }`. Other runs take 1ms. That one
// is given up after 2s, is still in the same step after 20s, and is reported with a cutoff of 2s.

import (
	"fmt"
	"slices"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/timeshare"
)

// mostUnfinished is how many runs may stay unexplained before a search gives up.
const mostUnfinished = 4

// unfinished is what a search knows of such runs.
type unfinished struct {
	// postponed holds those that came before any run had finished.
	postponed []*Sighting
	// unexplained counts those that stayed in doubt, and cured those that a fresh process finished at once.
	unexplained, cured int
}

func (s *search) outlast(seen *Sighting) error {
	s.runner.Main().Close() // its goroutines may hold locks
	if !s.budget.anyFinished() {
		s.unfinished.postponed = append(s.unfinished.postponed, seen)
		s.done = len(s.unfinished.postponed) == mostUnfinished
		return nil
	}
	// A run that lists its choices may take far longer than the first, so this one need not be endless.
	if b := &s.budget; s.config.Strategy == model.Exhaustive && !b.defaulted && b.time > 0 && b.time-b.elapsed() < b.runLimit() {
		s.runOut()
		return nil
	}
	if !s.await(timeshare.Usual, s.budget.longestRun()) {
		s.leaveInDoubt(seen.Unfinished)
		s.result.Starved, s.done = true, true
		return nil
	}
	began := time.Now()
	schedule, run, err := s.runAtLength(seen)
	s.budget.excused += time.Since(began)
	switch {
	case err != nil:
		return err
	case run.Unfinished.Text != "":
		s.leaveInDoubt(run.Unfinished)
		s.unfinished.unexplained++
		s.done = s.unfinished.unexplained == mostUnfinished || s.budget.outOfTime()
		s.budget.excused -= time.Since(began)
		return nil
	case schedule.Cutoff == model.Cutoff{} && time.Since(began) < s.budget.runLimit():
		// Once, the machine may have paused.
		s.unfinished.cured++
		if s.unfinished.cured > 1 {
			if err := s.runner.Isolate("runs did not finish after earlier ones in their process"); err != nil {
				return err
			}
		}
	case schedule.Cutoff == model.Cutoff{}:
		s.budget.measured(time.Since(began), run.Steps)
		s.budget.excused -= time.Since(began)
	}
	return s.account(&Sighting{Facts: run.Facts, Schedule: schedule, Epoch: run.Epoch, Output: run.Output}, int64(run.Steps))
}

// runAtLength makes a run again with all the time that it can have. If it is endless, or needs fair turns
// to end, the schedule that it returns has a cutoff.
func (s *search) runAtLength(seen *Sighting) (model.Schedule, *runner.Run, error) {
	schedule, long := seen.Schedule, s.budget.longestRun()
	cut := schedule
	cut.Cutoff.Steps = s.budget.endlessSteps()
	fair, err := s.runner.Cold(s.ctx, s.job(cut, wire.Bare), seen.Epoch)
	switch {
	case err != nil || fair.Returned && fair.Steps >= cut.Cutoff.Steps/2:
		return cut, fair, err
	case fair.Returned:
		return schedule, fair, nil
	}
	job := s.job(schedule, wire.Bare)
	job.Schedule.Cutoff.StepTime, job.Limit = int64(long), int64(long)
	run, err := s.runner.Cold(s.ctx, job, seen.Epoch)
	switch {
	case err != nil:
		return schedule, nil, err
	case slices.ContainsFunc(run.Findings, func(f finding.Finding) bool { return f.Kind == finding.Livelock }):
		schedule.Cutoff.StepTime = int64(s.budget.runLimit())
	case run.Unfinished.Text != "" && run.Death == nil && !run.MayEnd && run.Steps > s.budget.endlessSteps():
		return cut, fair, nil
	}
	return schedule, run, err
}

// outlastPostponed goes back to the runs that came before the first one that finished.
func (s *search) outlastPostponed() error {
	for len(s.unfinished.postponed) > 0 && s.budget.anyFinished() && !s.done {
		seen := s.unfinished.postponed[0]
		s.unfinished.postponed = s.unfinished.postponed[1:]
		if err := s.outlast(seen); err != nil {
			return err
		}
	}
	return nil
}

// leaveInDoubt makes the search inconclusive, unless it finds a failure. The first reason stands.
func (s *search) leaveInDoubt(why model.Remark) {
	if s.result.Inconclusive.Text != "" {
		return
	}
	s.result.Slow = why.Text != proc.NoPoint
	why.Text = fmt.Sprintf("run %d did not finish in time: %s", s.result.Runs+1, why.Text)
	s.result.Inconclusive = why
}
