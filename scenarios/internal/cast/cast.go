// Package cast starts goroutines under names that reports use.
package cast

import (
	"sync"

	"github.com/racerepro/racerepro/sched"
)

// Cast is a [sync.WaitGroup] whose goroutines have names.
type Cast struct{ wg sync.WaitGroup }

// Go calls f on a new goroutine.
func (c *Cast) Go(name string, f func()) {
	c.wg.Go(func() {
		sched.Name(name)
		f()
	})
}

// Wait returns when they all have.
func (c *Cast) Wait() { c.wg.Wait() }
