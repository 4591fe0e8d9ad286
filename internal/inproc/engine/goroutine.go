package engine

import (
	"slices"
	"strconv"
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/livelock"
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
	paused                // ready but for its host
	ended
	frozen // left behind by an earlier run
)

// lineage identifies a goroutine by its ancestry, which does not depend on the schedule.
type lineage struct {
	hash uint64
	// host is nil for the test's own.
	host     *host
	resident bool
	// crowded says that it, or an ancestor, is a late one of many children.
	crowded bool
	path    string // only for residents, and in recorded runs
	// test is the full name of the test that it works for.
	test string
}

type goroutine struct {
	strategy.Task // first, so that the hooks' pointer to its G points here too
	status        status
	// suspended says that the step which it passes to the driver has been accounted for.
	suspended bool
	// did is the operation of its step in progress, which ends at its next point.
	did abi.Op
	// minor says that a preemption before its next operation seldom shows anything that one after it
	// would not. It can: another goroutine may try the lock, or race on plain memory.
	minor bool
	// acquiring is the lock that it will hold once its operation is through, for reading if acquiringShared.
	acquiringShared bool
	acquiring       *lock
	// holds begins in firstHold.
	holds     []hold
	firstHold [1]hold
	// site is that of its next operation, and reached that of its latest point, which may have been a quiet one.
	site, reached *site
	recent        recent
	quietOps      int
	spin          livelock.Spin
	// lastActive is the virtual time of its latest step, and lastStep the number.
	lastActive int64
	lastStep   int
	// readyAt is the step in which it was last started or woken.
	readyAt int
	lineage
	// spawn is the site of its go statement. A plain step uses no field from here on: see fetch.
	spawn    *site
	children int
	choices  int
	name     string
	lastLog  string
	// failing names the test that it is marking as failed.
	failing string
	// misprinted says that its next failure is that of an example, which has been judged already.
	misprinted bool
	// cleanup is where the latest of a test's cleanups that it has begun was registered.
	cleanup []uintptr
	// waitStack is where it went away.
	waitStack model.Stack
	// leftover says that it was still there when the run had settled.
	leftover bool
	// killed says that it died with its host, and paysForCall that it has yet to return from a system call which it sleeps off.
	killed, paysForCall bool
	// awaitedOrders counts the deaths and pauses that it waits for, in a call of package sim.
	awaitedOrders int

	sleep   timer
	call    call
	watched watched
	notes   *goroutineNotes // in recorded runs
}

func of(g *abi.G) *goroutine { return (*goroutine)(unsafe.Pointer(g)) }

func ofTask(t *strategy.Task) *goroutine { return (*goroutine)(unsafe.Pointer(t)) }

// nextChild names the next goroutine that g starts, itself or through a timer.
func (g *goroutine) nextChild(recorded bool) lineage {
	const longestPath = 60
	g.children++
	child := lineage{hash: strategy.Mix(g.hash + uint64(g.children)), resident: g.resident, crowded: g.crowded || g.children > plainChoices}
	child.test, child.host = g.test, g.host
	if g.resident || recorded {
		child.path = g.path + "." + strconv.Itoa(g.children)
	}
	if len(child.path) > longestPath {
		child.path = "deep-" + strconv.FormatUint(child.hash, 36)
	}
	return child
}

// arrive notes that g has reached its next operation.
func (g *goroutine) arrive(s *site) {
	g.site = s
	g.Site = s.Fine
	g.Gate = nil
	if g.Op == abi.OpLock || g.Op == abi.OpOnce {
		g.Gate = &(*abi.Mutex)(g.Sync).State
	}
}

func (g *goroutine) runnable() bool { return g.status == ready && g.CanRun() }

// needsSync reports whether the engine has yet to use g.Sync, which otherwise only keeps a value alive.
func (g *goroutine) needsSync() bool {
	awaitsTurn := (g.status == ready || g.status == paused) && g.State != abi.Running
	return g.Gate != nil || g.acquiring != nil || awaitsTurn && isLockOp(g.Op)
}

// waits reports whether g needs another goroutine or a timer's channel before it can go on.
func (g *goroutine) waits() bool {
	return g.status == blocked || g.status == queued || g.status == ready && !g.CanRun()
}

type goroutines []*goroutine

func (all goroutines) anyRunnable() bool { return slices.ContainsFunc(all, (*goroutine).runnable) }

func (all goroutines) filter(keep func(*goroutine) bool) goroutines {
	var kept goroutines
	for _, g := range all {
		if keep(g) {
			kept = append(kept, g)
		}
	}
	return kept
}

func (all *goroutines) pop() *goroutine {
	last := len(*all) - 1
	g := (*all)[last]
	*all = (*all)[:last]
	return g
}
