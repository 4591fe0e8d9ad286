package engine

// When a run has a garbage collection. The driver makes each, between two steps, when
//
//   - the program calls runtime.GC;
//   - the strategy chooses so. A collection costs milliseconds, so the choice comes only in one run of
//     eight, by its seed, and only while the program could notice;
//   - a real one would be overdue: the run has made many ties, allocated much, or gone on for long;
//   - the run would otherwise end in a deadlock or a leak.
//
// All of that follows from the schedule, so a replay collects at the same steps.

import (
	"math/bits"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/livelock"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
)

const (
	collectingRunOdds = 8
	// mostChosen is enough for an object that a finalizer's object points to.
	mostChosen = 2
	// mostLastResorts stops a finalizer that sets itself again from keeping a run alive.
	mostLastResorts = 8
	// A run's first collection is overdue at any of these.
	firstAllocated, firstTies, firstSteps = 8 << 20, 512, 16 * livelock.Interval
)

type collection struct {
	// Go runs one finalizer at a time, and cleanups beside them.
	finalizers, cleanups errands
	// requested asks for one after this step, and explicit says that the program did.
	requested, explicit bool
	// off says that the program has turned the collector off, which leaves only explicit collections.
	off bool
	// offeredAt is the step after which the strategy was last asked.
	offeredAt           int
	chosen, lastResorts int
	// allocated counts large allocations only.
	allocated uintptr
	// overdueAllocated and overdueSteps are the counts at which each last made a collection overdue.
	overdueAllocated uintptr
	overdueSteps     int
	// mostTies is the count at which the next is.
	mostTies int
	// excused says that the run's leftovers are like some that have been judged after a collection.
	excused bool
}

func newCollection() collection {
	return collection{finalizers: errands{name: "finalizers"}, cleanups: errands{name: "cleanups"}, mostTies: firstTies}
}

func (c *collection) busy() bool { return c.finalizers.busy() || c.cleanups.busy() }

func (r *run) requestCollection() {
	r.ownProcess().collection.requested = true
	r.alert = true
}

func switchCollector(on bool) {
	r.ownProcess().collection.off = !on
	r.alert = r.alert || r.offersCollections()
}

// collectionShows reports whether a collection could come by itself, and the program could notice.
func (r *run) collectionShows() bool {
	return r.process != nil && r.process.ties.visible > 0 && !r.process.collection.off
}

func isCollectingRun(seed uint64) bool { return strategy.Mix(seed)%collectingRunOdds == 0 }

// collectionOdds returns the n for which a run collects after one step in n. Runs differ widely in that,
// so that early and late steps both get their share.
func collectionOdds(seed uint64, contestedSteps int) int {
	choices := bits.Len(uint(4*contestedSteps | 255))
	return 2 << (strategy.Mix(seed) / collectingRunOdds % uint64(choices))
}

func (r *run) offersCollections() bool {
	return r.collectionShows() && isCollectingRun(r.seed) && r.process.collection.chosen < mostChosen &&
		!r.listing && !r.judge.returned && !booting()
}

// considerCollecting keeps the alert up for as long as the strategy is to be asked.
func (r *run) considerCollecting() {
	c := &r.process.collection
	if !c.requested && c.offeredAt != r.steps && r.offersCollections() {
		c.offeredAt = r.steps
		if r.choose(r.last, r.last.site, abi.ChooseCollection, 2) != 0 {
			c.chosen++
			c.requested = true
		}
	}
	if c.requested {
		c.offeredAt = r.steps
		r.collect()
	}
	r.alert = r.alert || r.offersCollections()
}

// spacing returns by what factor a count must grow until a collection is overdue again, so that a long run has few.
// Nearly every database keeps a file whose descriptor it took, and would spend a quarter of its time on them.
func (r *run) spacing() int {
	if all := &r.process.ties; shared.Rules >= abi.Rules3 && all.visible == all.visibleFiles {
		return 32
	}
	return 2
}

