package shrink

// Finding the two operations whose order decides a failure.
//
// Take a goroutine that went late. If the run passes when that goes at once, then there is a last moment at
// which it can go and still save the run, and bisection finds it. The step that the failing run takes
// at that moment is the first operation. The second is what the late goroutine would have done to its object.
//
// For example, A loads a counter, is preempted, and stores it after B has loaded and stored it. A can
// go on at any moment before B's load, and at none after. So the two are B's load and A's store.
//
// The default policy can be the one that loses a race, so a goroutine that went in its turn is tried too.

import (
	"cmp"
	"slices"
	"sort"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// Passing repeats the failing run but for a goroutine that cuts in, with a trace if that is asked for.
// It returns that run if it passes.
type Passing func(c model.CutIn, traced bool) *model.Course

// mostCandidates bounds the runs that are spent, for each kind of lag, on a failure that no single one decides.
const mostCandidates = 4

// lag is a stretch in which a goroutine could have taken a step, and did not.
type lag struct {
	goroutine string
	// from and to are the numbers of the stretch's first step, and of the one after its last.
	from, to int
	stalls   bool
}

// Decide returns the two operations of a traced failure, or the zero Diagnosis if no run confirms a pair.
func Decide(f *Failure, passes Passing) model.Diagnosis {
	withItsFaults := func(c model.CutIn, traced bool) *model.Course {
		course := passes(c, traced)
		if course == nil || faults(&course.Record) != faults(&f.Record) { // it passes for lack of a fault
			return nil
		}
		return course
	}
	for _, l := range lateTurns(f) {
		if d := decideBy(f, l, withItsFaults); d.Confirmed {
			return d
		}
	}
	// In a large program any change may save the run by chance. Nothing but a shared object speaks for these.
	for _, l := range usualLags(f) {
		if d := decideBy(f, l, withItsFaults); d.Confirmed && shareAnObject(&f.Trace, d) {
			return d
		}
	}
	return model.Diagnosis{}
}

// lateTurns returns the likeliest of the waits in which a goroutine went later than under the default policy.
func lateTurns(f *Failure) []lag {
	end, struck := cmp.Or(f.Step, f.Steps), firstFault(&f.Trace)
	forced := func(t model.Turn) int {
		if t.Preempted {
			return 2
		}
		return min(t.Stalls, 1)
	}
	late := filter(f.Record.Turns, func(t model.Turn) bool {
		// Who went first before a fault mostly decides only where that falls.
		setsScene := forced(t) == 0 && t.Next != 0 && t.Next <= struck
		return 0 < t.Due && t.Due <= end && t.Due != t.Next && !setsScene
	})
	slices.Reverse(late)
	slices.SortStableFunc(late, func(a, b model.Turn) int { return cmp.Or(forced(b)-forced(a), b.Due-a.Due) })
	var lags []lag
	for _, t := range late[:min(len(late), mostCandidates)] {
		lags = append(lags, lag{goroutine: t.After.Goroutine, from: t.Due, to: cmp.Or(t.Next, f.Steps+1), stalls: t.Stalls > 0})
	}
	return lags
}

// firstFault returns the number of the step at which the search first injected a fault, or 0.
func firstFault(t *model.Trace) int {
	for _, f := range t.Faults {
		if f.Injected && f.Step >= 0 {
			return t.Number(f.Step)
		}
	}
	return 0
}

// usualLags returns the latest lags, late or not, in which the failure's causal past used what the goroutine
// was about to. There are none if the run has a stall or a fault, which is then the likelier cause.
func usualLags(f *Failure) []lag {
	if f.Record.Stalls > 0 || faults(&f.Record) > 0 {
		return nil
	}
	p, end := pastOf(f), f.Trace.Count(cmp.Or(f.Step, f.Steps))
	own := map[int][]int{}
	for i := range p.Steps {
		own[p.Steps[i].Goroutine] = append(own[p.Steps[i].Goroutine], i)
	}
	var lags []lag
	for g, steps := range own {
		for n, i := range steps {
			ready := p.Steps[i].Cause + 1
			if n > 0 && !p.Steps[steps[n-1]].Blocks {
				ready = steps[n-1] + 1
			} else if p.Steps[i].Timer > 0 || n > 0 && ready == 0 { // the trace does not say when it woke
				continue
			}
			overtaken := func(next int) bool {
				step := &p.Steps[next]
				return p.Stacks[step.Stack].Site().Origin >= model.Dependency && p.contested(step, ready, min(i, end))
			}
			if ready < min(i, end) && slices.ContainsFunc(steps[n:min(n+ahead, len(steps))], overtaken) {
				lags = append(lags, lag{goroutine: p.Goroutines[g].Path, from: p.Number(ready), to: p.Number(i)})
			}
		}
	}
	slices.SortFunc(lags, func(a, b lag) int { return b.to - a.to })
	return lags[:min(len(lags), mostCandidates)]
}

func shareAnObject(t *model.Trace, d model.Diagnosis) bool {
	second := t.Index(d.Second)
	return second >= 0 && t.Steps[t.Index(d.First)].Conflicts(&t.Steps[second])
}

// decideBy looks for the pair within a lag.
func decideBy(f *Failure, l lag, passes Passing) model.Diagnosis {
	goingAt := func(step int, traced bool) *model.Course {
		return passes(model.CutIn{Goroutine: l.goroutine, Step: step}, traced)
	}
	if goingAt(l.from, false) == nil {
		return model.Diagnosis{}
	}
	if l.stalls && goingAt(l.to, false) != nil { // what decides is the time that passes, and no step
		return model.Diagnosis{}
	}
	last := l.from + sort.Search(l.to-l.from-1, func(n int) bool { return goingAt(l.from+n+1, false) == nil })
	swapped := goingAt(last, true)
	if swapped == nil {
		return model.Diagnosis{}
	}
	return pairAt(f, swapped, last, l.goroutine)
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
	// Two selects often share only a channel that neither uses, such as one that says to stop.
	meets := func(i int) bool {
		a, b := &trace.Steps[i], &trace.Steps[end]
		return a.Conflicts(b) && (len(a.Channels) < 2 || len(b.Channels) < 2 || b.Cause == i)
	}
	for i := turn; i < end; i++ {
		step := &trace.Steps[i]
		switch {
		case end < len(trace.Steps) && meets(i):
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
