package differential

import (
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/racerepro/racerepro/internal/search"
)

// Whatever plain Go does with a program, a search that claims to cover every schedule has seen it.
func TestCoveringSearchHasEveryPlainOutcome(t *testing.T) {
	const mostRuns = 1500
	seedRapid(t, 80, 2400)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	underControl(t, runControlled, func(explore controlled[program]) {
		tried, covered, varied := 0, 0, 0
		rapid.Check(t, func(rt *rapid.T) {
			p := programs(families).Draw(rt, "program")
			outcome := explore(rt, p, exhaustively(mostRuns))
			tried++
			if !outcome.Exhaustive {
				return
			}
			plain := plainOutcomes(t, p)
			require.Subset(rt, outcome.Observed, plain)
			covered++
			if len(plain) > 1 {
				varied++
			}
		})
		t.Logf("of %d programs, %d were covered, and plain Go showed several outcomes for %d of those", tried, covered, varied)
		require.Greater(t, 2*covered, tried)
		require.Positive(t, varied)
	})
}

// plainOutcomes runs p on the real runtime, with jitter to shake out rare orders.
func plainOutcomes(t *testing.T, p program) []string {
	const runs = 100
	seen := map[string]bool{}
	for range runs {
		began := time.Now()
		outcome := p.run(t, jitter)
		if time.Since(began) < search.DefaultStall { // a longer stall is beyond the claim
			seen[outcome] = true
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

func jitter() {
	switch rand.N(4) {
	case 0:
		runtime.Gosched()
	case 1:
		until := time.Now().Add(rand.N(100 * time.Microsecond))
		for early := true; early; { // a sleep would take far longer
			early = time.Now().Before(until)
		}
	}
}
