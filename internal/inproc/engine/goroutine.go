package engine

import (
	"strconv"
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
)

// status is where the engine keeps a goroutine.
type status uint8

const (
	ready   status = iota // known to the strategy
	queued                // on the wait list of a mutex
	asleep                // in time.Sleep
	blocked               // waiting inside the runtime
	away                  // waiting for the operating system
	ended
	frozen // left behind by an earlier run
)

// lineage identifies a goroutine by its ancestry, which does not depend on the schedule.
type lineage struct {
	path     string // only for residents, and in recorded runs
	hash     uint64
	resident bool
	// crowded says that it, or an ancestor, is a late one of many children.
	crowded bool
}

type goroutine struct {
	strategy.Task // first, so that the hooks' pointer to its G points here too
	lineage
	status status
	// suspended says that the step which it passes to the driver has been accounted for.
	suspended bool
	// did is the operation of its step in progress, which ends at its next point.
	did abi.Op
	// acquiring is the lock that it will hold once that operation is through.
	acquiring       *lock
	acquiringShared bool
	holds           []hold
	site            *site
	spawn           *site
	habit           habit
	children        int
	choices         int
	quietOps        int
	spin            spinWatch
	name            string
	lastLog         string
	// waitStack is where it went away.
	waitStack model.Stack
	// lastActive is the virtual time of its latest step.
	lastActive int64
	alarm      timer // of its sleep
	watched    watched
	notes      *goroutineNotes // in recorded runs
}

func of(g *abi.G) *goroutine { return (*goroutine)(unsafe.Pointer(g)) }

func ofTask(t *strategy.Task) *goroutine { return (*goroutine)(unsafe.Pointer(t)) }

func hashString(s string) uint64 {
	h := uint64(14695981039346656037)
	for i := range len(s) {
		h = (h ^ uint64(s[i])) * 1099511628211
	}
	return h
}

// nextChild names the next goroutine that g starts, itself or through a timer.
func (g *goroutine) nextChild() lineage {
	g.children++
	child := lineage{hash: strategy.Mix(g.hash + uint64(g.children)), resident: g.resident, crowded: g.crowded || g.children > plainChoices}
	if g.resident || r.recorder != nil {
		const longestPath = 60
		if child.path = g.path + "." + strconv.Itoa(g.children); len(child.path) > longestPath {
			child.path = "deep-" + strconv.FormatUint(child.hash, 36)
		}
	}
	return child
}

// spare holds the records of goroutines that have ended, for later runs.
var spare []*goroutine

// reuseSlotsAbove keeps a small run's goroutines in order of birth, and a long run's memory bounded.
const reuseSlotsAbove = 1024

func (r *run) newGoroutine(l lineage, spawn *site) *goroutine {
	var g *goroutine
	slot := len(r.all)
	if last := len(r.vacant) - 1; last >= 0 && slot >= reuseSlotsAbove {
		g, r.vacant = r.vacant[last], r.vacant[:last]
		slot = g.Slot
	} else {
		if last := len(spare) - 1; last >= 0 {
			g, spare = spare[last], spare[:last]
		} else {
			g = new(goroutine)
		}
		r.all = append(r.all, g)
	}
	channels, holds := g.Channels, g.holds[:0]
	*g = goroutine{}
	g.Channels, g.holds, g.lineage, g.site, g.spawn = channels, holds, l, nowhere, spawn
	r.enrol(g, slot)
	if !l.resident && spawn.statement != nil {
		r.countSpawn(spawn.statement)
	}
	g.status = blocked
	r.makeReady(g)
	return g
}

// enrol makes g a member of this run.
func (r *run) enrol(g *goroutine, slot int) {
	g.Forget()
	g.Slot, g.ID, g.Steps, g.Path = slot, r.births, 0, g.path
	g.Random, g.lastActive = strategy.Mix(r.seed^g.hash), shared.Now
	g.watched, g.notes, g.choices = watched{}, nil, 0
	r.births++
	shared.Live++
	if !g.resident {
		r.transients++
	}
	if r.recorder != nil {
		r.recorder.born(g)
	}
}

func (g *goroutine) runnable() bool { return g.status == ready && g.CanRun() }

// arrive notes that g has reached its next operation.
func (g *goroutine) arrive(s *site) {
	g.site, g.Site, g.Gate = s, s.fine, nil
	g.weigh()
	if g.Op == abi.OpLock || g.Op == abi.OpOnce {
		g.Gate = &(*abi.Mutex)(g.Sync).State
	}
}

func (r *run) makeReady(g *goroutine) {
	if r.recorder != nil && g.status != queued {
		r.recorder.usual.Ready(&g.Task)
	}
	g.status = ready
	r.readyCount++
	r.strategy.Ready(&g.Task)
}

func (r *run) unready(g *goroutine, to status) {
	if r.recorder != nil && to != queued {
		r.recorder.usual.Unready(&g.Task)
	}
	g.status = to
	r.readyCount--
	r.strategy.Unready(&g.Task)
	if r.moment.Current == &g.Task {
		r.moment.Current = nil
	}
}

// wake readies a goroutine that was blocked in an operation.
func (r *run) wake(g *goroutine) {
	if g.Op != abi.OpResume {
		g.Waited = g.Op
	}
	g.Op, g.Gate, g.Spinning = abi.OpResume, nil, false
	if r.makeReady(g); r.observed || r.guide != nil {
		r.enabled(g)
	}
}

func (r *run) enabled(g *goroutine) {
	if r.recorder != nil {
		r.recorder.caused(g)
	}
	if r.guide != nil {
		r.guide.Enabled(&g.Task)
	}
}

// adopt takes in the goroutines that parent has started, at the given site.
func (r *run) adopt(parent *goroutine, at *site) {
	for shared.Born {
		r.adoptAs(parent.nextChild(), at)
	}
}

func (r *run) adoptAs(l lineage, at *site) {
	g := r.newGoroutine(l, at)
	rt.TakeBorn(&g.G)
	r.enabled(g)
}

// takeWoken readies the goroutines on a list, in the order in which they joined it.
func (r *run) takeWoken(latest *abi.G) {
	var first *abi.G
	for latest != nil {
		latest.Link, first, latest = first, latest, latest.Link
	}
	for first != nil {
		g := of(first)
		first, g.Link = first.Link, nil
		switch {
		case g.status == frozen:
			r.outcome.Foreign = r.outcome.Foreign || g.State == abi.Held
		case g.status == away && g.Handle == nil:
			r.awayCount--
			r.retire(g)
		case g.status == away:
			r.awayCount--
			r.wake(g)
		default:
			r.wake(g)
		}
	}
}

// retire notes that g, no longer known to the strategy, has ended.
func (r *run) retire(g *goroutine) {
	g.status = ended
	shared.Live--
	r.watch.progress = true
	if !g.resident {
		r.transients--
		if g.spawn.statement != nil {
			g.spawn.statement.alive--
		}
	}
	if len(g.holds) == 0 && g != r.root {
		r.vacant = append(r.vacant, g)
	}
}
