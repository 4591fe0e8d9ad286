package verify

// From a finding that a hunt picks to its row.

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/search"
)

// catch makes a search, and returns the row of the finding that it picks, or nil.
func (c *comparison) catch(ctx context.Context, request pipeline.Request, fixed *report.Result, what string) (*report.Result, error) {
	request.Lead = c.keepingThePick
	result, err := c.now.Pipeline.Run(ctx, request)
	if err != nil || len(result.Row.Findings) == 0 {
		return nil, err
	}
	if result.Row.Findings[0].Severity == finding.Warning {
		what += ", as a warning"
	}
	if stalled := time.Duration(result.Outcome.Cases[0].Run.Record.Stalled); stalled > 0 {
		what += fmt.Sprintf(", if the machine stalls for %v", roughly(stalled))
	}
	row := &result.Row
	row.Base, row.Notes = fixed.Base, fixed.Notes
	row.Runs += fixed.TotalRuns
	row.TotalRuns += fixed.TotalRuns
	rejectFor(row, report.NotFixed, "base: "+row.Base.Rate()+"; now: "+what)
	return row, nil
}

// keepingThePick searches, and undoes the shrinking of its pick if that has led to another finding with the
// same key. The shortest way to fail a test is often to stall until its own timeout.
func (c *comparison) keepingThePick(ctx context.Context, s *pipeline.Session) (*pipeline.Outcome, error) {
	var picked search.Sighting
	var wanted identity
	source, pick := c.now.source(), s.Config.Pick
	s.Config.Pick = func(run *search.Sighting, seen *finding.Finding) bool {
		if !pick(run, seen) {
			return false
		}
		picked, wanted = *run, source.identify(seen)
		return true
	}
	o, err := pipeline.Explore(ctx, s)
	if err != nil || len(o.Cases) == 0 || source.identify(&o.Cases[0].Finding) == wanted {
		return o, err
	}
	run, err := c.now.trace(ctx, c.failure.recording, model.Known{Schedule: picked.Schedule, Epoch: picked.Epoch})
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(run.Findings, func(f finding.Finding) bool { return source.identify(&f) == wanted }); i >= 0 {
		unshrunk := o.Cases[0]
		unshrunk.Finding, unshrunk.Run = run.Findings[i], run
		unshrunk.Schedule = run.Record.Script(&picked.Schedule)
		unshrunk.Original, unshrunk.OriginalPrint = unshrunk.Schedule, run.Fingerprint
	}
	return o, nil
}

func roughly(d time.Duration) time.Duration {
	if d < time.Millisecond {
		return d.Round(time.Microsecond)
	}
	return d.Round(time.Millisecond)
}
