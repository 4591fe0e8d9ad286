package strategy

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/hosts"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// struckIn returns, for each of many runs, the indexes of the chances that faults took. A first run measures them.
func struckIn(chances []Chance) (runs [][]int) {
	var in Injector
	var s model.Schedule
	for seed := range uint64(300) {
		s.Seed = seed
		in.Reset(&s, seed > 0)
		var struck []int
		for i, c := range chances {
			if _, strikes := in.Offer(c); strikes {
				struck = append(struck, i)
			}
		}
		s.Exposure, runs = in.Exposure(), append(runs, struck)
	}
	return runs
}

func countRuns(runs [][]int, matches func(struck []int) bool) (n int) {
	for _, struck := range runs {
		if matches(struck) {
			n++
		}
	}
	return n
}

func loop(turns int) []Chance {
	return slices.Repeat([]Chance{{Kinds: Only(hosts.Kill), Site: 1, Weight: Heavy}}, turns)
}

func TestFaultsAreFewHoweverManyTheChances(t *testing.T) {
	for _, turns := range []int{100, 3000} {
		runs := struckIn(loop(turns))
		require.Empty(t, runs[0], "it only measures")
		require.Greater(t, countRuns(runs, func(struck []int) bool { return len(struck) == 0 }), len(runs)/20)
		require.Greater(t, countRuns(runs, func(struck []int) bool { return 1 <= len(struck) && len(struck) <= 5 }), len(runs)/2)
	}
}

func TestABusyLoopDoesNotHideARareChance(t *testing.T) {
	const turns = 3000
	runs := struckIn(append(loop(turns), Chance{Kinds: Only(hosts.Kill), Site: 2, Weight: Heavy}))
	require.Greater(t, countRuns(runs, func(struck []int) bool { return slices.Contains(struck, turns) }), len(runs)/20)
}

func TestALongRunHasFaultsToItsEndAndQuietSpells(t *testing.T) {
	const interval = 100e6
	chances := loop(6000)
	for i := range chances {
		chances[i].Now = int64(i) * interval
	}
	runs := struckIn(chances)
	require.Greater(t, countRuns(runs, func(struck []int) bool { return len(struck) > 0 && slices.Max(struck) > 4500 }), len(runs)/2)
	hasNoQuietSpell := func(struck []int) bool {
		previous := 0
		for _, i := range append(struck, len(chances)) {
			if int64(i-previous)*interval > 30e9 {
				return false
			}
			previous = i
		}
		return true
	}
	require.Zero(t, countRuns(runs, hasNoQuietSpell))
}

func TestFaultsAlsoComeInARow(t *testing.T) {
	inARow := func(struck []int) bool {
		return slices.ContainsFunc(struck, func(i int) bool { return i > 100 && slices.Contains(struck, i+1) && slices.Contains(struck, i+2) })
	}
	require.NotZero(t, countRuns(struckIn(loop(1000)), inARow))
}

func TestSomeRunsLeaveAKindOut(t *testing.T) {
	chances := loop(200)
	for i := 0; i < len(chances); i += 2 {
		chances[i] = Chance{Kinds: Only(hosts.Reset), Site: 2, Weight: Heavy}
	}
	onlyKills := func(struck []int) bool {
		return len(struck) >= 5 && !slices.ContainsFunc(struck, func(i int) bool { return i%2 == 0 })
	}
	require.Greater(t, countRuns(struckIn(chances), onlyKills), 5)
}
