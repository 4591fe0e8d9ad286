package sched_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/sched"
)

func TestMaybeAndSometimesOutsideARun(t *testing.T) {
	sched.Sometimes("nobody hears of it", false)
	require.False(t, sched.Maybe("a fault"))
}

func TestMaybeIsSeldomTrue(t *testing.T) {
	result := sched.Find(t, func(*testing.T) {
		faults := 0
		for range 1000 {
			if sched.Maybe("a fault") {
				faults++
			}
		}
		sched.Observe(fmt.Sprint(min(faults, 2), faults > 50))
	}, sched.Runs(100), sched.Seed(1))
	require.Equal(t, []string{"0 false", "1 false", "2 false"}, result.Observed)
}

func TestExhaustiveSearchTriesEveryMaybe(t *testing.T) {
	result := sched.Find(t, func(*testing.T) { sched.Observe(fmt.Sprint(sched.Maybe("a"), sched.Maybe("b"))) }, sched.Exhaustive())
	require.True(t, result.Exhaustive)
	require.Equal(t, []string{"false false", "false true", "true false", "true true"}, result.Observed)
}

func TestSometimesWarnsOfWhatNoRunMadeTrue(t *testing.T) {
	body := func(*testing.T) {
		sched.Sometimes("in some runs", sched.Maybe("a fault"))
		sched.Sometimes("at one of two calls", false)
		sched.Sometimes("at one of two calls", true)
		sched.Sometimes("never", false)
	}
	want := []sched.Finding{{Kind: "unreached", Message: `no run made sched.Sometimes("never") true`, Warning: true}}
	strict := sched.Find(t, body, sched.Runs(50), sched.Seed(1))
	require.Equal(t, want, strict.Findings)
	require.Empty(t, strict.Observed)
	require.True(t, strict.Failed())
	allowed := sched.Find(t, body, sched.Runs(50), sched.Seed(1), sched.Allow("unreached"))
	require.Equal(t, want, allowed.Findings)
	require.False(t, allowed.Failed())
}
