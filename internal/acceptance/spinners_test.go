package acceptance

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

func TestASpinnerBesideATickerIsALivelock(t *testing.T) {
	t.Parallel()
	built := compile(t, "verdicts/spin-beside-ticker", build.Options{})
	for _, test := range []string{"TestWaitsForASpinner", "TestSpinsItself"} {
		seen := hunt(t, built, test, finding.Livelock, model.Auto, 1, 1)
		require.NotNil(t, seen, test)
		var spinners []string
		for _, p := range seen.Findings[0].Parties {
			if p.Role == finding.Spins {
				spinners = append(spinners, p.Stack.Site().Func)
			}
		}
		require.Equal(t, []string{"spin"}, spinners, test)
	}
}
