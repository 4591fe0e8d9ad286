package engine

import (
	"fmt"
	"math"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
)

// recorder writes a run down as departures from the default policy, and as a trace if asked.
type recorder struct {
	record model.Record
	// usual shadows the strategy, to tell what the default policy would have done.
	usual strategy.RoundRobin
	// stalls and stallTime are those since the last step.
	stalls    int
	stallTime int64
	// firing says that a timer, not the last step, is waking goroutines.
	firing bool

	tracing bool
	trace   model.Trace
	stacks  map[*site]int
	objects map[uintptr]int
}

type goroutineNotes struct {
	visits map[visit]int
	// cause is the step that made it ready, and step its own latest one.
	cause, step int
	// gap is one more than the index of the gap that it is held in.
	gap int
}

type visit struct{ site, what string }

const mostTraced, mostLogs = 200_000, 2000

func newRecorder(tracing bool) *recorder {
	return &recorder{
		tracing: tracing, trace: model.Trace{Stacks: []model.Stack{nil}},
		stacks: map[*site]int{nowhere: 0}, objects: map[uintptr]int{0: 0},
	}
}

// visit counts g's arrival at a step or a choice, and returns its place.
func (n *goroutineNotes) visit(g *goroutine, s *site, what string) model.Place {
	v := visit{s.name, what}
	n.visits[v]++
	return model.Place{Goroutine: g.path, Site: s.name, What: what, Nth: n.visits[v]}
}

func (rec *recorder) born(g *goroutine) {
	g.notes = &goroutineNotes{visits: map[visit]int{}, cause: -1}
	if rec.tracing {
		rec.trace.Goroutines = append(rec.trace.Goroutines, model.Goroutine{Path: g.path, Name: g.name, Spawn: rec.stack(g.spawn)})
	}
}

func (rec *recorder) renamed(g *goroutine) {
	if rec.tracing {
		rec.trace.Goroutines[g.ID].Name = g.name
	}
}

func (rec *recorder) caused(g *goroutine) {
	if g.notes.cause = r.steps - 1; rec.firing {
		g.notes.cause = -1
	}
}

func (rec *recorder) stalled(d int64) {
	rec.stalls++
	rec.stallTime += d
}

func (rec *recorder) step(g *goroutine) {
	m, record := &r.moment, &rec.record
	departs := rec.usual.Next(m) != &g.Task && !r.watch.shuffling
	preempts := m.Continues() && m.Current != &g.Task && !r.watch.shuffling
	if departs || rec.stalls > 0 {
		d := model.Departure{Place: m.Place, Stalls: rec.stalls}
		if departs {
			d.Run = g.path
		}
		record.Departures = append(record.Departures, d)
	}
	if preempts {
		record.Preemptions++
		rec.openGap(ofTask(m.Current))
	}
	if n := g.notes; n.gap > 0 {
		record.Gaps[n.gap-1].Length, n.gap = r.steps-n.step, 0
	}
	if g != r.last && !r.watch.shuffling || rec.stalls > 0 || len(record.Segments) == 0 {
		record.Segments = append(record.Segments, model.Segment{Goroutine: g.path, Stalls: rec.stalls})
	}
	if last := &record.Segments[len(record.Segments)-1]; last.Goroutine == g.path {
		last.Until = g.Steps + 1
	}
	record.Stalls, record.Stalled = record.Stalls+rec.stalls, record.Stalled+rec.stallTime
	if model.Marked(r.steps) {
		record.Trail = append(record.Trail, uint16(r.print>>52))
	}
	m.Place = g.notes.visit(g, g.site, model.OpName(g.Op))
	if rec.tracing {
		rec.traceStep(g, preempts)
	}
	rec.stalls, rec.stallTime, g.notes.cause, g.notes.step = 0, 0, -1, r.steps-1
}

func (rec *recorder) openGap(g *goroutine) {
	const mostGaps = 1000
	if gaps := &rec.record.Gaps; g.site.innermost >= model.Dependency && len(*gaps) < mostGaps {
		*gaps = append(*gaps, model.Gap{Place: r.moment.Place, Origin: g.site.innermost, Length: math.MaxInt32})
		g.notes.gap = len(*gaps)
	}
}

