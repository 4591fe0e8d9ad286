package proc

// Processes that are started before they are needed, for a test whose every run takes a new one.
//
// A spare gets as far as the runtime's own start, which is half of a short life, and waits before the first
// of the user's init functions. So it shares no port or file with the process that is at work, and its
// clock begins only when it is taken.

import (
	"context"
	"sync"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// Spares starts the workers of one program. Several goroutines may use it at once.
type Spares struct {
	Program *Program

	mu sync.Mutex
	// waiting yields each spare once it has been launched, or nil if that has failed.
	waiting  []chan *Worker
	sweepers sync.WaitGroup
}

// add launches a spare. If it cannot, Start will try for itself, and say why.
func (s *Spares) add(premises model.Premises) {
	launched := make(chan *Worker, 1)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = append(s.waiting, launched)
	go func() {
		w, _ := s.Program.launch(premises) // it is then nil
		launched <- w
	}()
}

// take returns the oldest spare, which may be nil, and whether there was one.
func (s *Spares) take() (w *Worker, ok bool) {
	s.mu.Lock()
	if len(s.waiting) == 0 {
		s.mu.Unlock()
		return nil, false
	}
	launched := s.waiting[0]
	s.waiting = s.waiting[1:]
	s.mu.Unlock()
	return <-launched, true
}

// Start is Program.Start, with a spare if one fits. If more is set, it launches another.
func (s *Spares) Start(ctx context.Context, epoch int64, premises model.Premises, limit time.Duration, more bool) (*Worker, error) {
	w, _ := s.take()
	if more {
		s.add(premises)
	}
	if w != nil && w.premises.Equal(&premises) && !w.process.ended() {
		w.process.sweepers = &s.sweepers
		return w.greet(ctx, epoch, limit, more)
	}
	if w != nil {
		w.Kill()
	}
	w, err := s.Program.launch(premises)
	if err != nil {
		return nil, err
	}
	return w.greet(ctx, epoch, limit, more)
}

// DropSpares ends those that are left. No worker may be in use.
func (s *Spares) DropSpares() {
	defer s.sweepers.Wait()
	for {
		w, ok := s.take()
		if !ok {
			return
		}
		if w != nil {
			w.Kill()
		}
	}
}
