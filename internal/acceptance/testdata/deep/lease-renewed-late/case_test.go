// A holder checks its lease and then writes. If it stalls in between, during its ninth write, a rival takes over first.
package leaserenewedlate

import (
	"sync"
	"testing"
	"time"
)

const term = 40 * time.Millisecond

type store struct {
	mu      sync.Mutex
	owner   string
	expires time.Time
	writers []string
}

func (s *store) claim(who string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.owner != who && time.Now().Before(s.expires) {
		return false
	}
	s.owner, s.expires = who, time.Now().Add(term)
	return true
}

func (s *store) write(who string, fenced bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !fenced || s.owner == who {
		s.writers = append(s.writers, who+" under "+s.owner)
	}
}

func run(t *testing.T, fenced bool) {
	s := &store{}
	s.claim("first")
	var wg sync.WaitGroup
	wg.Go(func() {
		for i := 0; i < 12 && s.claim("first"); i++ {
			s.write("first", fenced || i != 8)
			time.Sleep(5 * time.Millisecond)
		}
	})
	wg.Go(func() {
		for !s.claim("second") {
			time.Sleep(7 * time.Millisecond)
		}
	})
	wg.Wait()
	for _, w := range s.writers {
		if w != "first under first" {
			t.Errorf("a write by %s", w)
		}
	}
}

func TestBuggy(t *testing.T) { run(t, false) }
func TestFixed(t *testing.T) { run(t, true) }
