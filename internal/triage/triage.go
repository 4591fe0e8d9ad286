// Package triage turns a finding that one run showed into one that can be reported: it confirms the
// finding in a fresh process, shrinks its schedule, and checks that the result replays.
package triage

import (
	"context"
	"reflect"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/search"
)

// Case is a finding, with the run that shows it best.
type Case struct {
	finding.Finding
	// Evidence is what other runs say about it.
	Evidence finding.Evidence
	// Effort is what it took to find.
	search.Effort
	// Original reproduces it in a fresh process without the recording, with the fingerprint OriginalPrint.
	Original      model.Schedule
	OriginalPrint uint64
	// Schedule is the shrunk run, and Run what it did.
	Schedule model.Schedule
	Run      *runner.Run
	// Inexact says why it may not replay. It is empty if it did, in a fresh process.
	Inexact model.Remark
	// File is the recording that it came from, if that still fits.
	File string
	// Replayed says that it comes from a replay and not a search. Diverged adds that the run went another way.
	Replayed, Diverged bool
	// Hurried says that more attempts or more time might have explained it better.
	Hurried bool
	// Unshrunk says that no simpler run was looked for, and OutOfTime that a limit on time ended the looking.
	Unshrunk, OutOfTime bool
}

// Severity judges the finding by its evidence.
func (c *Case) Severity() finding.Severity { return c.Finding.Severity(c.Evidence) }

// adopt makes the case describe a run of s that showed f.
func (c *Case) adopt(f *finding.Finding, s model.Schedule, run *runner.Run) {
	c.Finding, c.Schedule, c.Run = *f, s, run
}

// Rough returns one finding of a sighting as it is: unconfirmed, unshrunk and with no trace.
func Rough(seen *search.Sighting, f *finding.Finding) *Case {
	return &Case{
		Finding: *f, Effort: seen.Status.Effort, Original: seen.Schedule, Schedule: seen.Schedule,
		Run: &runner.Run{Epoch: seen.Epoch, Output: seen.Output}, Unshrunk: true,
	}
}

// Preemptions counts those of the case's run. It reports false if no run has recorded them.
func (c *Case) Preemptions() (n int, counted bool) {
	return c.Run.Record.Preemptions, c.Run.Steps > 0 || c.Run.Record.Preemptions > 0 || c.Schedule.Strategy == model.Default
}

// OverBudget is why a case is inexact that there was no time to confirm.
const OverBudget = "the budget ended before it was confirmed"

// Triage examines the findings of one search.
type Triage struct {
	// Deadline, if set, ends shrinking. The few runs that make a result true may go on a little past it.
	Deadline time.Time

	runner  *runner.Runner
	input   []byte
	timeout time.Duration
	// shrinkTime, if set, stands in for the usual allowance. shrunk counts the findings that have had one.
	shrinkTime time.Duration
	shrunk     int
	// shared holds the runs that were made for the findings of the latest sighting.
	shared   []sharedRun
	sighting *search.Sighting
}

type sharedRun struct {
	job *wire.Job
	run runner.Run
}

// New returns the triage for a search of that configuration.
func New(r *runner.Runner, config *search.Config) *Triage {
	return &Triage{runner: r, input: config.Input, timeout: config.RunTimeout(), shrinkTime: config.Shrink}
}

// Examine works up one finding of a sighting. It returns runner.ErrRestart if the finding came of what
// runs shared. If ctx ends or the deadline is long past, it returns the case as far as it got.
func (t *Triage) Examine(ctx context.Context, seen *search.Sighting, f *finding.Finding, care Care) (*Case, error) {
	if seen != t.sighting {
		t.sighting, t.shared = seen, nil
	}
	// Time for a process to start, and for the runs that confirm, trace and repeat.
	limited, cancel := t.until(ctx, search.Patience(seen.Status.Slowest, 2*time.Second))
	defer cancel()
	c, err := t.workUp(limited, seen, f, care)
	c.Hurried = c.Run.Trace.Diagnosis.CutShort || !t.Deadline.IsZero() && time.Now().After(t.Deadline)
	switch {
	case ctx.Err() != nil:
		c.Inexact = model.Remark{Text: "the search was interrupted before it was confirmed"}
	case err != nil && limited.Err() != nil:
		c.Inexact = model.Remark{Text: OverBudget}
	default:
		return c, err
	}
	return c, nil
}

// workUp returns a case even with an error.
func (t *Triage) workUp(ctx context.Context, seen *search.Sighting, f *finding.Finding, care Care) (*Case, error) {
	c := Rough(seen, f)
	err := t.confirm(ctx, c, &seen.Status)
	if err == nil && c.Inexact.Text == "" {
		if fits(seen.Known, c) {
			c.File, c.Run.Trace.Diagnosis = seen.Known.File, seen.Known.Diagnosis
		}
		err = t.finish(ctx, c, seen.Status.Slowest, care)
	}
	if err == nil && (c.Stalled || c.Run.Record.Slow) && c.Original.Stall > 0 {
		return t.withoutStall(ctx, c, seen.Status, care)
	}
	return c, err
}

// until ends a context at the deadline plus an offset, if there is a deadline.
func (t *Triage) until(ctx context.Context, offset time.Duration) (context.Context, context.CancelFunc) {
	if t.Deadline.IsZero() {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, t.Deadline.Add(offset))
}

// fits reports whether the case is just what a saved recording says, which then needs no replacing.
func fits(known *model.Known, c *Case) bool {
	return known != nil && known.Expected.Key == c.Key() && !c.Run.HasTwin(&c.Finding) && known.Expected.Divergence(c.Run.Witness()) == 0
}

func (t *Triage) job(s model.Schedule, detail wire.Detail) *wire.Job {
	return &wire.Job{Schedule: s, Detail: detail, Input: t.input, Limit: int64(t.timeout)}
}

func (t *Triage) cold(ctx context.Context, s model.Schedule, detail wire.Detail, epoch int64) (*runner.Run, error) {
	return t.runner.Cold(ctx, t.job(s, detail), epoch)
}

// coldFor is a cold run that should show c. One that was made for another finding of the same sighting will do.
func (t *Triage) coldFor(ctx context.Context, c *Case, s model.Schedule, detail wire.Detail) (*runner.Run, error) {
	job := t.job(s, detail)
	for _, made := range t.shared {
		if made.run.Epoch == c.Run.Epoch && made.run.Shows(&c.Finding) != nil && reflect.DeepEqual(made.job, job) {
			return &made.run, nil // a copy, since each case adds its own diagnosis
		}
	}
	run, err := t.runner.Cold(ctx, job, c.Run.Epoch)
	if err == nil && len(run.Findings) > 1 {
		t.shared = append(t.shared, sharedRun{job, *run})
	}
	return run, err
}

// patience bounds a run that is only a trial.
func (t *Triage) patience(slowest, pause time.Duration) time.Duration {
	return min(t.timeout, search.Patience(slowest, pause))
}
