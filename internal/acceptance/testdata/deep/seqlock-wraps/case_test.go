// A sequence lock's counter is four bits wide. A reader that sleeps through exactly eight writes accepts a torn pair.
package seqlockwraps

import (
	"sync"
	"sync/atomic"
	"testing"
)

type pair struct {
	sequence    atomic.Uint32
	mask        uint32
	left, right atomic.Int64
}

func (p *pair) write(v int64) {
	p.sequence.Add(1)
	p.left.Store(v)
	p.right.Store(v)
	p.sequence.Add(1)
}

func (p *pair) read() (left, right int64, ok bool) {
	before := p.sequence.Load() & p.mask
	left, right = p.left.Load(), p.right.Load()
	return left, right, before%2 == 0 && p.sequence.Load()&p.mask == before
}

func run(t *testing.T, mask uint32) {
	p := &pair{mask: mask}
	var wg sync.WaitGroup
	wg.Go(func() {
		for v := range int64(13) {
			p.write(v + 1)
		}
	})
	wg.Go(func() {
		if left, right, ok := p.read(); ok && left != right {
			t.Errorf("read %d and %d", left, right)
		}
	})
	wg.Wait()
}

func TestBuggy(t *testing.T) { run(t, 0xf) }
func TestFixed(t *testing.T) { run(t, 0xffffffff) }
