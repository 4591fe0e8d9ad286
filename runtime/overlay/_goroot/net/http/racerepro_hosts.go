package http

import rrabi "internal/racerepro/abi"

// rrPoolOfHost keeps apart the idle connections of each start of each simulated host. They all share
// DefaultTransport, and would otherwise get connections whose goroutines run elsewhere, or are dead.
//
//go:norace
func rrPoolOfHost() string {
	if rrabi.Runtime.Current == nil {
		return ""
	}
	g := rrabi.Runtime.Current()
	if g == nil || g.Life == nil {
		return ""
	}
	return g.Life.Key
}
