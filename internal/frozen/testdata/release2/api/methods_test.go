package api

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/racerepro/racerepro/sched/prop"
	"pgregory.net/rapid"
)

// Counter loses updates, and may close its channel twice.
type Counter struct {
	n     atomic.Int64
	ended atomic.Bool
	end   chan struct{}
}

func NewCounter() *Counter { return &Counter{end: make(chan struct{})} }

func (c *Counter) Add(n int) { c.n.Store(c.n.Load() + int64(n)) }

func (c *Counter) Value() int64 { return c.n.Load() }

func (c *Counter) End() {
	if !c.ended.Load() {
		c.ended.Store(true)
		close(c.end)
	}
}

type adder interface {
	Add(int)
	Value() int64
}

func TestLinearizable(t *testing.T) { prop.Linearizable(t, func() adder { return NewCounter() }) }

func TestValues(t *testing.T) {
	prop.Linearizable(t, func() adder { return NewCounter() }, prop.Values(rapid.IntRange(10, 20)))
}

func TestSafe(t *testing.T) { prop.Safe(t, NewCounter) }

func ExampleCounter() {
	c := NewCounter()
	var wg sync.WaitGroup
	for range 2 {
		wg.Go(func() { c.Add(1) })
	}
	wg.Wait()
	fmt.Println(c.Value())
	// Output: 2
}
