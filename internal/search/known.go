package search

import (
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/runner"
)

// known is the source of the schedules that have failed before. Those with a file run even when the time is up.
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
	// The budget is for exploring, so a recording that has nothing to show is no run.
	t.ignored = func(run *runner.Run) bool {
		// A cutoff holds only for the run that was seen not to end.
		cutOffInVain := next.Schedule.Cutoff != model.Cutoff{} && next.Expected.Divergence(run.Witness()) > 0
		return len(run.Findings) == 0 || cutOffInVain
	}
	return t, true
}

func (k *known) Learn(run *runner.Run) error {
	last := k.left[0]
	k.left = k.left[1:]
	step := last.Expected.Divergence(run.Witness())
	if step > 0 && run.Find(last.Expected.Key) == nil && !run.Nested && !run.Skipped {
		k.note("%s no longer fits the code: it diverged at step %d, which does not show that its bug is fixed", last.File, step)
	}
	return nil
}
