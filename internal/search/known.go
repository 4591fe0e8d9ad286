package search

import (
	"fmt"
	"slices"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/timeshare"
)

// known is the source of the schedules that have failed before.
type known struct {
	*search
	left []model.Known
}

func (k *known) Next() (trial, bool) {
	if len(k.left) == 0 {
		return trial{}, false
	}
	next := &k.left[0]
	t := trial{schedule: next.Schedule, known: next}
	if next.File == "" {
		return t, !k.budget.outOfTime()
	}
	if !k.hasTime() {
		k.note("the budget left no time for %s%s", next.File, andMore(len(k.left)-1))
		k.left = slices.DeleteFunc(k.left, func(other model.Known) bool { return other.File != "" })
		return k.Next()
	}
	t.schedule.Stall = min(t.schedule.Stall, int64(k.config.Stall))
	// A recording that has nothing to show is no run of the search.
	t.ignored = func(run *runner.Run) bool {
		// A cutoff holds only for the run that was seen not to end.
		cutOffInVain := next.Schedule.Cutoff != model.Cutoff{} && next.Expected.Divergence(run.Witness()) > 0
		return len(run.Findings) == 0 || cutOffInVain
	}
	return t, true
}

// hasTime leaves half of the budget for exploring.
func (k *known) hasTime() bool {
	if turn := k.config.Share.Turn(); turn.First || turn.Over() {
		return k.await(timeshare.Urgent, 0)
	}
	return k.budget.time == 0 || k.budget.elapsed() < k.budget.time/2
}

func andMore(others int) string {
	if others == 0 {
		return ""
	}
	return fmt.Sprintf(" and %d more", others)
}

func (k *known) Learn(run *runner.Run) error {
	last := k.left[0]
	k.left = k.left[1:]
	step := last.Expected.Divergence(run.Witness())
	switch {
	case last.File == "" || run.Find(last.Expected.Key) != nil || run.Nested || run.Skipped:
	case run.Unfinished.Text != "":
		k.note("%s did not run to its end in time, which does not show that its bug is fixed", last.File)
	case step > 0 && last.Schedule.Stall > int64(k.config.Stall) && slices.ContainsFunc(last.Schedule.Departures, mayStall):
		k.note("%s did not replay under -stall %v: it was recorded with %v", last.File, k.config.Stall, time.Duration(last.Schedule.Stall))
	case step > 0:
		k.note("%s no longer fits the code: it diverged at step %d, which does not show that its bug is fixed", last.File, step)
	}
	return nil
}

// mayStall allows for choices, since some are offered only where a run may stall.
func mayStall(d model.Departure) bool { return d.Stalls > 0 || d.Pick > 0 }
