package engine

import (
	"slices"
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/abi"
)

// lock is what the engine knows of a Mutex, an RWMutex or a Once.
type lock struct {
	// object keeps the value alive, so that its address cannot come to mean another lock.
	object  unsafe.Pointer
	holders []*goroutine
	queue   []*goroutine
	// after lists the locks that were taken while this one was held.
	after  []*nesting
	nested bool
}

type hold struct {
	lock   *lock
	site   *site
	shared bool
	span   int // index in the trace
}

type lockTable struct {
	byObject map[unsafe.Pointer]*lock
	recent   *lock
	inUse    []*lock
	free     []*lock
	queued   int
	nestings int
	// nestingPool holds the nestings of this run first.
	nestingPool []*nesting
	sweepAt     int
}

func (t *lockTable) find(object unsafe.Pointer) *lock {
	if t.recent != nil && t.recent.object == object {
		return t.recent
	}
	l := t.byObject[object]
	if l == nil {
		l = t.add(object)
	}
	t.recent = l
	return l
}

func (t *lockTable) add(object unsafe.Pointer) *lock {
	if len(t.inUse) >= t.sweepAt {
		t.forget(func(l *lock) bool { return !l.nested })
		t.sweepAt = 2*len(t.inUse) + 4096
	}
	if len(t.free) == 0 {
		t.free = append(t.free, new(lock))
	}
	l := t.free[len(t.free)-1]
	t.free, t.inUse = t.free[:len(t.free)-1], append(t.inUse, l)
	l.object = object
	if t.byObject == nil {
		t.byObject = map[unsafe.Pointer]*lock{}
	}
	t.byObject[object] = l
	return l
}

// forget drops the unneeded locks that nobody holds or waits for.
func (t *lockTable) forget(unneeded func(*lock) bool) {
	t.recent = nil
	t.inUse = slices.DeleteFunc(t.inUse, func(l *lock) bool {
		idle := len(l.holders) == 0 && len(l.queue) == 0 && unneeded(l)
		if idle {
			delete(t.byObject, l.object)
			l.object = nil // it is not reused: a goroutine may be on its way to it
		}
		return idle
	})
}

// forgetIdle lets the collector have the values that contain locks.
func (t *lockTable) forgetIdle() {
	t.forget(func(*lock) bool { return true })
	for _, g := range r.all {
		if g.Gate == nil && g.acquiring == nil && (g.status == ended || g == r.last) {
			g.Sync = nil
		}
	}
	r.clock.dropStopped()
}

func (t *lockTable) reset() {
	for _, l := range t.inUse {
		*l = lock{holders: l.holders[:0], queue: l.queue[:0], after: l.after[:0]}
	}
	if len(t.inUse) > 0 {
		clear(t.byObject)
	}
	t.free, t.inUse = append(t.free, t.inUse...), t.inUse[:0]
	t.recent, t.queued, t.nestings = nil, 0, 0
}

// lockOperation keeps the books for an operation that g is about to carry out.
func (r *run) lockOperation(g *goroutine) {
	r.watch.locked = true
	switch g.Op {
	case abi.OpLock, abi.OpOnce, abi.OpWriteLock, abi.OpReadLock:
		g.acquiring = r.locks.find(g.Sync)
		if len(g.holds) > 0 && g.Op != abi.OpOnce {
			r.noteNesting(g)
		}
	case abi.OpUnlock, abi.OpOnceDone, abi.OpWriteUnlock, abi.OpReadUnlock:
		r.release(g)
	default:
		if available(g.Op, g.Sync) {
			g.acquiring = r.locks.find(g.Sync)
		}
	}
	g.acquiringShared = g.Op == abi.OpReadLock || g.Op == abi.OpTryReadLock
	// A Once that is already done is given back at once, with no point of its own.
	if g.Op == abi.OpOnce && (*abi.Once)(unsafe.Add(g.Sync, -int(unsafe.Offsetof(abi.Once{}.Mutex)))).Done != 0 {
		g.acquiring = nil
	}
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

// completeOperation notes that g has got past its operation.
func (r *run) completeOperation(g *goroutine) {
	l := g.acquiring
	if l == nil {
		return
	}
	g.acquiring = nil
	h := hold{lock: l, site: g.site, shared: g.acquiringShared}
	if r.recorder != nil {
		h.span = r.recorder.acquired(g, h)
	}
	l.holders, g.holds = append(l.holders, g), append(g.holds, h)
}

// release notes that the lock at g.Sync is about to be released, perhaps on behalf of another goroutine.
func (r *run) release(g *goroutine) {
	l := r.locks.find(g.Sync)
	if len(l.holders) > 0 {
		at := max(slices.Index(l.holders, g), 0)
		holder := l.holders[at]
		l.holders = append(l.holders[:at], l.holders[at+1:]...)
		for i := len(holder.holds) - 1; i >= 0; i-- {
			if h := holder.holds[i]; h.lock == l {
				if r.recorder != nil {
					r.recorder.released(h.span)
				}
				holder.holds = append(holder.holds[:i], holder.holds[i+1:]...)
				break
			}
		}
	}
	if len(l.queue) > 0 {
		r.dequeue(l, g.Op == abi.OpOnceDone)
	}
}

// enqueue sets aside a goroutine whose mutex is held. Doing so only once the strategy has picked
// it keeps the cost of a step independent of how many goroutines want the mutex.
func (r *run) enqueue(g *goroutine) {
	r.unready(g, queued)
	l := r.locks.find(g.Sync)
	l.queue = append(l.queue, g)
	r.locks.queued++
}

// dequeue readies the goroutines that wait for l. Of a crowd it readies two, which ready the next.
func (r *run) dequeue(l *lock, all bool) {
	const crowd = 32
	n := len(l.queue)
	if n > crowd && !all {
		n = 2
	}
	for _, g := range l.queue[:n] {
		r.makeReady(g)
	}
	r.locks.queued -= n
	if n == len(l.queue) {
		l.queue = l.queue[:0]
	} else {
		l.queue = l.queue[n:]
	}
}

// reopenQueues readies the waiters of mutexes that were unlocked where the engine could not see it.
func (r *run) reopenQueues() (reopened bool) {
	if r.locks.queued == 0 {
		return false
	}
	for _, l := range r.locks.inUse {
		if len(l.queue) > 0 && l.queue[0].CanRun() {
			r.dequeue(l, true)
			reopened = true
		}
	}
	return reopened
}

// wantedLock returns the lock that g cannot get, or nil.
func (g *goroutine) wantedLock() *lock {
	switch {
	case g.status == blocked:
		return g.acquiring
	case (g.status == ready || g.status == queued) && !g.CanRun():
		return r.locks.find(g.Sync)
	}
	return nil
}
