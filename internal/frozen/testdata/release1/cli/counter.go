// Package cli has a test for each verdict. The files in testdata are later revisions of this one.
package cli

import "sync/atomic"

func increment(n *atomic.Int32) { n.Store(n.Load() + 1) }

func decrement(n *atomic.Int32) { n.Add(-1) }

func greeting() string { return "goodbye" }
