// Package attempted lets go of the lock while it waits for the old worker.
package attempted

import (
	"context"
	"sync"

	scenario "github.com/racerepro/racerepro/scenarios/restart-under-lock"
)

type supervisor struct {
	connect scenario.Connect
	jobs    chan scenario.Job

	mu       sync.Mutex
	worker   *worker
	stopped  bool
	finished int
}

type worker struct {
	quit func()
	done chan struct{}
}

// New returns a supervisor whose first worker has started.
func New(connect scenario.Connect) scenario.Supervisor {
	s := &supervisor{connect: connect, jobs: make(chan scenario.Job, scenario.QueueLength)}
	s.worker = s.start()
	return s
}

func (s *supervisor) Restart() error {
	s.mu.Lock()
	old, stopped := s.worker, s.stopped
	s.mu.Unlock()
	if stopped {
		return scenario.ErrStopped
	}
	old.quit()
	<-old.done

	// The bug: another Restart, or a Stop, may have come since the lock was last held.
	s.mu.Lock()
	defer s.mu.Unlock()
	s.worker = s.start()
	return nil
}

func (s *supervisor) Stop() {
	s.mu.Lock()
	s.stopped = true
	last := s.worker
	s.mu.Unlock()

	last.quit()
	<-last.done
	for {
		select {
		case job := <-s.jobs:
			job.Refuse()
		default:
			return
		}
	}
}

func (s *supervisor) Submit(job scenario.Job) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		return scenario.ErrStopped
	}
	select {
	case s.jobs <- job:
		return nil
	default:
		return scenario.ErrFull
	}
}

func (s *supervisor) Finished() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.finished
}

func (s *supervisor) start() *worker {
	ctx, quit := context.WithCancel(context.Background())
	w := &worker{quit: quit, done: make(chan struct{})}
	disconnect := s.connect()
	go func() {
		defer close(w.done)
		for s.work(ctx) {
			disconnect()
			disconnect = s.connect()
		}
		disconnect()
	}()
	return w
}

// work runs jobs until one crashes, or it is told to quit.
func (s *supervisor) work(ctx context.Context) (crashed bool) {
	for !crashed {
		select {
		case job := <-s.jobs:
			crashed = job.Run()
			s.report()
		case <-ctx.Done():
			return false
		}
	}
	return true
}

func (s *supervisor) report() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finished++
}
