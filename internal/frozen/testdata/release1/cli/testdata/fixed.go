package cli

import "sync/atomic"

func increment(n *atomic.Int32) { n.Add(1) }

func decrement(n *atomic.Int32) { n.Add(-1) }

func greeting() string { return "hello" }
