package differential

import (
	"context"
	"encoding/json"
	"flag"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/intest"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/sched"
)

// thorough makes the tests try as many programs as docs/figures.md says.
var thorough = os.Getenv("RACEREPRO_TEST_THOROUGH") != ""

// seedRapid fixes what rapid draws. Give -rapid.seed and -rapid.checks to try other programs.
func seedRapid(t *testing.T, checks, ifThorough int) {
	if thorough {
		checks = ifThorough
	}
	for name, value := range map[string]int{"rapid.seed": 1, "rapid.checks": checks} {
		f := flag.Lookup(name)
		if f.Value.String() == f.DefValue {
			require.NoError(t, f.Value.Set(strconv.Itoa(value)))
			t.Cleanup(func() { require.NoError(t, f.Value.Set(f.DefValue)) })
		}
	}
}

// controlled searches a program of type P.
type controlled[P any] func(t *rapid.T, program P, adjust func(*pipeline.Config)) *pipeline.Outcome

// underControl gives compare the means to search programs. What run returns is among a search's observations.
func underControl[P any](t *testing.T, run func(*testing.T, P) string, compare func(controlled[P])) {
	t.Setenv("RACEREPRO_MEM", "0") // with more steps, no program could be listed in full
	body := func(t *testing.T, input []byte) {
		var program P
		require.NoError(t, json.Unmarshal(input, &program))
		sched.Observe(run(t, program))
	}
	lead := func(ctx context.Context, s *pipeline.Session) (*pipeline.Outcome, error) {
		compare(func(t *rapid.T, program P, adjust func(*pipeline.Config)) *pipeline.Outcome {
			input, err := json.Marshal(program)
			require.NoError(t, err)
			config := s.Config
			config.Input, config.Time, config.Rough = input, 0, true
			adjust(&config)
			outcome, err := s.Search(ctx, config)
			require.NoError(t, err)
			require.Empty(t, outcome.Inconclusive)
			for _, c := range outcome.Cases {
				require.Fail(t, "a correct program has a finding", "%s: %s", c.Kind, c.Message)
			}
			return outcome
		})
		return &pipeline.Outcome{}, nil
	}
	intest.Explore(t, body, lead, intest.Options{})
}

func exhaustively(runs int) func(*pipeline.Config) {
	return func(c *pipeline.Config) { c.Strategy, c.Runs = model.Exhaustive, runs }
}
