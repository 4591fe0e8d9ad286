// Package counter loses updates.
package counter

import "sync/atomic"

// Counter counts.
type Counter struct{ n atomic.Int32 }

// Add counts one.
func (c *Counter) Add() {
	c.n.Store(c.n.Load() + 1)
}

// Value returns the count.
func (c *Counter) Value() int { return int(c.n.Load()) }
