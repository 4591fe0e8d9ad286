package search

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/runner"
)

// learning is the source of the first numbered runs, whose profile the later ones aim by. Every shard
// makes them all, so that the later runs do not depend on how they are shared out, but counts only its own.
type learning struct {
	*search
	number int
}

func (l *learning) Next() (trial, bool) {
	l.result.Sequential = l.number > 0 && l.result.Runs > 0 && l.hasOneSchedule(&l.result.Series.Profile)
	if l.number == strategy.LearningRuns || l.result.Sequential || !l.allows(l.number) {
		return trial{}, false
	}
	own, schedule := l.owns(l.number), l.result.Schedule(l.number)
	if !l.budget.anyFinished() { // nothing is known yet of how long a healthy run may change nothing
		schedule.Patience = 0
	}
	return trial{
		schedule: schedule, detail: wire.Profiled, probe: l.number == 0,
		ignored: func(*runner.Run) bool { return !own },
	}, true
}

func (l *learning) Learn(run *runner.Run) error {
	own := l.owns(l.number)
	if own && l.number == 0 {
		l.noteBlocker(run)
	}
	l.warmsUp = l.warmsUp || l.number == 0 && run.Passed
	l.learnFrom(l.number, run)
	l.done = l.done || len(l.result.Subtests) > 0
	l.number++
	// A run that never ends would teach that a healthy one may go any length without progress.
	endless := run.Unfinished.Text != "" || !run.Returned && slices.ContainsFunc(run.Findings, func(f finding.Finding) bool {
		return f.Kind == finding.Livelock || f.Kind == finding.Deadlock
	})
	if !endless {
		l.result.Series.Profile.Merge(run.Profile)
	}
	l.guide()
	if own || l.done {
		return nil
	}
	if !run.Passed { // another shard reports it; what it left behind must not spoil this one's runs
		l.runner.Main().Close()
	}
	return l.checkControl(&run.Facts)
}

// hasOneSchedule reports whether more runs would only repeat those that made this profile. A user who asks
// for a number of runs of one test gets them all the same.
func (s *search) hasOneSchedule(profile *model.Profile) bool {
	counted := s.config.Runs > 0 && s.config.Share == nil
	return !counted && !s.budget.cutShort && !profile.OffersChoice()
}
