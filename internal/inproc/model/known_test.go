package model

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func witness(steps int, trail ...uint16) *Witness {
	return &Witness{Course: Course{Steps: steps, Record: Record{Trail: trail}}}
}

func TestDivergence(t *testing.T) {
	expected := Expected{Steps: 3, Trail: []uint16{7, 8, 9}}
	assert.Equal(t, 0, expected.Divergence(witness(3, 7, 8, 9)))
	assert.Equal(t, 2, expected.Divergence(witness(3, 7, 1, 1)))
	assert.Equal(t, 3, expected.Divergence(witness(2, 7, 8)), "it ends early")
	assert.Equal(t, 4, expected.Divergence(witness(4, 7, 8, 9, 1)), "it goes on")
	assert.Equal(t, 0, expected.Divergence(&Witness{Died: true}), "its steps are lost")
	assert.Equal(t, 0, Expected{}.Divergence(witness(1, 7)), "nothing is expected")
}

func TestDivergenceInALongRunIsFoundAtTheNextMark(t *testing.T) {
	const steps, differsFrom = 20_000, 5001
	var recorded, replayed []uint16
	for step := 1; step <= steps; step++ {
		if Marked(step) {
			recorded, replayed = append(recorded, 0), append(replayed, uint16(min(step/differsFrom, 1)))
		}
	}
	require.Less(t, len(recorded), steps/4)
	require.Equal(t, 0, Expected{Steps: steps, Trail: recorded}.Divergence(witness(steps, slices.Clone(recorded)...)))
	require.Equal(t, 5056, Expected{Steps: steps, Trail: recorded}.Divergence(witness(steps, replayed...)))
}

func TestScriptAllowsAStallOnlyIfTheRunHadOne(t *testing.T) {
	original := &Schedule{Strategy: Random, Seed: 5, Stall: 100, Patience: 9}
	departures := []Departure{{Run: "test.1"}}
	require.Equal(t, Schedule{Strategy: Script, Seed: 5, Patience: 9, Departures: departures}, (&Record{Departures: departures}).Script(original))
	require.Equal(t, original.Stall, (&Record{Stalls: 1}).Script(original).Stall)
}
