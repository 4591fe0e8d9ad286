package engine

import (
	"fmt"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// tracer writes down everything that a report or a timeline shows. Until the run is over it refers to a
// step by its position in the run, from 0, which thinning does not change.
type tracer struct {
	unconcerned
	run   *run
	trace model.Trace
	// lanes has an entry for each of trace.Goroutines.
	lanes []lane
	// stacks, objects and timers give the numbers that the trace uses.
	stacks  map[*site]int
	objects map[uintptr]int
	timers  map[model.Timer]int
	// held has the holds that have not ended, by their spans. spans counts all so far.
	held  map[int32]model.Hold
	spans int32
	// due is the timer that is firing. It is zero for the end of a sleep, and for one of the engine's own.
	due model.Timer
	// omitted counts the steps that thinning has dropped.
	omitted int
	// stallTime is what stalls have taken since the last step.
	stallTime int64
	// leftAt has where each goroutine was when the run began to linger, by its index.
	leftAt map[int]model.Stack
}

// lane is what the tracer keeps of a goroutine.
type lane struct {
	// cause is the step that made it ready, or else timer numbers the timer that did.
	cause, timer int
	lastStep     int
	// inSelect says that its latest whole step ended waiting in a select.
	inSelect bool
}

const (
	// mostTraced keeps a trace small enough to send and to draw.
	mostTraced = 200_000
	// none stands in for a step.
	none = -1
)

func newTracer(run *run) *tracer {
	return &tracer{
		run: run, trace: model.Trace{Stacks: []model.Stack{nil}},
		stacks: map[*site]int{nowhere: 0}, objects: map[uintptr]int{0: 0}, timers: map[model.Timer]int{{}: 0}, held: map[int32]model.Hold{},
	}
}

func (t *tracer) born(g *goroutine) {
	t.lanes = append(t.lanes, lane{cause: none})
	t.trace.Goroutines = append(t.trace.Goroutines, model.Goroutine{Path: g.path, Name: g.name, Spawn: t.stack(g.spawn)})
}

func (t *tracer) renamed(g *goroutine) { t.trace.Goroutines[g.ID].Name = g.name }

func (t *tracer) enabled(g *goroutine) {
	l := &t.lanes[g.ID]
	l.cause = t.run.steps - 1
	if t.run.firing {
		l.cause, l.timer = none, t.timer(t.due)
	}
}

// traceFiring notes that a timer is about to fire, which was set in the step with the number setIn.
func (r *run) traceFiring(due *timer, setIn int) {
	t := r.tracer()
	if t == nil {
		return
	}
	t.due = model.Timer{}
	if due.Event.resident { // it may have been set in another run
		setIn = 0
	}
	if due.Event.sleeper == nil && due.Event.call == nil {
		t.due = model.Timer{Set: setIn - 1, Stack: t.stack(due.Event.site), Length: due.Length(), Period: due.Period}
	}
}

// traceLeftovers notes where the goroutines are that are still there when the run has settled.
func (r *run) traceLeftovers() {
	t := r.tracer()
	if t == nil {
		return
	}
	t.leftAt = map[int]model.Stack{}
	for _, g := range r.all {
		if g.leftover {
			t.leftAt[g.ID] = fullStackOf(g)
		}
	}
}

// leftAt returns what traceLeftovers has noted of g, or nil.
func (r *run) leftAt(g *goroutine) model.Stack {
	if t := r.tracer(); t != nil {
		return t.leftAt[g.ID]
	}
	return nil
}

func (t *tracer) stalled(d int64) { t.stallTime += d }

func (t *tracer) delayed(d int64) {
	if s := t.current(); s != nil {
		s.Stall += d
	}
}

func (t *tracer) stepping(g *goroutine) {
	if len(t.trace.Steps) == mostTraced {
		t.omitted += t.trace.Thin(mostTraced / 2)
	}
	g.Case = 0
	s := model.Step{
		Goroutine: g.ID, Op: g.Op, Stack: t.stack(g.site), Time: shared.Now - t.run.clock.Start(),
		Stall: t.stallTime, Cause: t.lanes[g.ID].cause, Timer: t.lanes[g.ID].timer, Preempts: t.run.preempts(g), Omitted: t.omitted,
	}
	if g.Op != abi.OpStart {
		s.Object = t.object(g.Object)
	}
	if g.Op == abi.OpSelect || t.lanes[g.ID].inSelect {
		for _, channel := range g.Channels {
			s.Channels = append(s.Channels, t.object(channel))
		}
	}
	t.lanes[g.ID] = lane{cause: none, lastStep: t.run.steps - 1, inSelect: t.lanes[g.ID].inSelect}
	t.trace.Steps = append(t.trace.Steps, s)
	t.stallTime = 0
}

// current returns the step in progress, or nil before the first.
func (t *tracer) current() *model.Step {
	if len(t.trace.Steps) == 0 {
		return nil
	}
	return &t.trace.Steps[len(t.trace.Steps)-1]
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
	if s != nil {
		t.noteCase(s, g)
	}
	t.run.judge.noticeRace() // only a trace needs to know in which step that was
}

// noteCase gives s the case that g has taken, unless that was in library code after the step's own operation.
func (t *tracer) noteCase(s *model.Step, g *goroutine) {
	l := &t.lanes[g.ID]
	lone := s.Op == abi.OpSend || s.Op == abi.OpRecv // what a select with one case and a default compiles to
	if s.Op == abi.OpSelect || l.inSelect || lone && g.Case == model.DefaultCase {
		s.Case = g.Case
	}
	l.inSelect = s.Op == abi.OpSelect && s.Blocks && s.Case == 0
}

func (t *tracer) departed(c choice) {
	s, note := t.current(), noteOn(c)
	if s == nil || note == "" {
		return
	}
	if s.Note != "" {
		s.Note += "; "
	}
	s.Note += note
}

func noteOn(c choice) string {
	switch c.kind {
	case abi.ChooseSelect:
		return fmt.Sprintf("one of %d ready cases", c.n)
	case abi.ChooseValue:
		return fmt.Sprintf("Choose(%d) returns %d", c.n, c.pick)
	case abi.ChooseTimer:
		return fmt.Sprintf("timer %d of %d fires first", c.alternative+1, c.n)
	}
	return choiceKinds[c.kind].note
}

// logged keeps at least the latest mostLogs messages.
func (t *tracer) logged(text string) {
	if len(t.trace.Logs) == 2*mostLogs {
		t.trace.Logs = slices.Delete(t.trace.Logs, 0, mostLogs)
	}
	t.trace.Logs = append(t.trace.Logs, model.Log{Step: t.run.steps - 1, Goroutine: t.run.last.ID, Text: text})
}

func (t *tracer) acquired(g *goroutine, h *hold) {
	t.spans++
	h.span = t.spans
	t.held[h.span] = model.Hold{
		Goroutine: g.ID, Object: t.object(uintptr(h.lock.object)), From: t.lanes[g.ID].lastStep, To: none, Shared: h.shared,
	}
}

func (t *tracer) released(h *hold) {
	span, traced := t.held[h.span]
	if traced {
		delete(t.held, h.span)
		span.To = t.run.steps - 1
		t.trace.Holds = append(t.trace.Holds, span)
	}
}

func (t *tracer) conclude(o *wire.Outcome) {
	for _, g := range t.run.all {
		if (g.status == ready || g.status == queued) && g.Op != abi.OpResume {
			t.trace.Goroutines[g.ID].Next = model.Operation{Op: g.Op, Object: t.object(g.Object), Stack: t.stack(g.site)}
		}
	}
	for _, span := range t.held {
		t.trace.Holds = append(t.trace.Holds, span)
	}
	t.trace.Finish()
	o.Trace = t.trace
}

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

func (t *tracer) timer(setting model.Timer) int {
	number, known := t.timers[setting]
	if !known {
		number = len(t.timers)
		t.timers[setting] = number
		t.trace.Timers = append(t.trace.Timers, setting)
	}
	return number
}
