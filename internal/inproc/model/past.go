package model

// The causal past of a step is all that can have led to it: the earlier steps of its goroutine, whatever
// started or woke that, the earlier uses of its objects, and the past of each of those in turn.
//
// For example, a worker sends a result, and the test receives it and fails. The send is in the failure's
// past. So is all that the worker did before, and nothing that it did after.
//
// This is the order that vector clocks give. For a fixed set of steps one sweep backwards finds it, with no
// clock for each goroutine. Plain memory is not traced, but a program without data races orders it by what is.

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
)

// Past reports, for each of the trace's steps, whether it is one of ends or in the causal past of one.
// Ends are indexes, and those that the trace does not have are passed over.
func (t *Trace) Past(ends ...int) []bool {
	past := make([]bool, len(t.Steps))
	add := func(index int) {
		if 0 <= index && index < len(past) {
			past[index] = true
		}
	}
	for _, end := range ends {
		add(end)
	}
	senders := map[int][]int{}
	for _, m := range t.Messages {
		senders[m.Received] = append(senders[m.Received], m.Sent)
	}
	// These hold what later steps of the past have used.
	goroutines, seen, changed := map[int]bool{}, map[int]bool{}, map[int]bool{}
	for i, step := range slices.Backward(t.Steps) {
		matters := func(object int) bool { return changed[object] || seen[object] && !step.onlyReads() }
		objects := step.Objects()
		if !past[i] && !goroutines[step.Goroutine] && !slices.ContainsFunc(objects, matters) {
			continue
		}
		past[i], goroutines[step.Goroutine] = true, true
		for _, object := range objects {
			seen[object] = true
			changed[object] = changed[object] || !step.onlyReads()
		}
		add(step.Cause)
		if step.Timer > 0 {
			add(t.Timers[step.Timer-1].Set)
		}
		for _, sent := range senders[i] {
			add(sent)
		}
	}
	return past
}

// Objects returns the numbers of the objects that the step works on.
func (s *Step) Objects() []int {
	switch {
	case len(s.Channels) > 0:
		return s.Channels
	case s.Object == 0 || s.Op == abi.OpLog: // no test can see the order of its log
		return nil
	}
	return []int{s.Object}
}

// Conflicts reports whether the order of two steps of one trace can matter to an object.
func (s *Step) Conflicts(other *Step) bool {
	shared := slices.ContainsFunc(s.Objects(), func(object int) bool { return slices.Contains(other.Objects(), object) })
	return shared && (!s.onlyReads() || !other.onlyReads())
}

// onlyReads reports whether the step does nothing to its object that another reader could notice.
func (s *Step) onlyReads() bool {
	switch s.Op {
	case abi.OpLoad, abi.OpRead, abi.OpLen, abi.OpMapLoad, abi.OpGetenv, abi.OpReadLock, abi.OpReadUnlock:
		return true
	}
	return false
}
