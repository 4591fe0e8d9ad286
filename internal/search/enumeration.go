package search

import (
	"cmp"
	"errors"
	"fmt"
	"maps"

	"github.com/racerepro/racerepro/internal/dpor"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/timeshare"
)

// enumeration is the source of every schedule that can make a difference.
//
// The first run in a process differs from the others in the caches that it fills, and DPOR needs runs
// that repeat each other's beginnings. So a run of the default policy comes first, outside the list.
// Another comes last, to make sure that none has changed what the next would find.
type enumeration struct {
	*search
	explorer         dpor.Explorer
	usual            model.Schedule
	warmedUp, listed bool
	// ending holds the findings of the first run on the list.
	ending map[string]bool
}

func newEnumeration(s *search) *enumeration {
	return &enumeration{search: s, explorer: dpor.Explorer{Unreduced: s.config.Unreduced}, usual: s.result.Schedule(0)}
}

func (e *enumeration) usualRun() trial {
	return trial{schedule: e.usual, detail: wire.Profiled, ignored: func(run *runner.Run) bool { return run.Passed }}
}

func (e *enumeration) Next() (trial, bool) {
	if !e.warmedUp {
		first := e.usualRun()
		first.probe = true
		return first, true
	}
	r := &e.result
	schedule, more := e.explorer.Next()
	if !more && !e.listed && r.Uncovered == "" && e.runner.Main().Warm() {
		e.listed = true
		return e.usualRun(), true
	}
	if !more {
		r.Exhaustive = r.Uncovered == ""
		return trial{}, false
	}
	if !e.allows(r.Runs) {
		e.runOut()
		return trial{}, false
	}
	schedule.Seed, schedule.Stall = e.usual.Seed, int64(e.config.Stall)
	return trial{schedule: schedule, warm: true}, true
}

func (e *enumeration) Learn(run *runner.Run) error {
	if run.KeepsState && !e.done {
		if err := e.runner.Isolate("it changes what a later run in its process would find"); err != nil {
			return err
		}
	}
	if !e.warmedUp || e.listed || e.done {
		e.warmedUp = true
		return nil
	}
	if run.Unlisted.Text != "" {
		e.missed("not enumerated: " + run.Unlisted.String())
	}
	e.compareEnding(run)
	if run.Unfinished.Text != "" {
		e.missed("not every schedule was covered: a run did not finish in time")
	}
	err := e.explorer.Learn(&run.Log, func() bool { return e.ctx.Err() == nil && e.mayGoOn() })
	if errors.Is(err, dpor.ErrStopped) {
		e.runOut()
		return e.ctx.Err()
	}
	if errors.Is(err, dpor.ErrLost) && run.Inexact.Text == "" && e.runner.Isolated() == "" {
		return e.runner.Isolate("a run differed from an earlier one in its process")
	}
	if err != nil {
		e.missed("not every schedule was covered: " + err.Error())
	}
	return nil
}

// mayGoOn is asked while a run is analysed, which for thousands of goroutines takes far longer than the run.
func (e *enumeration) mayGoOn() bool {
	if e.budget.outOfTime() && e.result.Runs >= e.config.MinRuns {
		return false
	}
	return !e.config.Share.Turn().Over() || e.await(timeshare.Usual, 0)
}

func (s *search) runOut() {
	s.done, s.result.OutOfBudget, s.result.Uncovered = true, true, "the budget ran out before every schedule was covered"
}

// compareEnding withdraws the claim if runs differ in their warnings. A janitor that every run leaves does not.
func (e *enumeration) compareEnding(run *runner.Run) {
	ending := map[string]bool{}
	for _, f := range run.Findings {
		if !f.Follows {
			ending[fmt.Sprint(f.Key(), f.Line)] = true
		}
	}
	if e.ending == nil {
		e.ending = ending
	}
	if !maps.Equal(ending, e.ending) {
		e.missed("only some schedules end in a warning")
	}
}

// missed withdraws the claim to cover every schedule. The first reason stands.
func (e *enumeration) missed(why string) { e.result.Uncovered = cmp.Or(e.result.Uncovered, why) }
