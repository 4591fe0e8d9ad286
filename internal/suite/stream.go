package suite

import "sync"

// stream queues one package's events, without ever making that package wait for earlier ones to be printed.
type stream struct {
	mu      sync.Mutex
	changed *sync.Cond
	events  []Event
	closed  bool
}

func newStream() *stream {
	s := &stream{}
	s.changed = sync.NewCond(&s.mu)
	return s
}

func (s *stream) send(e Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.events = append(s.events, e)
	s.changed.Signal()
}

func (s *stream) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.changed.Signal()
}

func (s *stream) receive() (e Event, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.events) == 0 {
		if s.closed {
			return e, false
		}
		s.changed.Wait()
	}
	e, s.events = s.events[0], s.events[1:]
	return e, true
}

func (s *stream) all(yield func(Event) bool) {
	for {
		if e, ok := s.receive(); !ok || !yield(e) {
			return
		}
	}
}
