package engine

// The calls of sched.Sometimes. The search hears of each name once as missed and once as met, at most, in a job.

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

func (r *run) sometimes(name string, happened bool) {
	goal := model.Hash(name)
	identity := goal + model.Hash("missed")
	if happened {
		if slices.Contains(r.goalsMet, goal) {
			return
		}
		r.goalsMet = append(r.goalsMet, goal)
		r.scout.milestone(goal, true)
		identity = goal + model.Hash("met")
	}
	if r.wanted(identity) {
		at := ownStack().Site()
		call := wire.Sometimes{Name: name, Happened: happened, File: at.File, Line: at.Line}
		r.outcome.Observed = append(r.outcome.Observed, call.Value())
	}
}
