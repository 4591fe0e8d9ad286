package engine

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/sockets"
)

// Separate processes could not share a socket, so faults no longer reach it as they would reach real hosts.
func init() {
	sockets.Borrowed = func(g *abi.G) {
		r.unvaried("the host of a socket that is shared, which stays the one that opened it: give each host a client of its own", siteOf(of(g), abi.OpNet))
	}
}
