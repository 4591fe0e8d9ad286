package sockets

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/tcpip"
)

// Cluster is the engine's side of a network. Its methods are called under this package's lock, so they must not call back.
type Cluster interface {
	tcpip.World
	// HostOf returns nil for a goroutine that is on no host.
	HostOf(g *abi.G) *tcpip.Host
	// LifeOf names one start of g's host, unlike any other in this process. It is empty if g is on none.
	LifeOf(g *abi.G) string
	// Borrows is told that a goroutine of one host uses another's socket.
	Borrows(user, owner *tcpip.Host)
}
