package triage

// A report says "needs a stall" only of a schedule that has passed without one. Otherwise a heartbeat
// that happened to fire early would turn a lost update into a warning.

import (
	"context"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/search"
)

// withoutStall runs c's schedule with no stall. If that goes wrong too, its case replaces c.
func (t *Triage) withoutStall(ctx context.Context, c *Case, status search.Status, care Care) (*Case, error) {
	calm := c.Schedule
	if record := &c.Run.Record; len(record.Segments) > 0 { // unlike a script, a plan survives missing steps
		calm.Strategy, calm.Segments, calm.Departures = model.Plan, record.Segments, record.Choices()
	}
	calm.Stall = 0
	run, err := t.cold(ctx, calm, wire.Recorded, c.Run.Epoch)
	if err != nil {
		return c, err
	}
	f := run.Shows(&c.Finding)
	if other := slices.IndexFunc(run.Findings, func(f finding.Finding) bool { return !f.Doubtful() }); f == nil && other >= 0 {
		f = &run.Findings[other]
	}
	if f == nil || run.Death != nil && calm.Strategy == model.Plan { // a death leaves no script to record
		return c, nil
	}
	return t.workUp(ctx, &search.Sighting{Facts: run.Facts, Schedule: calm, Epoch: run.Epoch, Output: run.Output, Status: status}, f, care)
}
