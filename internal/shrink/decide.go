package shrink

// Finding the two operations whose order decides a failure.
//
// Take a goroutine that went late. If the run passes when that goes at once, then there is a last moment at
// which it can go and still save the run, and bisection finds it. The step that the failing run takes
// at that moment is the first operation. The second is what the late goroutine would have done to its object.
//
// For example, A loads a counter, is preempted, and stores it after B has loaded and stored it. A can
// go on at any moment before B's load, and at none after. So the two are B's load and A's store.

import (
	"cmp"
	"slices"
	"sort"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// Passing makes a run of a plan, with a trace if that is asked for, and returns it if it passes.
type Passing func(p Plan, traced bool) *model.Course

// mostCandidates bounds the runs that are spent on a failure that no single wait decides.
const mostCandidates = 4

// Decide returns the two operations of a traced failure, or the zero Diagnosis if no run confirms a pair.
func Decide(f *Failure, passes Passing) model.Diagnosis {
	end := cmp.Or(f.Step, f.Steps)
	turns := f.Record.Turns
	var late []int
	for i, turn := range slices.Backward(turns) {
		if 0 < turn.Due && turn.Due <= end && turn.Due != turn.Next {
			late = append(late, i)
		}
	}
	forced := func(i int) int {
		if turns[i].Preempted {
			return 2
		}
		return min(turns[i].Stalls, 1)
	}
	slices.SortStableFunc(late, func(a, b int) int { return cmp.Or(forced(b)-forced(a), turns[b].Due-turns[a].Due) })
	for _, i := range late[:min(len(late), mostCandidates)] {
		if d := decideBy(f, i, passes); d.Confirmed {
			return d
		}
	}
	return model.Diagnosis{}
}

// decideBy looks for the pair within the wait with index i.
func decideBy(f *Failure, i int, passes Passing) model.Diagnosis {
	turn := f.Record.Turns[i]
	goingAt := func(step int, traced bool) *model.Course {
		p := PlanOf(&f.Record)
		p.Waits[i].Until = step
		return passes(p, traced)
	}
	tooLate := cmp.Or(turn.Next, f.Steps+1)
	if goingAt(turn.Due, false) == nil {
		return model.Diagnosis{}
	}
	if turn.Stalls > 0 && goingAt(tooLate, false) != nil { // what decides is the time that passes, and no step
		return model.Diagnosis{}
	}
	last := turn.Due + sort.Search(tooLate-turn.Due-1, func(n int) bool { return goingAt(turn.Due+n+1, false) == nil })
	swapped := goingAt(last, true)
	if swapped == nil {
		return model.Diagnosis{}
	}
	return pairAt(f, swapped, last, turn.After.Goroutine)
}

// pairAt compares two runs that part at the step with a number. In the passing one, that is late's.
func pairAt(f *Failure, swapped *model.Course, number int, late string) model.Diagnosis {
	failing, passing := &f.Trace, &swapped.Trace
	first, turn := failing.Index(number), passing.Index(number)
	expected := model.Expected{Steps: f.Steps, Trail: f.Record.Trail}
	parting := expected.Divergence(&model.Witness{Course: *swapped})
	if first < 0 || turn < 0 || pathOf(passing, turn) != late || parting < number {
		return model.Diagnosis{}
	}
	d := model.Diagnosis{First: number, Confirmed: true}
	for _, i := range overtakers(passing, turn, pathOf(failing, first)) {
		step := &passing.Steps[i]
		g := slices.IndexFunc(failing.Goroutines, func(g model.Goroutine) bool { return g.Path == pathOf(passing, i) })
		if g < 0 {
			continue
		}
		isSame := func(op model.Operation) bool {
			return op.Op == step.Op && slices.Equal(failing.Stacks[op.Stack], passing.Stacks[step.Stack])
		}
		after := slices.IndexFunc(failing.Steps[first:], func(s model.Step) bool {
			return s.Goroutine == g && (i == turn || isSame(model.Operation{Op: s.Op, Stack: s.Stack}))
		})
		if after >= 0 {
			d.Second = failing.Number(first + after)
			return d
		}
		if i == turn || isSame(failing.Goroutines[g].Next) {
			d.Held = g
			return d
		}
	}
	return d
}

// overtakers lists the steps, from the index turn on, that have got ahead of a goroutine's next one, the
// likeliest to matter first. Those are the ones on its object. The step at turn is always the last resort.
func overtakers(trace *model.Trace, turn int, overtaken string) []int {
	end := turn
	for end < len(trace.Steps) && pathOf(trace, end) != overtaken {
		end++
	}
	var conflicting, others []int
	for i := turn; i < end; i++ {
		step := &trace.Steps[i]
		switch {
		case end < len(trace.Steps) && step.Conflicts(&trace.Steps[end]):
			conflicting = append(conflicting, i)
		case others == nil && step.Goroutine == trace.Steps[turn].Goroutine && len(step.Objects()) > 0:
			others = []int{i}
		}
	}
	return slices.Concat(conflicting, others, []int{turn})
}

func pathOf(trace *model.Trace, index int) string {
	return trace.Goroutines[trace.Steps[index].Goroutine].Path
}
