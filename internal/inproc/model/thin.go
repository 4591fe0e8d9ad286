package model

// Keeping the trace of a long run small.
//
// While a run goes on, its trace refers to a step by its position in the run, from 0. So Thin can drop steps
// without touching what refers to them, and Finish turns the positions into indexes once.
//
// What explains a failure lies near its end, or near a departure from the default policy, however long ago
// that was. If a goroutine is preempted at step 5,000 of a million, the steps around 5,000 stay.

import (
	"cmp"
	"iter"
	"slices"
)

// departureContext is how many steps on each side of a departure are worth keeping.
const departureContext = 200

// Thin drops all but at most n steps of an unfinished trace, and returns how many it has dropped.
func (t *Trace) Thin(n int) int {
	keep := t.worthKeeping(n)
	kept := t.Steps[:0]
	for i, step := range t.Steps {
		if keep[i] {
			step.Omitted += i - len(kept)
			kept = append(kept, step)
		}
	}
	dropped := len(t.Steps) - len(kept)
	t.Steps = kept
	t.Holds = slices.DeleteFunc(t.Holds, func(h Hold) bool { return t.Index(h.From+1) < 0 })
	t.Messages = slices.DeleteFunc(t.Messages, func(m Message) bool { return t.Index(m.Received+1) < 0 })
	return dropped
}

// worthKeeping marks at most n steps. Each reason for keeping one has a share of them, so that none crowds out the others.
func (t *Trace) worthKeeping(n int) []bool {
	keep, room := make([]bool, len(t.Steps)), 0
	mark := func(from, to int) {
		for i := max(from, 0); i < min(to, len(keep)) && room > 0; i++ {
			if !keep[i] {
				keep[i] = true
				room--
			}
		}
	}
	room = n / 2
	mark(len(keep)-room, len(keep))

	room = n / 4
	for _, f := range slices.Backward(t.Faults) {
		at := t.Count(f.Step + 1)
		mark(at-departureContext, at+departureContext)
	}
	for i := len(keep) - n/2 - 1; i >= 0; i-- {
		if s := &t.Steps[i]; s.Preempts || s.Stall > 0 || s.Note != "" {
			mark(i-departureContext, i+departureContext)
		}
	}

	// A goroutine's last visit to a line shows where it waits and what it holds, and its first where a livelock began.
	room = n / 4
	type visit struct{ goroutine, stack int }
	for _, order := range []func([]Step) iter.Seq2[int, Step]{slices.Backward[[]Step], slices.All[[]Step]} {
		seen := map[visit]bool{}
		for i, s := range order(t.Steps) {
			if v := (visit{s.Goroutine, s.Stack}); !seen[v] {
				seen[v] = true
				mark(i, i+1)
			}
		}
	}
	return keep
}

// Finish turns the positions of steps into indexes. What marks a moment moves to the last step that was kept
// before it. What names a step that was dropped names none.
func (t *Trace) Finish() {
	exact := func(position int) int { return t.Index(position + 1) }
	near := func(position int) int { return t.Count(position+1) - 1 }
	for i := range t.Steps {
		t.Steps[i].Cause = exact(t.Steps[i].Cause)
	}
	for i, h := range t.Holds {
		t.Holds[i].From, t.Holds[i].To = exact(h.From), near(h.To)
	}
	t.Holds = slices.DeleteFunc(t.Holds, func(h Hold) bool { return h.From < 0 })
	slices.SortFunc(t.Holds, func(a, b Hold) int { return cmp.Or(a.From-b.From, a.Object-b.Object, a.To-b.To) })
	for i, log := range t.Logs {
		t.Logs[i].Step = exact(log.Step)
	}
	for i, timer := range t.Timers {
		t.Timers[i].Set = exact(timer.Set)
	}
	for i, f := range t.Faults {
		t.Faults[i].Step = near(f.Step)
	}
	for i, m := range t.Messages {
		t.Messages[i].Sent, t.Messages[i].Received = exact(m.Sent), exact(m.Received)
	}
	t.Messages = slices.DeleteFunc(t.Messages, func(m Message) bool { return m.Sent < 0 || m.Received < 0 })
}
