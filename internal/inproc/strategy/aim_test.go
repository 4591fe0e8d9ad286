package strategy

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// wander lets four tasks reach sites, block and wake at random, and returns whom next has picked at each step.
func wander(s *model.Schedule, next func(*aim, *Moment) *Task) (picks []int) {
	var a aim
	a.Reset(s)
	a.turn, a.turnLength = 50, 50
	d := Dice(s.Seed)
	blocked := []*Task{{ID: 0}, {ID: 1, Slot: 1, Spawn: 1}, {ID: 2, Slot: 2}, {ID: 3, Slot: 3}}
	var m Moment
	for range 400 {
		if len(blocked) > 0 && d.OneIn(3) {
			a.Ready(blocked[0])
			blocked = blocked[1:]
		}
		if d.OneIn(100) {
			a.Branch(model.Branch{Seed: uint32(d.Roll()), Holds: d.OneIn(2)})
		}
		m.Fresh, m.CanStall = !d.OneIn(8), d.OneIn(20)
		t := next(&a, &m)
		if m.Current = t; t == nil {
			picks = append(picks, -1)
			continue
		}
		picks = append(picks, t.ID)
		t.Site, t.Gap, t.Spinning = uint32(1+d.Below(6)), d.OneIn(4), d.OneIn(40)
		t.Op, t.Waits = abi.OpSend, d.OneIn(3)
		if d.OneIn(5) {
			a.Unready(t)
			blocked, m.Current = append(blocked, t), nil
		}
	}
	return picks
}

func TestAimsShortCutChangesNoPick(t *testing.T) {
	points := []model.ChangePoint{{Site: 1, Nth: 3, All: true}, {Site: 2, Nth: 1, Until: 3, For: 4}, {Site: 4, Nth: 2, For: 9}}
	for seed := range uint64(400) {
		d := Dice(Mix(seed))
		s := &model.Schedule{
			Strategy: model.Aim, Seed: seed, Points: points[:d.Below(4)], Leaders: []uint32{1},
			Stickiness: d.Below(3), Coarse: d.OneIn(2), Steps: 2000,
		}
		require.Equal(t, wander(s, (*aim).pick), wander(s, (*aim).Next), seed)
	}
}
