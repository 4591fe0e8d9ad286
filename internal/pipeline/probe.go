package pipeline

// What a lead needs beside Probe, if it names its findings by what their runs do.

import (
	"context"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/triage"
)

// Trace repeats the run of a rough case in the worker at hand, between two searches. It returns nil if that
// does not show the finding.
func (s *Session) Trace(ctx context.Context, c *triage.Case, input []byte) (*model.Trace, error) {
	job := &wire.Job{Schedule: c.Schedule, Detail: wire.Traced, Input: input, Limit: int64(s.Config.RunTimeout())}
	run, err := s.runner.Main().Run(ctx, job, c.Run.Epoch)
	if err != nil || run.Shows(&c.Finding) == nil {
		return nil, err
	}
	return &run.Trace, nil
}

// Lists reports whether the file of known findings has this failure.
func (s *Session) Lists(f *finding.Finding) bool { return s.acceptance.lists(f, finding.Failure) }