func allocates(size uintptr) {
	if !r.collectionShows() {
		return
	}
	c := &r.process.collection
	c.allocated += size
	if c.allocated >= firstAllocated && c.allocated/uintptr(r.spacing()) >= c.overdueAllocated {
		c.overdueAllocated = c.allocated
		r.requestCollection()
	}
}

// collectIfOverdue comes at each checkpoint.
func (r *run) collectIfOverdue() {
	if !r.collectionShows() || r.judge.returned {
		return
	}
	c := &r.process.collection
	if r.steps >= firstSteps && r.steps/r.spacing() >= c.overdueSteps {
		c.overdueSteps = r.steps
		r.requestCollection()
	}
}

// collect reports whether it has found a finalizer or a cleanup to call.
func (r *run) collect() (found bool) {
	all, c := &r.process.ties, &r.process.collection
	// What init or TestMain made can be collected only once in a process, so that waits until a test asks.
	inherited := new(ties)
	if c.explicit && bootProcess != nil && !booting() {
		inherited = &bootProcess.ties
	}
	c.requested, c.explicit = false, false
	collecting()
	inherited.unpin()
	all.unpin()
	complete := abi.Collector.Collect()
	if !complete {
		r.inexact("it waits for a garbage collection that did not finish in time", r.lastSite)
	}
	if inherited.visible > 0 {
		r.unlist("when the garbage collector frees what init or TestMain made", r.lastSite)
	}
	due := append(inherited.takeDue(abi.Collector.Strengthen), all.takeDue(abi.Collector.Strengthen)...)
	for _, t := range due {
		r.queueFor(t).add(t.call, t.site)
	}
	c.mostTies = max(c.mostTies, 2*len(all.byID))
	r.staff(&c.finalizers)
	r.staff(&c.cleanups)
	for _, t := range due {
		r.staff(r.queueFor(t))
	}
	return len(due) > 0
}

func (r *run) queueFor(t *tie) *errands {
	finalizers, cleanups := &r.process.collection.finalizers, &r.process.collection.cleanups
	if t.host != nil {
		h := r.cluster.all[t.host.Index]
		finalizers, cleanups = &h.finalizers, &h.cleanups
	}
	if t.id.Kind == abi.Cleanup {
		return cleanups
	}
	return finalizers
}

// collectAsLastResort reports whether a collection has given the run something more to do.
func (r *run) collectAsLastResort() bool {
	if !r.collectionShows() || r.process.collection.lastResorts == mostLastResorts {
		return false
	}
	r.process.collection.lastResorts++
	rt.AgePools() // a pooled item outlives one collection
	return r.collect()
}

// collectForLeftovers lets a janitor end with its owner, and reports whether the run goes on.
//
// A janitor is left in every run. So most runs are spared the collection, and report no leak, if an
// earlier run of their job has had one for the same goroutines at the same places.
func (r *run) collectForLeftovers() bool {
	j := &r.judge
	if !r.collectionShows() || booting() || j.failed || j.lingers || r.transients == 0 {
		return false
	}
	c := &r.process.collection
	if !r.anyLeftoverIsNew() && !isCollectingRun(r.seed) && !j.collectedSinceReturn {
		c.excused = true
		return false
	}
	j.collectedSinceReturn = true
	if !r.collectAsLastResort() {
		return false
	}
	j.jumpedSinceReturn = true // under go test, the process might have exited first
	j.returnedAt = r.soFar()
	return true
}

func (r *run) anyLeftoverIsNew() bool {
	isNew := func(g *goroutine) bool {
		return !g.resident && g.status != ended && r.wanted(strategy.Mix(g.spawn.Hash)+g.site.Hash)
	}
	return len(r.all.filter(isNew)) > 0 // each must be asked about
}

func (r *run) leftoversAreExcused() bool { return r.process != nil && r.process.collection.excused }
