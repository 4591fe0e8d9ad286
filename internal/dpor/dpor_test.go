package dpor_test

import (
	"context"
	"encoding/json"
	"flag"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/intest"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/sched"
)

// mostRuns bounds the unreduced search, whose cost grows far faster than a program.
const mostRuns = 2000

// TestReductionLosesNoOutcome runs generated programs on the real runtime. Give -rapid.seed and
// -rapid.checks to try others.
func TestReductionLosesNoOutcome(t *testing.T) {
	t.Setenv("RACEREPRO_MEM", "0") // with more steps, no program could be listed in full
	for name, value := range map[string]int{"rapid.seed": 1, "rapid.checks": 60} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			require.NoError(t, f.Value.Set(strconv.Itoa(value)))
		}
	}
	body := func(t *testing.T, input []byte) {
		var p program
		require.NoError(t, json.Unmarshal(input, &p))
		sched.Observe(p.run())
	}
	lead := func(ctx context.Context, s *pipeline.Session) (*pipeline.Outcome, error) {
		compared, reducedRuns, unreducedRuns := 0, 0, 0
		rapid.Check(t, func(t *rapid.T) {
			config := s.Config
			config.Strategy, config.Runs, config.Time, config.Rough = model.Exhaustive, mostRuns, 0, true
			var err error
			config.Input, err = json.Marshal(programs.Draw(t, "program"))
			require.NoError(t, err)
			reduced, err := s.Search(ctx, config)
			require.NoError(t, err)
			config.Unreduced = true
			unreduced, err := s.Search(ctx, config)
			require.NoError(t, err)

			require.Empty(t, reduced.Cases)
			if reduced.Exhaustive {
				require.Subset(t, reduced.Observed, unreduced.Observed)
			}
			if unreduced.Exhaustive {
				require.True(t, reduced.Exhaustive, reduced.Uncovered)
				require.Equal(t, unreduced.Observed, reduced.Observed)
				compared, reducedRuns, unreducedRuns = compared+1, reducedRuns+reduced.Runs, unreducedRuns+unreduced.Runs
			}
		})
		t.Logf("%d programs covered in %d runs, and in %d without reduction", compared, reducedRuns, unreducedRuns)
		require.Greater(t, compared, 20)
		require.Less(t, 2*reducedRuns, unreducedRuns)
		return &pipeline.Outcome{}, nil
	}
	intest.Explore(t, body, lead, intest.Options{})
}
