package engine

import (
	"math"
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
}

// goroutineNotes is what the recorder keeps of a goroutine.
type goroutineNotes struct {
	visits map[visit]int
	// lastStep is the index of its latest step.
	lastStep int
	// inGap says that it is held in the gap with index gap.
	inGap bool
	gap   int
}

type visit struct{ site, what string }

// These keep a long run's record small.
const mostLogs, mostGaps = 2000, 1000

// visit counts g's arrival at a step or a choice, and returns its place.
func (g *goroutine) visit(s *site, what string) model.Place {
	v := visit{s.Name, what}
	g.notes.visits[v]++
	return model.Place{Goroutine: g.path, Site: s.Name, What: what, Nth: g.notes.visits[v]}
}

func (*recorder) born(g *goroutine) { g.notes = &goroutineNotes{visits: map[visit]int{}} }

// The default policy passes over a goroutine whose mutex is held, so to it a queued one stays ready.
func (rec *recorder) moving(g *goroutine, to status) {
	switch {
	case to == ready && g.status != queued:
		rec.usual.Ready(&g.Task)
	case to != ready && to != queued:
		rec.usual.Unready(&g.Task)
	}
}

func (rec *recorder) stalled(d int64) {
	rec.stalls++
	rec.stallTime += d
}

func (rec *recorder) delayed(d int64) { rec.record.Stalled += d }

func (rec *recorder) stepping(g *goroutine) {
	run, record := rec.run, &rec.record
	rec.userPrinter.stepping(g)
	rec.noteDeparture(g)
	rec.noteGaps(g)
	rec.noteSegment(g)
	record.Stalls += rec.stalls
	record.Stalled += rec.stallTime
	rec.stalls, rec.stallTime = 0, 0
	if model.Marked(run.steps) {
		record.Trail = append(record.Trail, uint16(run.print>>52))
		rec.marked = append(rec.marked, run.steps)
	}
	run.moment.Place = g.visit(g.site, model.OpName(g.Op))
	g.notes.lastStep = run.steps - 1
}

func (rec *recorder) noteDeparture(g *goroutine) {
	m := &rec.run.moment
	departs := rec.usual.Next(m) != &g.Task && !rec.run.imposes()
	if !departs && rec.stalls == 0 {
		return
	}
	d := model.Departure{Place: m.Place, Stalls: rec.stalls}
	if departs {
		d.Run = g.path
	}
	rec.record.Departures = append(rec.record.Departures, d)
}

// noteGaps opens a gap for the goroutine that g preempts, and closes g's own.
func (rec *recorder) noteGaps(g *goroutine) {
	run, record := rec.run, &rec.record
	if run.preempts(g) {
		record.Preemptions++
		held := ofTask(run.moment.Current)
		if held.site.Innermost >= model.Dependency && len(record.Gaps) < mostGaps {
			held.notes.inGap = true
			held.notes.gap = len(record.Gaps)
			record.Gaps = append(record.Gaps, model.Gap{Place: run.moment.Place, Origin: held.site.Innermost, Length: math.MaxInt32})
		}
	}
	if g.notes.inGap {
		g.notes.inGap = false
		record.Gaps[g.notes.gap].Length = run.steps - g.notes.lastStep
	}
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
	o.Record.Slow, o.Record.Go = rec.run.clock.Stalled(), runtime.Version()
	// A livelock counts as having ended earlier than it was stopped.
	marks, _ := slices.BinarySearch(rec.marked, o.Steps+1)
	o.Record.Trail = o.Record.Trail[:marks]
}
