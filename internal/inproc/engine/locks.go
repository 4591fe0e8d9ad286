package engine

// Who holds which lock, and who waits for it.
//
// The program's own Mutex, RWMutex or Once stays the truth; the table only keeps books on it. Two
// invariants hold between steps: g is among l.holders once for each hold on l in g.holds, and queued
// is the total length of all queues.
//
// A goroutine never blocks inside a Mutex or a Once. If the strategy picks one whose mutex is held, it
// joins that lock's queue, and the next unlock makes it ready to try again. An RWMutex blocks in the
// runtime, as in plain Go, because a waiting writer changes what readers may do.

import (
	"slices"
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/abi"
)

// lock is what the engine knows of a Mutex, an RWMutex or a Once.
type lock struct {
	// object keeps the value alive, so that its address cannot come to mean another lock.
	object  unsafe.Pointer
	holders goroutines
	queue   goroutines
	// after lists the locks that were taken while this one was held.
	after []edge
	// nested says that some nesting refers to it.
	nested bool
	sharing
}

type hold struct {
	lock   *lock
	site   *site
	since  int64
	span   int32 // the tracer's number for it
	shared bool
}

// lockListener acts on what the table finds.
type lockListener interface {
	// makeReady is given a goroutine that has left a queue.
	makeReady(g *goroutine)
	// heldLong is told that a mutex is about to be unlocked, and that time has passed since it was taken.
	heldLong(l *lock, since int64)
	// lockOrderCycle is given nestings that could deadlock. They are valid only during the call.
	lockOrderCycle(cycle []*nesting)
	// tookOrphan is told that g has acquired a lock which was reset when a host died.
	tookOrphan(g *goroutine, host string)
}

type lockTable struct {
	listener lockListener
	audience
	// checksOrder turns on the search for lock-order cycles.
	checksOrder bool
	order       lockOrder

	byObject map[unsafe.Pointer]*lock
	// recent holds locks that were found lately, each at the place that its address gives.
	recent      [1 << recentBits]*lock
	inUse, free []*lock
	// sweepAt is the number of locks in use at which idle ones are next dropped.
	sweepAt int
	queued  int
	// hosted says that the run has hosts, and acquisitions counts those since.
	hosted       bool
	acquisitions int
	// now is the virtual time, apart from the ticks of reading the clock.
	now int64
}

func (t *lockTable) timePassed(now int64) { t.now = now }

func (t *lockTable) begin(listener lockListener, a audience, checksOrder bool) {
	t.listener = listener
	t.audience = a
	t.checksOrder = checksOrder
}

// end forgets every lock, and keeps the memory.
func (t *lockTable) end() {
	for _, l := range t.inUse {
		t.recent[placeInRecent(l.object)] = nil
		*l = lock{holders: l.holders[:0], queue: l.queue[:0], after: l.after[:0]}
	}
	if len(t.inUse) > 0 {
		clear(t.byObject)
	}
	t.free = append(t.free, t.inUse...)
	t.inUse = t.inUse[:0]
	t.queued = 0
	t.hosted, t.acquisitions = false, 0
	t.order.reset()
}

const recentBits = 10

func placeInRecent(object unsafe.Pointer) uint64 {
	return uint64(uintptr(object)) * 0x9e3779b97f4a7c15 >> (64 - recentBits)
}

func (t *lockTable) find(object unsafe.Pointer) *lock {
	recent := &t.recent[placeInRecent(object)]
	if l := *recent; l != nil && l.object == object {
		return l
	}
	l := t.byObject[object]
	if l == nil {
		l = t.add(object)
	}
	*recent = l
	return l
}

func (t *lockTable) add(object unsafe.Pointer) *lock {
	const fewestBetweenSweeps = 4096
	if len(t.inUse) >= t.sweepAt {
		t.forgetIdle(func(l *lock) bool { return !l.nested && !t.remembers(l) })
		t.sweepAt = 2*len(t.inUse) + fewestBetweenSweeps
	}
	if len(t.free) == 0 {
		t.free = append(t.free, new(lock))
	}
	l := t.free[len(t.free)-1]
	t.free = t.free[:len(t.free)-1]
	t.inUse = append(t.inUse, l)
	l.object = object
	if t.byObject == nil {
		t.byObject = map[unsafe.Pointer]*lock{}
	}
	t.byObject[object] = l
	return l
}

// forgetIdle drops the unneeded locks that nobody holds or waits for.
func (t *lockTable) forgetIdle(unneeded func(*lock) bool) {
	clear(t.recent[:])
	t.inUse = slices.DeleteFunc(t.inUse, func(l *lock) bool {
		idle := len(l.holders) == 0 && len(l.queue) == 0 && unneeded(l)
		if idle {
			delete(t.byObject, l.object)
			l.object = nil // it is not reused: a goroutine may be on its way to it
		}
		return idle
	})
}

func isLockOp(op abi.Op) bool { return abi.OpLock <= op && op <= abi.OpOnceDone }

