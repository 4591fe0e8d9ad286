//go:build linux && (amd64 || arm64)

package sockets

// Sockets on the hosts of package sim.
//
// A socket belongs to the host whose goroutine opened it, or whose listener accepted it. The test's own goroutines
// keep the ports that they had before, as the network's outsider. Nothing is tried on the real network any more.

import (
	"maps"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/tcpip"
)

// cluster is set from Join until the run ends.
type cluster struct {
	Cluster
	network *tcpip.Network
}

func inCluster() bool { return system.cluster.network != nil }

// Join starts a network, which lasts until the run ends.
func Join(c Cluster) *tcpip.Network {
	defer leave(enter())
	abi.SealedRun = shared.Run
	system.cluster = cluster{c, tcpip.NewNetwork(c, &system.host)}
	return system.cluster.network
}

func (c *cluster) end() {
	if c.network != nil {
		c.network.Dissolve()
		*c = cluster{}
	}
}

// Change calls f, which may change the network, and then lets that take effect.
func Change(f func()) {
	defer leave(enter())
	f()
	system.cluster.network.Advance()
}

// Kill closes all of a host's descriptors, and resets its connections. It is for a function given to Change.
func Kill(h *tcpip.Host) {
	for _, fd := range slices.Sorted(maps.Keys(system.files)) {
		f := system.files[fd]
		if f.Host() != h {
			continue
		}
		delete(system.files, fd)
		for len(f.pollers) > 0 {
			f.pollers[0].evict()
		}
		f.Kill()
	}
}

// callersHost is where a new socket belongs.
func callersHost() *tcpip.Host {
	if g := rt.Current(); g != nil && inCluster() {
		if h := system.cluster.HostOf(g); h != nil {
			return h
		}
	}
	return &system.host
}

// checkOwner tells the cluster if the caller is on another host than f.
func (f *file) checkOwner() {
	if !inCluster() || rt.Current() == nil {
		return
	}
	if user := callersHost(); user != f.Host() {
		system.cluster.Borrows(user, f.Host())
	}
}

// Life tells apart the processes that the hosts stand for. It is empty for a goroutine that is on none.
func Life() string {
	defer leave(enter())
	if g := rt.Current(); g != nil && inCluster() {
		return system.cluster.LifeOf(g)
	}
	return ""
}

// Resolve returns the address of the host that matches, by a name in lower case.
func Resolve(name string) (ip tcpip.IP, found bool) {
	defer leave(enter())
	for _, h := range system.cluster.network.Hosts() {
		if equalFold(h.Name, name) {
			return h.Address(), true
		}
	}
	return ip, false
}

// equalFold spares this package an import of strings, which package os does without.
func equalFold(name, lower string) bool {
	folded := []byte(name)
	for i, b := range folded {
		if 'A' <= b && b <= 'Z' {
			folded[i] += 'a' - 'A'
		}
	}
	return string(folded) == lower
}

// NameOf returns the name of the host at an address, or "".
func NameOf(ip tcpip.IP) string {
	defer leave(enter())
	if h := system.cluster.network.At(ip); h != nil {
		return h.Name
	}
	return ""
}
