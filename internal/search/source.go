package search

import (
	"context"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/runner"
)

// A source offers schedules one at a time, and learns from each run before it offers the next.
type source interface {
	// Next returns false when it has no more, or the budget allows none.
	Next() (trial, bool)
	// Learn takes in the run of the last trial, after the listener has heard of it.
	Learn(*runner.Run) error
}

// A trial is one run that a source asks for.
type trial struct {
	schedule model.Schedule
	detail   wire.Detail
	// known is set for one of Config.First. If it has a file, the run gets a fresh process, as a replay does.
	known *model.Known
	// probe asks to find out from this run whether runs can share a process.
	probe bool
	// warm asks for a process that has filled its caches in an earlier run.
	warm bool
	// cold asks for one that has made none.
	cold bool
	// ignored, if set, picks runs that neither count nor reach the listener.
	ignored func(*runner.Run) bool
}

// drain makes all the runs that a source offers, unless the search is done first.
func (s *search) drain(from source) error {
	for !s.done {
		t, more := from.Next()
		if !more {
			break
		}
		run, err := s.try(t)
		if err != nil {
			return err
		}
		s.noteDeadlock(&run.Facts)
		if s.config.Strategy == model.Exhaustive {
			s.learner.Note(&run.Lesson)
			s.noteOrders(s.result.Runs + 1)
		}
		if !s.done && (t.ignored == nil || !t.ignored(run)) {
			seen := &Sighting{Facts: run.Facts, Schedule: t.schedule, Epoch: run.Epoch, Known: t.known, Output: run.Output}
			if err := s.account(seen, int64(run.Steps)); err != nil {
				return err
			}
		}
		if err := from.Learn(run); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) try(t trial) (*runner.Run, error) {
	if t.known != nil && t.known.File != "" {
		return s.runner.Cold(s.ctx, s.job(t.schedule, wire.Recorded), t.known.Epoch)
	}
	if t.warm && !s.runner.Main().Warm() && s.runner.Isolated() == "" {
		if _, err := s.once(s.result.Schedule(0), wire.Bare); err != nil {
			return nil, err
		}
	}
	if t.cold {
		s.runner.Main().Close()
	}
	if !t.probe {
		return s.once(t.schedule, t.detail)
	}
	run, err := s.firstRun(t)
	if err == nil && len(s.result.Subtests) == 0 {
		err = s.probe(t.schedule, run)
	}
	return run, err
}

// probe looks at the first run of a search. It repeats the run if the runner must learn whether runs
// can share a process, if the test skipped itself, or if the user wants its logs.
func (s *search) probe(schedule model.Schedule, first *runner.Run) error {
	skipped := first.Skipped && len(first.Findings) == 0
	wantsLogs := s.config.Logs || skipped && s.config.SkipLogs
	// Under a shared budget the repeat would take the time of another test's first look.
	affordable := s.budget.wants(1) && (!s.budget.shared() || time.Until(s.config.Share.Turn().Ends) > s.budget.slowest)
	needsProbe := !s.runner.Probed() && affordable && !s.hasOneSchedule(&first.Profile)
	if !first.Passed || !wantsLogs && !skipped && !needsProbe {
		return nil
	}
	detail := wire.Profiled
	if wantsLogs {
		detail = wire.Recorded
	}
	again, err := s.once(schedule, detail)
	if err != nil {
		return err
	}
	s.result.Logs = again.Record.Logs
	s.startsWarm = again.Fingerprint == first.Fingerprint
	if skipped {
		s.beginSkipping(first, again)
	}
	if !s.done {
		s.runner.Probe(first, again)
	}
	return nil
}

func (s *search) job(schedule model.Schedule, detail wire.Detail) *wire.Job {
	return &wire.Job{
		Schedule: schedule, Detail: detail, Input: s.config.Input, Limit: int64(s.budget.runLimit()),
		StateIgnored: s.config.Warm && s.config.Strategy != model.Exhaustive,
	}
}

// once makes one run on the main lane.
func (s *search) once(schedule model.Schedule, detail wire.Detail) (*runner.Run, error) {
	return s.carryOut(s.ctx, s.job(schedule, detail))
}

func (s *search) carryOut(ctx context.Context, job *wire.Job) (*runner.Run, error) {
	for {
		began := time.Now()
		run, err := s.runner.Main().Run(ctx, job, 0)
		if err != nil {
			return nil, err
		}
		switch {
		case s.blamesMachine(run.Death):
			s.noteKill()
			continue
		case run.Unfinished.Text != "":
			s.budget.wasted(time.Since(began))
		default:
			s.budget.measured(time.Since(began), run.Steps)
		}
		s.keepsState = s.keepsState || run.KeepsState
		return run, nil
	}
}

// blamesMachine reports whether a death is only that of a worker killed from outside, so that its job
// should be tried again. One that is killed again and again has probably used up the machine's memory,
// which is the test's doing.
func (s *search) blamesMachine(death *proc.Death) bool {
	const mostKills = 3
	return death != nil && death.Killed && s.kills < mostKills
}

func (s *search) noteKill() {
	s.kills++
	s.note("a worker process was killed, and has been replaced")
}
