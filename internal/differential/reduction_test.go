package differential

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/racerepro/racerepro/internal/pipeline"
)

func TestReductionLosesNoOutcome(t *testing.T) {
	// The unreduced search costs far more with each step of a program.
	const mostRuns = 2000
	seedRapid(t, 60, 600)
	underControl(t, runControlled, func(search controlled[program]) {
		compared, reducedRuns, unreducedRuns := 0, 0, 0
		rapid.Check(t, func(t *rapid.T) {
			p := programs(append([][]string{{"load x", "swap x", "choose"}}, families...)).Draw(t, "program")
			reduced := search(t, p, exhaustively(mostRuns))
			unreduced := search(t, p, func(c *pipeline.Config) {
				exhaustively(mostRuns)(c)
				c.Unreduced = true
			})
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
		require.Greater(t, compared, 15)
		require.Less(t, 2*reducedRuns, unreducedRuns)
	})
}
