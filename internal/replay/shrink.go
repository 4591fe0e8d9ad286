package replay

// Shrinking a recording further.

import (
	"context"
	"time"

	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/search"
	"github.com/racerepro/racerepro/internal/shrink"
	"github.com/racerepro/racerepro/internal/triage"
)

// Shrunk is what came of shrinking a recording.
type Shrunk struct {
	// Result describes the run that the file now holds.
	Result report.Result
	// Recurred says that the recording still shows its finding, and Replaced that a simpler run has taken its place.
	Recurred, Replaced bool
}

// Shrink spends up to limit on the recording that was read from path. It replaces that only by a simpler
// run that shows the same finding, and replays at least as surely.
func (p *Player) Shrink(ctx context.Context, path string, r *recording.Recording, limit time.Duration) (*Shrunk, error) {
	before, err := p.File(ctx, path, r)
	if err != nil {
		return nil, err
	}
	p.Status("shrink", "shrinking "+r.Name())
	defer p.Status("shrink", "")
	request := pipeline.Request{Subject: r.Subject, Output: pipeline.Output{Strict: true, File: path, From: p.Dir}}
	request.Config.Timeout, request.Config.Shrink, request.Config.Stall = p.Timeout, limit, r.Stall.Duration()
	return before.shrink(ctx, pipeline.New(before.Target, nil), request, fromFile(path, r))
}

func (replay *Replay) shrink(ctx context.Context, through *pipeline.Pipeline, request pipeline.Request, e *expectation) (*Shrunk, error) {
	run := replay.Run
	f := e.recurrence(run, replay.Target.Sources())
	shrunk := &Shrunk{Result: replay.Result, Recurred: f != nil}
	if f == nil {
		return shrunk, nil
	}
	seen := &search.Sighting{Facts: run.Facts, Schedule: e.schedule, Epoch: run.Epoch, Output: run.Output}
	seen.Status.Runs, seen.Status.Slowest = 1, replay.took
	seen.Status.Series.Stall = e.schedule.Stall
	request.Lead = func(ctx context.Context, s *pipeline.Session) (*pipeline.Outcome, error) {
		c, err := s.Examine(ctx, seen, f)
		if err != nil || ctx.Err() != nil {
			return &pipeline.Outcome{}, err
		}
		o := &pipeline.Outcome{Input: e.subject.Input}
		replaysAsSurely := c.Inexact.Text == "" || !e.exact && c.Run.Steps > 0
		shrunk.Replaced = c.Key() == f.Key() && replaysAsSurely && shrink.Simpler(&c.Run.Record, &run.Record)
		if shrunk.Replaced {
			c.Evidence = e.evidence
			o.Cases, o.Effort = []*triage.Case{c}, seen.Status.Effort
		}
		return o, nil
	}
	result, err := through.Run(ctx, request)
	switch {
	case err != nil:
		return nil, err
	case shrunk.Replaced:
		shrunk.Result = result.Row
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	return shrunk, nil
}
