package search

// Confirming a finding in a fresh process, and shrinking it.

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/shrink"
)

// A suite can have many warnings, and few are read.
const (
	shrinkTime        = 1200 * time.Millisecond
	warningShrinkTime = 400 * time.Millisecond
	plentyExplained   = 3 * time.Second
)

func (x *exploration) cold(s model.Schedule, detail wire.Detail, epoch int64) (*Run, error) {
	job := x.job(s, detail)
	job.Limit = int64(x.Timeout)
	return Cold(x.ctx, x.program, job, epoch)
}

// script returns the schedule that repeats a recorded run of s.
func script(s *model.Schedule, r *model.Record) model.Schedule {
	replay := model.Schedule{Strategy: model.Script, Seed: s.Seed, Patience: s.Patience, Departures: r.Departures}
	if r.Stalls > 0 {
		replay.Stall = s.Stall
	}
	return replay
}

// shows returns the run's counterpart of f, if it has one that is as grave.
func (r *Run) shows(f *finding.Finding) *finding.Finding {
	same := r.Find(f.Key())
	if same == nil || f.Stuck && !same.Stuck || f.Kind == finding.Assertion && same.Stalled && !f.Stalled {
		return nil
	}
	return same
}

func (x *exploration) explain(from source, f *finding.Finding) (*Found, error) {
	found := &Found{
		Finding: *f, Effort: Effort{x.result.Runs, x.result.Steps, x.elapsed()},
		Original: from.schedule, Schedule: from.schedule, Run: &Run{Epoch: from.epoch, Output: from.output},
	}
	if x.Rough {
		return found, nil
	}
	defer func(began time.Time) { x.explaining += time.Since(began) }(time.Now())
	err := x.confirm(found, from.epoch)
	if err == nil && found.Inexact.Text == "" {
		if known := from.known; known != nil && known.File != "" && known.Expected.Key == f.Key() && known.Expected.Divergence(found.Run) == 0 {
			found.File = known.File
		}
		err = x.finish(found)
	}
	if x.ctx.Err() != nil {
		found.Inexact, err = model.Remark{Text: "the search was interrupted before it was confirmed"}, nil
	}
	return found, err
}

// confirm makes found.Run a run in a fresh process that shows the finding, or says why there is none.
func (x *exploration) confirm(found *Found, epoch int64) error {
	const attempts = 3
	var last *Run
	for attempt := range attempts {
		run, err := x.cold(found.Original, wire.Recorded, epoch)
		if err != nil {
			return err
		}
		if same := run.shows(&found.Finding); same != nil {
			found.adopt(run, same, script(&found.Original, &run.Record))
			if found.OriginalPrint = run.Fingerprint; run.Death != nil {
				found.Schedule = found.Original // a dead worker leaves no record
			} else if found.Original.Strategy == model.Guide || found.Original.Strategy == model.Plan {
				found.Original = found.Schedule
			}
			return nil
		}
		if last = run; attempt > 0 && run.Inexact.Text == "" {
			break
		}
		// A first run fills caches that later ones find full, which throws off a strategy's dice
		// but not a script.
		if attempt == 0 && x.isolated == "" {
			warm, err := x.warmRecord(found)
			if err != nil {
				return err
			}
			if warm != nil {
				found.Original = script(&found.Original, &warm.Record)
			}
		}
	}
	switch {
	case x.isolated == "":
		x.isolate("a finding depended on earlier runs in its process")
		return errRestart
	case last.Syscalls && x.borrowed > 0: // workers may have met in a file or a port
		x.alone = true
		return errRestart
	}
	found.Inexact = cmp.Or(last.Inexact, x.result.Inexact, model.Remark{Text: "it did not recur when its schedule was run again in a fresh process"})
	return nil
}

func (x *exploration) warmRecord(found *Found) (*Run, error) {
	x.lanes[0].close()
	if _, err := x.once(x.derive(0), wire.Bare); err != nil {
		return nil, err
	}
	run, err := x.once(found.Original, wire.Recorded)
	x.lanes[0].close()
	if err != nil || run.Death != nil || run.shows(&found.Finding) == nil {
		return nil, err
	}
	return run, nil
}

