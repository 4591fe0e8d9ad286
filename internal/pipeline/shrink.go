package pipeline

import (
	"context"
	"errors"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/search"
	"github.com/racerepro/racerepro/internal/triage"
)

// Examine confirms and shrinks a finding that came from a replay, as a search does with its own.
func (s *Session) Examine(ctx context.Context, seen *search.Sighting, f *finding.Finding) (*triage.Case, error) {
	for {
		c, err := triage.New(s.runner, &s.Config.Config).Examine(ctx, seen, f, triage.Grave)
		if !errors.Is(err, runner.ErrRestart) {
			return c, err
		}
	}
}

// Decide adds to a replayed case the two operations whose order decides it, if runs confirm a pair.
func (s *Session) Decide(ctx context.Context, c *triage.Case) error {
	return triage.New(s.runner, &s.Config.Config).Decide(ctx, c, c.Elapsed)
}
