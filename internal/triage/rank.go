package triage

// What a worked-up case says about how much a warning deserves to be read.

import (
	"slices"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// NeededStall returns the virtual time that passes in the case's run while a goroutine could run. Shrinking
// has made that as short as it could. It is 0 if there is no stall, or only one too short to measure.
func (c *Case) NeededStall() time.Duration { return time.Duration(c.Run.Record.Stalled) }

// OutsideTests reports whether the deciding steps are known, and none is on a line of a _test.go file.
func (c *Case) OutsideTests() bool {
	stacks := c.DecidingStacks()
	inTest := func(stack model.Stack) bool { return strings.HasSuffix(stack.Line().File, "_test.go") }
	return len(stacks) > 0 && !slices.ContainsFunc(stacks, inTest)
}

// DecidingStacks returns where the deciding steps are.
func (c *Case) DecidingStacks() (stacks []model.Stack) {
	for _, stack := range decidingStacks(&c.Run.Trace) {
		stacks = append(stacks, c.Run.Trace.Stacks[stack])
	}
	return stacks
}

// decidingStacks returns those of the deciding pair, or else of the steps that a stall came before.
func decidingStacks(t *model.Trace) (stacks []int) {
	d := t.Diagnosis
	for _, number := range []int{d.First, d.Second} {
		i := t.Index(number)
		if i >= 0 {
			stacks = append(stacks, t.Steps[i].Stack)
		}
	}
	if d.First != 0 && d.Second == 0 && d.Held < len(t.Goroutines) {
		stacks = append(stacks, t.Goroutines[d.Held].Next.Stack)
	}
	if len(stacks) > 0 {
		return stacks
	}
	for i := range t.Steps {
		if t.Steps[i].Stall > 0 {
			stacks = append(stacks, t.Steps[i].Stack)
		}
	}
	return stacks
}
