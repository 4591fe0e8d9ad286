package model

import (
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/abi"
)

// Sentence words a fault, as in "power cut on db after Rename (store.go:41); lost: the last 512 bytes of log".
func (t *Trace) Sentence(f Fault) string {
	sentence := f.What
	if f.At.Line > 0 {
		sentence += " (" + f.At.Location() + ")"
	} else if at := t.Struck(f); at >= 0 {
		when := " after "
		if f.Kind == FaultOther && at == f.Step || t.Steps[at].Blocks {
			when = " in "
		}
		line := t.Stacks[t.Steps[at].Stack].Line()
		sentence += when + t.called(t.Steps[at]) + " (" + line.Location() + ")"
	}
	if f.Detail != "" {
		sentence += "; " + f.Detail
	}
	return sentence
}

// Struck returns the step in or after which a fault struck its victim, or -1 if that has no line to show.
// It prefers the step that a reader can place: a host's last call on its disk if data was lost, and the
// program's own line to one of the standard library, as in a goroutine of package net/http.
func (t *Trace) Struck(f Fault) int {
	last := min(f.Step, len(t.Steps)-1)
	if f.Kind == FaultUp || f.Kind == FaultHeal || last < 0 {
		return -1
	}
	victims := slices.Concat(f.Hosts, f.Others)
	if f.Kind == FaultOther {
		victims = []string{t.Goroutines[t.Steps[last].Goroutine].Host}
	}
	latest := func(least Origin, onDisk bool) int {
		for i, step := range slices.Backward(t.Steps[:last+1]) {
			host := t.Goroutines[step.Goroutine].Host
			if slices.Contains(victims, host) && (!onDisk || step.Op == abi.OpSyscall) && t.Stacks[step.Stack].Line().Origin >= least {
				return i
			}
		}
		return -1
	}
	at := -1
	if f.Kind == FaultDown && f.Detail != "" {
		at = latest(Dependency, true)
	}
	if at < 0 {
		at = latest(Dependency, false)
	}
	if at < 0 {
		at = latest(Standard, false)
	}
	return at
}

// called names the library function that a step's line calls, or else its operation.
func (t *Trace) called(step Step) string {
	stack := t.Stacks[step.Stack]
	at := slices.Index(stack, stack.Line())
	if at > 0 && (stack[at-1].Origin > Tool || step.Op == abi.OpCheck) {
		function := Enclosing(stack[at-1].Func)
		return function[strings.LastIndex(function, ".")+1:]
	}
	return OpName(step.Op)
}
