package model

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// Sentence words a fault, as in "power cut on db after Rename (store.go:41); lost: the last 512 bytes of log".
func (t *Trace) Sentence(f Fault) string {
	sentence := f.What
	if at := t.Struck(f); at >= 0 {
		when := " after "
		if f.Kind == FaultOther || t.Steps[at].Blocks {
			when = " in "
		}
		line := t.Stacks[t.Steps[at].Stack].Line()
		sentence += when + t.called(t.Steps[at]) + " (" + path.Base(line.File) + ":" + strconv.Itoa(line.Line) + ")"
	}
	if f.Detail != "" {
		sentence += "; " + f.Detail
	}
	return sentence
}

// Struck returns the step in or after which a fault struck its victim, or -1 if that has no line to show.
func (t *Trace) Struck(f Fault) int {
	if f.Kind == FaultUp || f.Kind == FaultHeal {
		return -1
	}
	for i := min(f.Step, len(t.Steps)-1); i >= 0; i-- {
		step := &t.Steps[i]
		host := t.Goroutines[step.Goroutine].Host
		victim := f.Kind == FaultOther || slices.Contains(f.Hosts, host) || slices.Contains(f.Others, host)
		if victim && t.Stacks[step.Stack].Line().File != "" {
			return i
		}
		if f.Kind == FaultOther {
			break
		}
	}
	return -1
}

// called names the library function that a step's line calls, or else its operation.
func (t *Trace) called(step Step) string {
	stack := t.Stacks[step.Stack]
	at := slices.Index(stack, stack.Line())
	if at > 0 && stack[at-1].Origin > Tool {
		function := Enclosing(stack[at-1].Func)
		return function[strings.LastIndex(function, ".")+1:]
	}
	return OpName(step.Op)
}
