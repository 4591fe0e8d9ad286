package remoterestart

import (
	"context"
	"sync"
)

// Agent starts and stops workers on its own host, as the supervisor asks.
type Agent struct {
	supervisor string
	connect    Connect

	mu      sync.Mutex
	workers map[int]*worker
}

// Connect opens what a worker needs for its whole life, and no two may have at once.
type Connect func() (disconnect func())

type worker struct {
	quit func()
	done chan struct{}
}

// NewAgent returns one whose workers report to the supervisor at that address.
func NewAgent(supervisor string, connect Connect) *Agent {
	return &Agent{supervisor: supervisor, connect: connect, workers: map[int]*worker{}}
}

// Handle carries out a request. A Stop returns when the worker has ended.
func (a *Agent) Handle(r Request) {
	a.mu.Lock()
	w := a.workers[r.Worker]
	if w == nil && r.Verb == Start {
		w = a.start(r.Worker)
		a.workers[r.Worker] = w
	}
	a.mu.Unlock()
	if w != nil && r.Verb == Stop {
		w.quit()
		<-w.done
	}
}

func (a *Agent) start(number int) *worker {
	ctx, quit := context.WithCancel(context.Background())
	w := &worker{quit: quit, done: make(chan struct{})}
	go func() {
		defer close(w.done)
		disconnect := a.connect()
		defer disconnect()
		// A job that is done must be reported, even if the worker is told to quit meanwhile.
		Call(context.Background(), a.supervisor, Request{Verb: Report, Worker: number})
		<-ctx.Done()
	}()
	return w
}
