// Package witness makes what a run saw a part of its fingerprint.
package witness

import (
	"fmt"
	"hash/crc32"
	"sync"
	"sync/atomic"
	"testing"
)

func digest(text string) uint32 { return crc32.ChecksumIEEE([]byte(text)) }

// Spell takes one step for each bit of a hash of text. A fingerprint covers steps, and not values.
func Spell(text string) {
	var cell atomic.Int32
	sum := digest(text)
	for bit := range 16 {
		if sum>>bit&1 == 0 {
			cell.Store(int32(bit))
		} else {
			cell.Add(1)
		}
	}
}

// Pair runs work in two goroutines, and spells what they saw. It fails t if one of them was
// preempted in the update that follows its work.
func Pair(t *testing.T, work func() string) {
	var (
		wg    sync.WaitGroup
		count atomic.Int32
		seen  [2]string
	)
	for i := range seen {
		wg.Go(func() {
			seen[i] = work()
			count.Store(count.Load() + 1)
		})
	}
	wg.Wait()
	Spell(fmt.Sprint(seen))
	if count.Load() != 2 {
		t.Errorf("an update was lost, after %q", seen)
	}
}

// Order is the order in which goroutines got somewhere.
type Order struct {
	mu    sync.Mutex
	marks []byte
}

// Mark notes an arrival.
func (o *Order) Mark(who int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.marks = append(o.marks, byte(who))
}

// Unlucky reports true for one order in so many, so that every strategy has runs that fail.
func (o *Order) Unlucky(oneIn uint32) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return digest(string(o.marks))%oneIn == 1
}
