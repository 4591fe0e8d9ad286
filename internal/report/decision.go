package report

// What a finding turns on: its causal past, and the two operations whose order decides it.

import (
	"fmt"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// stepsUntil returns how many of the trace's steps were taken by the time that f showed.
func stepsUntil(f *finding.Finding, t *model.Trace) int {
	if f.Step == 0 {
		return len(t.Steps)
	}
	return t.Count(f.Step)
}

// culprits returns the goroutines that f blames, and those of the deciding pair.
func culprits(f *finding.Finding, t *model.Trace) []int {
	var ids []int
	for _, p := range f.Parties {
		if !p.Bystander {
			ids = append(ids, p.ID)
		}
	}
	for _, i := range deciding(t) {
		ids = append(ids, t.Steps[i].Goroutine)
	}
	if d := t.Diagnosis; d.First != 0 && d.Second == 0 {
		ids = append(ids, d.Held)
	}
	return slices.DeleteFunc(ids, func(id int) bool { return id < 0 || id >= len(t.Goroutines) })
}

// Involved returns the culprits, and the first few goroutines that those keep from a lock.
func Involved(f *finding.Finding, t *model.Trace) []int {
	var waiters []int
	for _, p := range f.Parties {
		if p.Bystander && p.Lock != 0 && len(waiters) < mostFrames {
			waiters = append(waiters, p.ID)
		}
	}
	return append(culprits(f, t), waiters...)
}

// deciding returns the indexes of the steps of the deciding pair that the trace has.
func deciding(t *model.Trace) []int {
	pair := []int{t.Index(t.Diagnosis.First), t.Index(t.Diagnosis.Second)}
	return slices.DeleteFunc(pair, func(i int) bool { return i < 0 })
}

// CausalPast reports, for each step, whether it can have led to f.
func CausalPast(f *finding.Finding, t *model.Trace) []bool {
	until := stepsUntil(f, t)
	last := map[int]int{}
	for i, step := range t.Steps[:until] {
		last[step.Goroutine] = i
	}
	ends := deciding(t)
	for _, id := range Involved(f, t) {
		if i, stepped := last[id]; stepped {
			ends = append(ends, i)
		}
	}
	// The race detector does not say which goroutines of the trace it means.
	if len(ends) == 0 || f.Kind == finding.Race {
		for _, i := range last {
			ends = append(ends, i)
		}
	}
	// A fault leaves its mark on disks and links, which no step names as its object.
	for _, fault := range t.Faults {
		if fault.Step < until {
			ends = append(ends, t.Struck(fault))
		}
	}
	return t.Past(ends...)
}

// decision words the deciding pair.
func (x *explainer) decision() []string {
	d := x.trace.Diagnosis
	first, second := x.trace.Index(d.First), x.trace.Index(d.Second)
	if first < 0 {
		return nil
	}
	rows := [][]string{x.operand("first", x.trace.Steps[first], fmt.Sprint("step ", d.First))}
	switch {
	case second >= 0:
		rows = append(rows, x.operand("then", x.trace.Steps[second], fmt.Sprint("step ", d.Second)))
	case d.Second == 0 && d.Held < len(x.trace.Goroutines):
		next := x.trace.Goroutines[d.Held].Next
		rows = append(rows, x.operand("then", model.Step{Goroutine: d.Held, Op: next.Op, Stack: next.Stack}, "yet to run"))
	default:
		return nil
	}
	heading := "this order may decide it; no run has confirmed that:"
	if d.Confirmed {
		heading = "this order decides it; a run with the two swapped passes:"
	}
	return append([]string{heading}, align(rows)...)
}

func (x *explainer) operand(order string, step model.Step, when string) []string {
	at := x.line(step)
	switch step.Op {
	case abi.OpStart, abi.OpCheck:
	case abi.OpResume, abi.OpSleep:
		when = "wakes, " + when
	default:
		when = model.OpName(step.Op) + ", " + when
	}
	if call := x.trace.Stacks[step.Stack].Site(); call.Origin > at.Origin && at.Origin == model.Dependency {
		when += ", from " + Location(call)
	}
	return []string{"  " + order, x.names[step.Goroutine], place(at), x.action(step, at), when}
}
