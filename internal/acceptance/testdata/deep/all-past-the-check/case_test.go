// A limiter has a margin of seven for callers between its check and its count. Eight there at once exceed it.
package allpastthecheck

import (
	"sync"
	"sync/atomic"
	"testing"
)

const limit, margin = 10, 7

type limiter struct{ admitted, seen atomic.Int32 }

func (l *limiter) admitLoosely() {
	if l.admitted.Load() < limit-margin+1 {
		l.admitted.Add(1)
	}
}

func (l *limiter) admitExactly() {
	if l.seen.Add(1) <= limit {
		l.admitted.Add(1)
	}
}

func run(t *testing.T, admit func(*limiter)) {
	l := &limiter{}
	for range limit - margin {
		admit(l)
	}
	var work atomic.Int64
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			for range 10 * i {
				work.Add(1)
			}
			admit(l)
		})
	}
	wg.Wait()
	if n := l.admitted.Load(); n > limit {
		t.Errorf("%d admitted", n)
	}
}

func TestBuggy(t *testing.T) { run(t, (*limiter).admitLoosely) }
func TestFixed(t *testing.T) { run(t, (*limiter).admitExactly) }
