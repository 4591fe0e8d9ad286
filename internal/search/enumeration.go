package search

import (
	"cmp"
	"errors"
	"slices"

	"github.com/racerepro/racerepro/internal/dpor"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/runner"
)

// enumeration is the source of every schedule that can make a difference.
//
// The first run in a process differs from the others in the caches that it fills, and DPOR needs runs
// that repeat each other's beginnings. So a run of the default policy comes first, outside the list.
type enumeration struct {
	*search
	explorer dpor.Explorer
	usual    model.Schedule
	warmedUp bool
}

func newEnumeration(s *search) *enumeration {
	return &enumeration{search: s, explorer: dpor.Explorer{Unreduced: s.config.Unreduced}, usual: s.result.Schedule(0)}
}

func (e *enumeration) Next() (trial, bool) {
	if !e.warmedUp {
		passed := func(run *runner.Run) bool { return run.Passed }
		return trial{schedule: e.usual, detail: wire.Profiled, probe: true, ignored: passed}, true
	}
	r := &e.result
	schedule, more := e.explorer.Next()
	if !more {
		r.Exhaustive = r.Uncovered == ""
		return trial{}, false
	}
	if !e.budget.allows(r.Runs) {
		r.OutOfBudget, r.Uncovered = true, "the budget ran out before every schedule was covered"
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
	if !e.warmedUp || e.done {
		e.warmedUp = true
		return nil
	}
	if run.Unlisted.Text != "" {
		e.missed("not enumerated: " + run.Unlisted.String())
	}
	if slices.ContainsFunc(run.Findings, func(f finding.Finding) bool { return f.Kind == finding.Assertion }) {
		e.missed("a schedule fails under a stall")
	}
	if run.Unfinished.Text != "" {
		e.missed("not every schedule was covered: a run did not finish in time")
	}
	err := e.explorer.Learn(&run.Log)
	if errors.Is(err, dpor.ErrLost) && run.Inexact.Text == "" && e.runner.Isolated() == "" {
		return e.runner.Isolate("a run differed from an earlier one in its process")
	}
	if err != nil {
		e.missed("not every schedule was covered: " + err.Error())
	}
	return nil
}

// missed withdraws the claim to cover every schedule. The first reason stands.
func (e *enumeration) missed(why string) { e.result.Uncovered = cmp.Or(e.result.Uncovered, why) }
