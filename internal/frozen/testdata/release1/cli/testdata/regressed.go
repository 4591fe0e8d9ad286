package cli

import "sync/atomic"

func increment(n *atomic.Int32) { n.Store(n.Load() + 1) }

func decrement(n *atomic.Int32) { n.Store(n.Load() - 1) }

func greeting() string { return "goodbye" }
