package engine

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/sockets"
)

// Separate processes could not share a socket, so faults no longer reach it as they would reach real hosts.
func init() {
	sockets.Borrowed = func(*abi.G) {
		r.unvaried("which host owns a socket that two share: faults follow the one that opened it, so give each its own client", capturedSite(abi.OpNet))
	}
}
