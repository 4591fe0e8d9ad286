// Package builds has failures that need -mem or -race.
package builds

import (
	"sync"
	"testing"

	"example.com/format1/witness"
)

type ledger struct {
	total   int
	entries []int
	byOwner map[int]int
}

var closed int

func (l *ledger) add(owner int) {
	l.entries = append(l.entries, owner)
	l.byOwner[owner]++
	l.total += len(l.entries[:1])
	closed++
}

func TestPlainMemory(t *testing.T) {
	l := &ledger{byOwner: map[int]int{}}
	var wg sync.WaitGroup
	for owner := range 2 {
		wg.Go(func() { l.add(owner) })
	}
	wg.Wait()
	if l.total != 2 {
		t.Errorf("the total is %d", l.total)
	}
}

// The race needs a schedule: by default, the lock orders the two accesses.
func TestDataRace(t *testing.T) {
	var mu sync.Mutex
	var wg sync.WaitGroup
	value := 0
	wg.Go(func() {
		value = 1
		mu.Lock()
		defer mu.Unlock()
	})
	wg.Go(func() {
		mu.Lock()
		mu.Unlock()
		value = 2
	})
	wg.Wait()
	t.Log(value)
}

func TestAssertionUnderRace(t *testing.T) {
	pool := &sync.Pool{New: func() any { return "new" }}
	witness.Pair(t, func() string {
		defer pool.Put("used")
		return pool.Get().(string)
	})
}
