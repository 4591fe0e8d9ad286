package strategy

// Runs that repeat an earlier one up to some tick, and then go their own way.
//
// A state that one run in a hundred reaches is then explored by every run that branches from it. A branch
// of a branch goes further still, so three such steps in a row take hundreds of runs and not a million.

import "github.com/racerepro/racerepro/internal/inproc/model"

// Brancher is a strategy that follows Schedule.Branches.
type Brancher interface {
	// Branch is called at the branch's tick, in the middle of a step.
	Branch(model.Branch)
}

// Branch implements Brancher.
func (c *chooser) Branch(b model.Branch) { *c = newChooser(uint64(b.Seed)) }

// OrderIdentity stands for the order in which an operation at one site is followed by one at another.
func OrderIdentity(before, after uint32) uint64 { return Mix(uint64(before)<<32 | uint64(after)) }

func (d *draw) lead(leads []model.Lead) int {
	return d.wheel.pick(len(leads), func(i int) int { return leads[i].Weight })
}

func drawFromLead(s *model.Schedule, d *draw) {
	leads := d.search.Guidance.Leads
	lead := &leads[d.lead(leads)]
	branchFrom(s, &lead.Schedule, model.Branch{Tick: lead.Tick, Seed: uint32(d.Roll()), Holds: lead.Reverses})
}

// drawFromGoal sometimes branches before the goal, since a test may ask about one only when all is over.
func drawFromGoal(s *model.Schedule, d *draw) {
	goals := d.search.Guidance.Goals
	goal := &goals[d.lead(goals)]
	tick := goal.Tick
	if d.OneIn(3) {
		tick -= d.Below(tick)
	}
	branchFrom(s, &goal.Schedule, model.Branch{Tick: tick, Seed: uint32(d.Roll())})
}

// branchFrom makes s a branch of an earlier schedule, and shares no memory that Derive would reuse.
func branchFrom(s, earlier *model.Schedule, branch model.Branch) {
	points, leaders, branches, patience := s.Points[:0], s.Leaders[:0], s.Branches[:0], s.Patience
	for _, b := range earlier.Branches {
		if b.Tick <= branch.Tick {
			branches = append(branches, b)
		}
	}
	points, leaders, branches = append(points, earlier.Points...), append(leaders, earlier.Leaders...), append(branches, branch)
	*s = *earlier
	s.Points, s.Leaders, s.Branches = points, leaders, branches
	s.Patience = patience // an early run's may be too little
}
