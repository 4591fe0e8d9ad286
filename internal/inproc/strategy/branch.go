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