// beginOperation keeps the books for the lock operation that g is about to carry out.
func (t *lockTable) beginOperation(g *goroutine) {
	g.acquiringShared = g.Op == abi.OpReadLock || g.Op == abi.OpTryReadLock
	switch g.Op {
	case abi.OpLock, abi.OpWriteLock, abi.OpReadLock:
		g.acquiring = t.find(g.Sync)
		if len(g.holds) > 0 && t.checksOrder {
			t.order.noteNestings(g, t.listener)
		}
	case abi.OpOnce:
		g.acquiring = t.find(g.Sync)
		if onceOf(g.Sync).Done != 0 { // it is given back at once, with no point of its own
			g.acquiring = nil
		}
	case abi.OpUnlock, abi.OpOnceDone, abi.OpWriteUnlock, abi.OpReadUnlock:
		t.release(g)
	case abi.OpTryLock, abi.OpTryWriteLock, abi.OpTryReadLock:
		if available(g.Op, g.Sync) {
			g.acquiring = t.find(g.Sync)
		}
	}
}

// onceOf returns the Once that contains a mutex.
func onceOf(mutex unsafe.Pointer) *abi.Once {
	return (*abi.Once)(unsafe.Add(mutex, -int(unsafe.Offsetof(abi.Once{}.Mutex))))
}

// available reports whether op would get its lock without waiting.
func available(op abi.Op, object unsafe.Pointer) bool {
	switch op {
	case abi.OpReadLock, abi.OpTryReadLock:
		return (*abi.RWMutex)(object).Readers >= 0
	case abi.OpWriteLock, abi.OpTryWriteLock:
		return (*abi.RWMutex)(object).Writer.State&1 == 0 && (*abi.RWMutex)(object).Readers == 0
	}
	return (*abi.Mutex)(object).State&1 == 0
}

// acquired notes that g has got past its operation, and so holds g.acquiring.
func (t *lockTable) acquired(g *goroutine) {
	l := g.acquiring
	g.acquiring = nil
	l.holders = append(l.holders, g)
	g.holds = append(g.holds, hold{})
	h := &g.holds[len(g.holds)-1] // filling it in place is faster than a copy
	h.lock, h.site, h.since, h.shared = l, g.site, t.now, g.acquiringShared
	if t.observed {
		t.observer.acquired(g, h)
	}
	if t.hosted {
		t.noteUser(l, g)
	}
}

// release notes that g is about to release the lock at g.Sync. If g does not hold that, it does so on
// behalf of the oldest holder.
func (t *lockTable) release(g *goroutine) {
	l := t.find(g.Sync)
	if len(l.holders) > 0 {
		at := max(slices.Index(l.holders, g), 0)
		holder := l.holders[at]
		l.holders = remove(l.holders, at)
		for i := len(holder.holds) - 1; i >= 0; i-- {
			if holder.holds[i].lock != l {
				continue
			}
			if t.observed {
				t.observer.released(&holder.holds[i])
			}
			since := holder.holds[i].since
			holder.holds = remove(holder.holds, i)
			if since != t.now && g.Op == abi.OpUnlock {
				t.listener.heldLong(l, since)
			}
			break
		}
	}
	if len(l.queue) > 0 {
		t.dequeue(l, g.Op == abi.OpOnceDone)
	}
}

// remove is slices.Delete for one element, made cheap for the usual case of the last.
func remove[T any](list []T, i int) []T {
	last := len(list) - 1
	if i < last {
		copy(list[i:], list[i+1:])
	}
	return list[:last]
}

// enqueue sets aside a goroutine whose mutex is held. Doing so only once the strategy has picked
// it keeps the cost of a step independent of how many goroutines want the mutex.
func (t *lockTable) enqueue(g *goroutine) {
	l := t.find(g.Sync)
	l.queue = append(l.queue, g)
	t.queued++
}

// dequeue readies the goroutines that wait for l. Only one of them can get a mutex, so readying a
// whole crowd at each unlock would take quadratic time. Unless all is set, a crowd gives up only its
// first two, which leaves the strategy a choice, and their unlocks ready the next.
func (t *lockTable) dequeue(l *lock, all bool) {
	const crowd = 32
	n := len(l.queue)
	if n > crowd && !all {
		n = 2
	}
	for _, g := range l.queue[:n] {
		t.listener.makeReady(g)
	}
	t.queued -= n
	if n == len(l.queue) {
		l.queue = l.queue[:0]
	} else {
		l.queue = l.queue[n:]
	}
}

// letThrough readies g, if it is in l's queue.
func (t *lockTable) letThrough(l *lock, g *goroutine) {
	at := slices.Index(l.queue, g)
	if at >= 0 {
		l.queue = remove(l.queue, at)
		t.queued--
		t.listener.makeReady(g)
	}
}

// reopenQueues readies the waiters of mutexes that were unlocked where the engine could not see it.
func (t *lockTable) reopenQueues() {
	if t.queued == 0 {
		return
	}
	for _, l := range t.inUse {
		if len(l.queue) > 0 && l.queue[0].CanRun() {
			t.dequeue(l, true)
		}
	}
}
