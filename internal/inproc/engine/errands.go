package engine

// Errands: what the runtime does for a program on goroutines of its own, such as calling finalizers.
//
// The calls of one queue are made in order, by one controlled goroutine, which exists only while it has
// work. So the strategy decides when each happens, as for any other step. Like the runtime's own, that
// goroutine is in no count or dump of goroutines, and is never a leak.

import (
	"strconv"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

type errands struct {
	// name is what reports and recordings call the queue's goroutines, which started counts.
	name    string
	started int
	// host is the one that they run on, or nil.
	host  *host
	calls []func()
	// at is the cause of the first call.
	at      *site
	staffed bool
	// idle, if set, is closed when the queue has run dry.
	idle chan struct{}
}

// add queues a call. The driver must then staff the queue.
func (e *errands) add(call func(), at *site) {
	if !e.busy() {
		e.at = at
	}
	e.calls = append(e.calls, call)
}

func (e *errands) busy() bool { return e.staffed || len(e.calls) > 0 }

// staff starts a goroutine for the queue, if it needs one.
func (r *run) staff(e *errands) {
	if e.staffed || len(e.calls) == 0 {
		return
	}
	e.staffed = true
	e.started++
	path := e.name + "." + strconv.Itoa(e.started)
	rt.Spawn(e.work)
	g := r.newGoroutine(lineage{path: path, hash: model.Hash(path), resident: booting(), host: e.host}, e.at)
	rt.TakeBorn(&g.G)
	g.rename(e.name)
	g.Hidden = true
	shared.Live--
	r.observer.enabled(g)
}

//go:norace
func (e *errands) work() {
	for call := e.next(); call != nil; call = e.next() {
		call()
	}
}

// next returns nil if the calling goroutine is to end.
func (e *errands) next() (call func()) {
	enter()
	defer rt.Show()
	if len(e.calls) > 0 {
		call = e.calls[0]
		e.calls[0] = nil
		e.calls = e.calls[1:]
		return call
	}
	e.staffed = false
	shared.Live++ // for its end to take away
	if e.idle != nil {
		close(e.idle)
		e.idle = nil
	}
	return nil
}

// await blocks one of the program's goroutines while a queue is busy.
func await(queue func(*process) *errands) {
	enter()
	e := queue(r.ownProcess())
	if e.busy() && e.idle == nil {
		e.idle = make(chan struct{})
	}
	idle := e.idle
	rt.Show()
	if idle != nil {
		<-idle
	}
}