func (f *Found) adopt(run *Run, same *finding.Finding, s model.Schedule) {
	f.Finding, f.Run, f.Schedule = *same, run, s
}

// finish shrinks the finding, traces it, and checks that it replays.
func (x *exploration) finish(found *Found) error {
	candidates := []model.Schedule{found.Schedule}
	if found.File == "" && found.Run.Death == nil {
		shrunk, err := x.shrink(found)
		if err != nil {
			return err
		}
		candidates = slices.Insert(candidates, 0, shrunk)
	}
	for _, s := range candidates {
		traced, err := x.cold(s, wire.Traced, found.Run.Epoch)
		if err != nil {
			return err
		}
		same := traced.shows(&found.Finding)
		if same == nil {
			continue
		}
		if traced.Death == nil {
			s = script(&s, &traced.Record)
		}
		found.adopt(traced, same, s)
		if found.Original.Strategy == model.Script { // then the shorter, the better
			found.Original, found.OriginalPrint = s, traced.Fingerprint
		}
		again, err := x.cold(s, wire.Recorded, traced.Epoch)
		if err != nil {
			return err
		}
		if again.shows(same) != nil && again.Fingerprint == traced.Fingerprint {
			found.Inexact = traced.Inexact
			return nil
		}
	}
	found.Inexact = cmp.Or(found.Run.Inexact, model.Remark{Text: "its steps differ from one process to the next, for a reason outside racerepro's control"})
	return nil
}

func (x *exploration) shrink(found *Found) (model.Schedule, error) {
	budget := shrinkTime
	if found.Doubtful() && !found.Stuck {
		if budget = warningShrinkTime; x.explaining > plentyExplained {
			budget = 0
		}
	}
	var l lane
	var failed error
	defer l.close()
	try := func(strategy string, segments []model.Segment, departures []model.Departure) (model.Record, bool) {
		plan := found.Original
		plan.Strategy, plan.Segments, plan.Departures = strategy, segments, departures
		if found.Kind == finding.Livelock {
			plan.Patience /= 10 // enough for a trial; the result is confirmed in full
		}
		job := x.job(plan, wire.Recorded)
		job.Limit = int64(min(x.Timeout, 5*x.slowest+time.Second))
		a, err := x.do(&l, job, found.Run.Epoch)
		if err != nil {
			failed = cmp.Or(failed, err)
			return model.Record{}, false
		}
		run := a.run()
		if run.Unfinished.Text != "" {
			l.close()
		}
		return run.Record, run.shows(&found.Finding) != nil
	}
	ctx, cancel := context.WithTimeout(x.ctx, budget)
	defer cancel()
	best := shrink.Shrink(ctx, found.Run.Record, try)
	return script(&found.Original, &best), failed
}

// doubtEnvironment withdraws a failure that comes from racerepro's clock or network, not from a
// schedule: it happens under every schedule tried, and not in a plain run.
func (x *exploration) doubtEnvironment() error {
	const schedules = 20
	all := x.classify()
	if x.Rough || x.program.Setup.Call.N > 0 || len(all) == 0 || !all[0].Failure || x.passed {
		return nil
	}
	f := all[0]
	if !f.Run.Worldly || len(f.Schedule.Departures) > 0 || f.Kind == finding.Race || f.Kind == finding.Leak {
		return nil
	}
	defer func(began time.Time) { x.explaining += time.Since(began) }(time.Now())
	plain, err := x.program.Plain(x.ctx, min(x.Timeout, 5*x.slowest+5*time.Second))
	if err != nil || !plain.Passed {
		return err
	}
	x.series.Strategy = model.Auto
	for number, began := 1, time.Now(); number <= schedules && time.Since(began) < DefaultTime; number++ {
		if run, err := x.cold(x.derive(number), wire.Bare, 0); err != nil || run.Passed {
			return err
		}
	}
	x.found = nil
	x.result.Inconclusive.Text = "it passes in a plain run but under none of the schedules tried, so it depends on something that racerepro replaces, such as real time: " + firstLine(f.Message)
	if len(f.Parties) > 0 {
		x.result.Inconclusive.At = f.Parties[0].Stack.Site()
	}
	return nil
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
