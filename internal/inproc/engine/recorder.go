package engine

import (
	"runtime"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// recorder writes a run down as departures from the default policy. It also keeps the places of the
// latest step and choice in the run, for the strategies that follow a recording.
type recorder struct {
	userPrinter
	run    *run
	record model.Record
	// usual shadows the strategy, to tell what the default policy would have done.
	usual strategy.RoundRobin
	// stalls counts those since the last step.
	stalls    int
	stallTime int64
	// marked lists the step of each entry in the trail.
	marked []int
	turns  turnKeeper
}

// goroutineNotes is what the recorder keeps of a goroutine.
type goroutineNotes struct {
	visits map[visit]int
	turn   pendingTurn
}

type visit struct{ site, what string }

// mostLogs keeps a long run's record small.
const mostLogs = 2000

// visit counts g's arrival at a step or a choice, and returns its place.
func (g *goroutine) visit(s *site, what string) model.Place {
	v := visit{s.Name, what}
	g.notes.visits[v]++
	return model.Place{Goroutine: g.path, Site: s.Name, What: what, Nth: g.notes.visits[v]}
}

func (*recorder) born(g *goroutine) {
	g.notes = &goroutineNotes{visits: map[visit]int{}}
	g.After = model.Position{Place: model.Place{Goroutine: g.path}}
}

// The default policy passes over a goroutine whose mutex is held, so to it a queued one stays ready.
func (rec *recorder) moving(g *goroutine, to status) {
	switch {
	case to == ready && g.status != queued:
		rec.usual.Ready(&g.Task)
		rec.turns.begin(g, rec.run.steps)
	case to != ready && to != queued:
		rec.usual.Unready(&g.Task)
	}
}

func (rec *recorder) picking() { rec.turns.picks++ }

func (rec *recorder) stalled(d int64) {
	rec.stalls++
	rec.stallTime += d
	rec.turns.stalled(rec.run)
}

func (rec *recorder) delayed(d int64) { rec.record.Stalled += d }

func (rec *recorder) stepping(g *goroutine) {
	run, record := rec.run, &rec.record
	rec.userPrinter.stepping(g)
	usual := ofTask(rec.usual.Next(&run.moment))
	rec.noteDeparture(g, usual)
	if run.preempts(g) {
		record.Preemptions++
	}
	if run.traced || run.faults.schedule.Strategy != model.Waiting { // shrinking reads none, and a long run has many
		rec.noteSegment(g)
	}
	record.Stalls += rec.stalls
	record.Stalled += rec.stallTime
	rec.stalls, rec.stallTime = 0, 0
	if model.Marked(run.steps) {
		record.Trail = append(record.Trail, uint16(run.print>>52))
		rec.marked = append(rec.marked, run.steps)
	}
	run.moment.Place = g.visit(g.site, model.OpName(g.Op))
	run.moment.Steps = run.steps
	rec.turns.stepping(run, g, usual, run.moment.Place)
}

func (rec *recorder) noteDeparture(g, usual *goroutine) {
	m := &rec.run.moment
	departs := usual != g && !rec.run.imposes()
	if !departs && rec.stalls == 0 {
		return
	}
	d := model.Departure{Place: m.Place, Stalls: rec.stalls}
	if departs {
		d.Run = g.path
	}
	rec.record.Departures = append(rec.record.Departures, d)
}

func (rec *recorder) noteSegment(g *goroutine) {
	run, record := rec.run, &rec.record
	switched := g != run.last && !run.imposes()
	if switched || rec.stalls > 0 || len(record.Segments) == 0 {
		record.Segments = append(record.Segments, model.Segment{Goroutine: g.path, Stalls: rec.stalls})
	}
	last := &record.Segments[len(record.Segments)-1]
	if last.Goroutine == g.path {
		last.Until = g.Steps + 1
	}
}

func (*recorder) left(g *goroutine) {
	if g.status != away {
		return
	}
	captured := rt.BlockedStack(&g.G)
	if captured {
		g.waitStack = fullStackOf(g)
	}
}

func (rec *recorder) choosing(g *goroutine, at *site, kind abi.Choice) {
	rec.run.choicePlace = g.visit(at, choiceKinds[kind].name)
}

func (rec *recorder) departed(c choice) {
	rec.record.Departures = append(rec.record.Departures, model.Departure{Place: rec.run.choicePlace, Pick: c.pick})
}

func (rec *recorder) logged(text string) {
	if len(rec.record.Logs) < mostLogs {
		rec.record.Logs = append(rec.record.Logs, text)
	}
}

func (rec *recorder) conclude(o *wire.Outcome) {
	rec.userPrinter.conclude(o)
	o.Record = rec.record
	o.Record.Turns = rec.turns.conclude(rec.run)
	o.Record.Slow, o.Record.Go = rec.run.clock.Stalled(), runtime.Version()
	// A livelock counts as having ended earlier than it was stopped.
	marks, _ := slices.BinarySearch(rec.marked, o.Steps+1)
	o.Record.Trail = o.Record.Trail[:marks]
}
