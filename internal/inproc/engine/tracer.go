package engine

import (
	"fmt"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// tracer writes down everything that a report or a timeline shows.
type tracer struct {
	unconcerned
	run   *run
	trace model.Trace
	// lanes has an entry for each of trace.Goroutines.
	lanes []lane
	// stacks and objects give the numbers that the trace uses.
	stacks  map[*site]int
	objects map[uintptr]int
	// stallTime is what stalls have taken since the last step.
	stallTime int64
}

// lane holds two indexes of steps: the one that made a goroutine ready, and its own latest.
type lane struct{ cause, lastStep int }

const (
	// mostTraced keeps a trace small enough to send and to draw.
	mostTraced = 200_000
	// none stands in for the index of a step or a hold.
	none = -1
)

func newTracer(run *run) *tracer {
	return &tracer{
		run: run, trace: model.Trace{Stacks: []model.Stack{nil}},
		stacks: map[*site]int{nowhere: 0}, objects: map[uintptr]int{0: 0},
	}
}

func (t *tracer) born(g *goroutine) {
	t.lanes = append(t.lanes, lane{cause: none})
	t.trace.Goroutines = append(t.trace.Goroutines, model.Goroutine{Path: g.path, Name: g.name, Spawn: t.stack(g.spawn)})
}

func (t *tracer) renamed(g *goroutine) { t.trace.Goroutines[g.ID].Name = g.name }

func (t *tracer) enabled(g *goroutine) {
	cause := t.run.steps - 1
	if t.run.firing {
		cause = none
	}
	t.lanes[g.ID].cause = cause
}

func (t *tracer) stalled(d int64) { t.stallTime += d }

func (t *tracer) delayed(d int64) {
	if s := t.current(); s != nil {
		s.Stall += d
	}
}

func (t *tracer) stepping(g *goroutine) {
	if len(t.trace.Steps) == mostTraced {
		t.trace.Omitted++
		return
	}
	g.Case = 0
	s := model.Step{
		Goroutine: g.ID, Op: g.Op, Stack: t.stack(g.site), Time: shared.Now - t.run.clock.Start(),
		Stall: t.stallTime, Cause: t.lanes[g.ID].cause, Preempts: t.run.preempts(g),
	}
	if g.Op != abi.OpStart {
		s.Object = t.object(g.Object)
	}
	t.lanes[g.ID] = lane{cause: none, lastStep: len(t.trace.Steps)}
	t.trace.Steps = append(t.trace.Steps, s)
	t.stallTime = 0
}

// current returns the step in progress, or nil if it is not traced.
func (t *tracer) current() *model.Step {
	steps := t.run.steps
	if steps == 0 || len(t.trace.Steps) != steps {
		return nil
	}
	return &t.trace.Steps[steps-1]
}

func (t *tracer) left(g *goroutine) {
	s := t.current()
	if s == nil {
		return
	}
	s.Ends = g.status == ended
	s.Blocks = !s.Ends && !g.Loops
	if s.Blocks && s.Op != g.Op { // in library code, or on real I/O
		s.Stack = t.stack(&site{Stack: stackOf(g)})
		if g.Op == abi.OpCondWait {
			s.Op = g.Op
		}
	}
}

func (t *tracer) stepped(g *goroutine) {
	s := t.current()
	if s != nil && s.Op == abi.OpSelect {
		s.Case = g.Case
	}
	t.run.judge.noticeRace() // only a trace needs to know in which step that was
}

func (t *tracer) departed(c choice) {
	s := t.current()
	if s == nil || c.kind == abi.ChooseDelay {
		return
	}
	if s.Note != "" {
		s.Note += "; "
	}
	switch c.kind {
	case abi.ChooseSelect:
		s.Note += fmt.Sprintf("one of %d ready cases", c.n)
	case abi.ChooseValue:
		s.Note += fmt.Sprintf("Choose(%d) returns %d", c.n, c.pick)
	case abi.ChooseTimer:
		s.Note += fmt.Sprintf("timer %d of %d fires first", c.alternative+1, c.n)
	default:
		s.Note += choiceKinds[c.kind].note
	}
}

func (t *tracer) logged(text string) {
	if len(t.trace.Logs) < mostLogs {
		t.trace.Logs = append(t.trace.Logs, model.Log{Step: t.run.steps - 1, Goroutine: t.run.last.ID, Text: text})
	}
}

func (t *tracer) acquired(g *goroutine, h *hold) {
	if t.current() == nil {
		h.span = none
		return
	}
	h.span = int32(len(t.trace.Holds))
	t.trace.Holds = append(t.trace.Holds, model.Hold{
		Goroutine: g.ID, Object: t.object(uintptr(h.lock.object)), From: t.lanes[g.ID].lastStep, To: none, Shared: h.shared,
	})
}

func (t *tracer) released(h *hold) {
	if h.span != none && t.current() != nil {
		t.trace.Holds[h.span].To = t.run.steps - 1
	}
}

func (t *tracer) conclude(o *wire.Outcome) { o.Trace = t.trace }

func (t *tracer) stack(s *site) int {
	index, known := t.stacks[s]
	if !known {
		index = len(t.trace.Stacks)
		t.stacks[s] = index
		t.trace.Stacks = append(t.trace.Stacks, s.Stack)
	}
	return index
}

func (t *tracer) object(address uintptr) int {
	number, known := t.objects[address]
	if !known {
		number = len(t.objects)
		t.objects[address] = number
	}
	return number
}
