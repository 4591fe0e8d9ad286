// A log is rotated once, after 300 lines. An auditor that picked the old segment just before writes to it after it is sealed.
package rotatemidwrite

import (
	"sync"
	"testing"
)

type segment struct {
	mu     sync.Mutex
	sealed bool
	lines  int
}

type log struct {
	mu       sync.Mutex
	current  *segment
	archived int
	recheck  bool
}

func (l *log) write() {
	for {
		l.mu.Lock()
		s := l.current
		l.mu.Unlock()
		s.mu.Lock()
		stale := l.recheck && s.sealed
		if !stale {
			s.lines++
		}
		s.mu.Unlock()
		if !stale {
			return
		}
	}
}

func (l *log) rotate() {
	l.mu.Lock()
	defer l.mu.Unlock()
	old := l.current
	old.mu.Lock()
	defer old.mu.Unlock()
	old.sealed, l.current = true, &segment{}
	l.archived += old.lines
}

func run(t *testing.T, recheck bool) {
	l := &log{current: &segment{}, recheck: recheck}
	var wg sync.WaitGroup
	wg.Go(func() {
		for i := range 400 {
			if l.write(); i == 300 {
				l.rotate()
			}
		}
	})
	wg.Go(l.write)
	wg.Wait()
	if got := l.archived + l.current.lines; got != 401 {
		t.Errorf("%d lines kept, want 401", got)
	}
}

func TestBuggy(t *testing.T) { run(t, false) }
func TestFixed(t *testing.T) { run(t, true) }
