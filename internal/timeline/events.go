package timeline

// What the chart has a mark for: each step, and two things that happen between steps.
//
//   - A wait for a mutex. The engine just passes over a goroutine whose mutex is held, so its Lock is
//     one step, taken once the mutex is free. The wait is worked out from the holds.
//   - A go statement. Its scheduling point comes after it, so the new goroutine may run before the
//     parent's step "go". The statement then gets a mark of its own, where it really happened.

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// event is a step, or an interlude after one.
type event struct {
	model.Step
	// step is the index in the trace of the step that it is, or follows.
	step      int
	interlude bool
	// late says of a step "go" that its statement has an interlude.
	late   bool
	inPast bool
	cause  *event
	// index is its place among all events.
	index int
}

type events struct {
	trace *model.Trace
	// ofStep has the event of each step, and after the interludes that follow it.
	ofStep []*event
	after  map[int][]*event
	// own lists the steps of each goroutine.
	own map[int][]int
	all []*event
}

// newEvents takes which steps are in the causal past. Those that past does not reach are.
func newEvents(trace *model.Trace, past []bool) *events {
	e := &events{trace: trace, after: map[int][]*event{}, own: map[int][]int{}}
	for i, step := range trace.Steps {
		next := &event{Step: step, step: i, inPast: i >= len(past) || past[i]}
		if inRange(step.Cause, e.ofStep) {
			next.cause = e.ofStep[step.Cause]
		}
		e.ofStep = append(e.ofStep, next)
		e.own[step.Goroutine] = append(e.own[step.Goroutine], i)
	}
	e.linkStarts()
	e.addWaits()
	for i, step := range e.ofStep {
		e.all = append(append(e.all, step), e.after[i]...)
	}
	for i, each := range e.all {
		each.index = i
	}
	return e
}

func (e *events) addInterlude(after, goroutine int, operation model.Operation, inPast bool) *event {
	step := model.Step{
		Goroutine: goroutine, Op: operation.Op, Object: operation.Object, Stack: operation.Stack,
		Time: e.trace.Steps[after].Time, Omitted: e.trace.Steps[after].Omitted,
	}
	added := &event{Step: step, step: after, interlude: true, inPast: inPast}
	e.after[after] = append(e.after[after], added)
	return added
}

// following returns what a goroutine does after one of its steps, and that step if it has taken it.
func (e *events) following(step int) (model.Operation, *event) {
	g := e.trace.Steps[step].Goroutine
	at, _ := slices.BinarySearch(e.own[g], step+1)
	switch {
	case at < len(e.own[g]):
		next := e.ofStep[e.own[g][at]]
		return model.Operation{Op: next.Op, Object: next.Object, Stack: next.Stack}, next
	case inRange(g, e.trace.Goroutines):
		return e.trace.Goroutines[g].Next, nil
	}
	return model.Operation{}, nil
}

// linkStarts makes the go statement the cause of each goroutine's start. The trace names the step that ran up to it.
func (e *events) linkStarts() {
	for _, start := range e.ofStep {
		if start.Op != abi.OpStart || start.cause == nil {
			continue
		}
		before := start.cause
		operation, statement := e.following(before.step)
		switch {
		case operation.Op != abi.OpSpawned:
		case statement != nil && statement.step < start.step:
			start.cause = statement
			statement.inPast = statement.inPast || start.inPast
		default:
			start.cause = e.addInterlude(before.step, before.Goroutine, operation, start.inPast)
			if statement != nil {
				statement.late = true
			}
		}
	}
}

// addWaits adds an interlude for each wait for a mutex, and makes the last Unlock the cause of the Lock that ends it.
func (e *events) addWaits() {
	holds, turns := e.exclusiveHolds(), e.turns()
	for _, before := range e.ofStep {
		operation, lock := e.following(before.step)
		if operation.Op != abi.OpLock && operation.Op != abi.OpOnce || lock != nil && lock.Omitted != before.Omitted {
			continue
		}
		until, inPast := len(e.ofStep), before.inPast
		if lock != nil {
			until, inPast = lock.step, lock.inPast
		}
		between := overlapping(holds[operation.Object], before.step, until)
		// A goroutine that is only preempted while another locks and unlocks in one go has not waited.
		first := slices.IndexFunc(between, func(h model.Hold) bool {
			return h.From <= before.step || h.To == len(e.ofStep) || turns[h.From] != turns[h.To]
		})
		if first < 0 {
			continue
		}
		e.addInterlude(max(before.step, between[first].From), before.Goroutine, operation, inPast).Blocks = true
		if release := between[len(between)-1].To; lock != nil && release < until {
			lock.cause = e.ofStep[release]
		}
	}
}

// exclusiveHolds lists each lock's in order. One that never ends lasts until after the last step.
func (e *events) exclusiveHolds() map[int][]model.Hold {
	holds := map[int][]model.Hold{}
	for _, h := range validHolds(e.trace) {
		if h.To == none {
			h.To = len(e.ofStep)
		}
		if !h.Shared {
			holds[h.Object] = append(holds[h.Object], h)
		}
	}
	for _, list := range holds {
		slices.SortFunc(list, func(a, b model.Hold) int { return a.From - b.From })
	}
	return holds
}

// turns numbers, for each step, the run of steps that one goroutine takes without waiting.
func (e *events) turns() []int {
	turns := make([]int, len(e.ofStep))
	for i := 1; i < len(turns); i++ {
		turns[i] = turns[i-1]
		if before, step := e.ofStep[i-1], e.ofStep[i]; step.Goroutine != before.Goroutine || before.Blocks || step.Op == abi.OpSleep {
			turns[i]++
		}
	}
	return turns
}

// overlapping returns the holds, of one lock, that are in force at some time after one step and before another.
func overlapping(holds []model.Hold, after, before int) []model.Hold {
	first, _ := slices.BinarySearchFunc(holds, after+1, func(h model.Hold, step int) int { return h.To - step })
	end, _ := slices.BinarySearchFunc(holds, before, func(h model.Hold, step int) int { return h.From - step })
	return holds[first:max(first, end)]
}

func validHolds(trace *model.Trace) []model.Hold {
	var holds []model.Hold
	for _, hold := range trace.Holds {
		if !inRange(hold.Goroutine, trace.Goroutines) || !inRange(hold.From, trace.Steps) {
			continue
		}
		if hold.To < hold.From || hold.To >= len(trace.Steps) {
			hold.To = none
		}
		holds = append(holds, hold)
	}
	return holds
}

// at returns the index of a step's event, or none.
func (e *events) at(step int) int {
	if !inRange(step, e.ofStep) {
		return none
	}
	return e.ofStep[step].index
}

// failing returns the index of the event that shows a failure in a step: that step, or the wait that
// its goroutine never comes out of.
func (e *events) failing(step int) int {
	if !inRange(step, e.ofStep) {
		return none
	}
	failed := e.ofStep[step]
	if _, next := e.following(step); next == nil && failed.Op != abi.OpLog {
		for _, later := range e.all[failed.index+1:] {
			if later.Goroutine == failed.Goroutine && later.Blocks {
				return later.index
			}
		}
	}
	return failed.index
}

// second returns the index of the event that shows the later of the deciding pair, or none. One that
// the run never got to has an event only if it is a wait for a mutex.
func (e *events) second() int {
	d := e.trace.Diagnosis
	if d.First == 0 || d.Second != 0 {
		return e.at(e.trace.Index(d.Second))
	}
	for _, last := range slices.Backward(e.all) {
		if last.Goroutine != d.Held {
			continue
		}
		if last.interlude && last.Blocks {
			return last.index
		}
		break
	}
	return none
}
