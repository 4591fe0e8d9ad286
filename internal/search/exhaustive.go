package search

import (
	"cmp"
	"errors"

	"github.com/racerepro/racerepro/internal/dpor"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// enumerate runs every schedule that can make a difference.
func (x *exploration) enumerate() error {
	// The first run in a process differs from the others in the caches that it fills.
	usual := x.derive(0)
	first, err := x.once(usual, wire.Profiled)
	if err != nil {
		return err
	}
	if err := x.examineFirst(usual, first); err != nil || x.done {
		return err
	}
	if !first.Passed {
		if err := x.account(source{schedule: usual, epoch: first.Epoch, output: first.Output}, first); err != nil || x.done {
			return err
		}
	}
	explorer := dpor.Explorer{Unreduced: x.Unreduced}
	r := &x.result
	for schedule, more := explorer.Next(); more; schedule, more = explorer.Next() {
		if x.Runs > 0 && r.Runs >= x.Runs || r.Runs > 0 && x.outOfTime() {
			r.OutOfBudget, r.Uncovered = true, "the budget ran out before every schedule was covered"
			return nil
		}
		schedule.Seed, schedule.Stall = usual.Seed, int64(x.Stall)
		if x.lanes[0].worker == nil && x.isolated == "" {
			if _, err := x.once(usual, wire.Bare); err != nil {
				return err
			}
		}
		run, err := x.once(schedule, wire.Bare)
		if err != nil {
			return err
		}
		if err := x.account(source{schedule: schedule, epoch: run.Epoch, output: run.Output}, run); err != nil || x.done {
			return err
		}
		if run.Unlisted != "" {
			r.Uncovered = cmp.Or(r.Uncovered, "not enumerated: "+run.Unlisted)
		}
		err = explorer.Learn(&run.Log)
		if errors.Is(err, dpor.ErrLost) && x.isolated == "" && run.Inexact.Text == "" {
			x.isolate("a run differed from an earlier one in its process")
			return errRestart
		} else if err != nil {
			r.Uncovered = cmp.Or(r.Uncovered, "not every schedule was covered: "+err.Error())
		}
	}
	r.Exhaustive = r.Uncovered == ""
	return nil
}