func (rec *recorder) traceStep(g *goroutine, preempts bool) {
	if len(rec.trace.Steps) == mostTraced {
		rec.trace.Omitted++
		return
	}
	g.Case = 0
	s := model.Step{
		Goroutine: g.ID, Op: g.Op, Stack: rec.stack(g.site), Time: shared.Now - r.clock.start,
		Stall: rec.stallTime, Cause: g.notes.cause, Preempts: preempts,
	}
	if g.Op != abi.OpStart {
		s.Object = rec.object(g.Object)
	}
	rec.trace.Steps = append(rec.trace.Steps, s)
}

// latest returns the step in progress, or nil if it is not traced.
func (rec *recorder) latest() *model.Step {
	if r.steps == 0 || len(rec.trace.Steps) != r.steps {
		return nil
	}
	return &rec.trace.Steps[r.steps-1]
}

func (rec *recorder) finished(g *goroutine) {
	if s := rec.latest(); s != nil && s.Op == abi.OpSelect {
		s.Case = g.Case
	}
}

func (rec *recorder) left(g *goroutine) {
	s := rec.latest()
	if s == nil {
		return
	}
	s.Blocks, s.Ends = g.status != ended, g.status == ended
	if s.Blocks && s.Op != g.Op { // in library code, or on real I/O
		s.Stack = rec.stack(&site{stack: stackOf(g)})
		if g.Op == abi.OpCondWait {
			s.Op = g.Op
		}
	}
}

func (rec *recorder) chose(at model.Place, kind abi.Choice, pick, alternative, n int) {
	rec.record.Departures = append(rec.record.Departures, model.Departure{Place: at, Pick: pick})
	s := rec.latest()
	if s == nil {
		return
	}
	if s.Note != "" {
		s.Note += "; "
	}
	switch kind {
	case abi.ChooseSelect:
		s.Note += fmt.Sprintf("one of %d ready cases", n)
	case abi.ChooseValue:
		s.Note += fmt.Sprintf("Choose(%d) returns %d", n, pick)
	case abi.ChooseTimer:
		s.Note += fmt.Sprintf("timer %d of %d fires first", alternative+1, n)
	default:
		s.Note += "a map is walked in another order"
	}
}

func (rec *recorder) logged(text string) {
	if len(rec.record.Logs) < mostLogs {
		rec.record.Logs = append(rec.record.Logs, text)
		if rec.tracing {
			rec.trace.Logs = append(rec.trace.Logs, model.Log{Step: r.steps - 1, Goroutine: r.last.ID, Text: text})
		}
	}
}

// acquired returns the index of the new hold, or -1.
func (rec *recorder) acquired(g *goroutine, h hold) int {
	if rec.latest() == nil {
		return -1
	}
	rec.trace.Holds = append(rec.trace.Holds, model.Hold{
		Goroutine: g.ID, Object: rec.object(uintptr(h.lock.object)), From: g.notes.step, To: -1, Shared: h.shared,
	})
	return len(rec.trace.Holds) - 1
}

func (rec *recorder) released(span int) {
	if span >= 0 && rec.latest() != nil {
		rec.trace.Holds[span].To = r.steps - 1
	}
}

func (rec *recorder) stack(s *site) int {
	index, known := rec.stacks[s]
	if !known {
		index, rec.stacks[s] = len(rec.trace.Stacks), len(rec.trace.Stacks)
		rec.trace.Stacks = append(rec.trace.Stacks, s.stack)
	}
	return index
}

func (rec *recorder) object(address uintptr) int {
	number, known := rec.objects[address]
	if !known {
		number = len(rec.objects)
		rec.objects[address] = number
	}
	return number
}

func (rec *recorder) finish() (model.Record, model.Trace) {
	if !rec.tracing {
		return rec.record, model.Trace{}
	}
	return rec.record, rec.trace
}
