//go:build linux && (amd64 || arm64)

package sockets

// Sockets on the hosts of package sim.
//
// A socket belongs to the host whose goroutine opened it, or whose listener accepted it. The test's own goroutines
// keep the ports that they had before, as the network's outsider. Nothing is tried on the real network any more.

import (
	"maps"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/hosts"
	"github.com/racerepro/racerepro/internal/inproc/tcpip"
)

// cluster is the world of a run's network.
type cluster struct {
	network *tcpip.Network
	// wakeAt is when the network has asked to be advanced, and stop withdraws that.
	wakeAt int64
	stop   func()
	// borrowed says that Borrowed has been told.
	borrowed bool
}

func inCluster() bool { return system.cluster != nil }

func init() { hosts.Listen(follow) }

// follow does to the network what has happened to the hosts.
func follow(event hosts.Event, h *hosts.Host) {
	defer leave(enter())
	if event == hosts.Begun {
		abi.SealedRun = shared.Run
		system.cluster = &cluster{wakeAt: tcpip.Never}
		system.cluster.network = tcpip.NewNetwork(system.cluster, &system.host)
	}
	c := system.cluster
	switch event {
	case hosts.Started:
		c.stackOf(h).PowerOn()
	case hosts.Killed:
		c.stackOf(h).PowerOn()
		closeAll(c.stackOf(h))
	case hosts.PoweredOff:
		c.stackOf(h).PowerOff()
		closeAll(c.stackOf(h))
	case hosts.Calmed:
		c.network.Hasten()
	case hosts.Ended:
		c.network.Dissolve()
		system.cluster = nil
		return
	}
	c.network.Advance()
}

// closeAll closes the descriptors of a host that has died, and resets its connections.
func closeAll(h *tcpip.Host) {
	for _, fd := range slices.Sorted(maps.Keys(system.files)) {
		f := system.files[fd]
		if f.Host() != h {
			continue
		}
		delete(system.files, fd)
		f.orphaned = true
		for len(f.pollers) > 0 {
			f.pollers[0].evict()
		}
		f.Kill()
	}
}

// stackOf returns a host's ports. A nil host is the outsider.
func (c *cluster) stackOf(h *hosts.Host) *tcpip.Host {
	c.addNewHosts()
	if h == nil {
		return &system.host
	}
	return c.network.Hosts()[1+h.Index]
}

// addNewHosts follows those that have only been named too, so that a dial to one is refused.
func (c *cluster) addNewHosts() {
	for _, h := range hosts.Current.Hosts[len(c.network.Hosts())-1:] {
		c.network.Add(tcpip.IPv4(h.IP()))
	}
}

// hostOf undoes stackOf.
func hostOf(stack *tcpip.Host) *hosts.Host { return hostAt(stack.Address()) }

func hostAt(ip tcpip.IP) *hosts.Host {
	if !ip.Is4() {
		return nil
	}
	return hosts.Current.At([4]byte(ip[12:]))
}

func (c *cluster) Now() int64 { return shared.Now }

func (c *cluster) Reaches(from, to *tcpip.Host) bool {
	return hosts.Current.Reaches(hostOf(from), hostOf(to))
}

func (c *cluster) WakeAt(when int64) {
	if when == c.wakeAt {
		return
	}
	if c.wakeAt != tcpip.Never {
		c.stop()
	}
	c.wakeAt = when
	if when != tcpip.Never {
		c.stop = hosts.Engine.After(max(when-shared.Now, 0), c.wake)
	}
}

func (c *cluster) wake() {
	defer leave(enter())
	c.wakeAt = tcpip.Never
	c.network.Advance()
}

func (c *cluster) Stamp() int { return hosts.Engine.Step() }

func (c *cluster) Heard(stamp, bytes int) { hosts.Engine.Delivered(stamp, bytes) }

// callersStack is where a new socket belongs.
func callersStack() *tcpip.Host {
	if !inCluster() {
		return &system.host
	}
	return system.cluster.stackOf(hosts.Engine.Of(rt.Current()))
}

// checkOwner notes it if the caller is on another host than f. What it sends still comes from f's host.
func (f *file) checkOwner() {
	if !inCluster() || system.cluster.borrowed {
		return
	}
	g := rt.Current()
	if g == nil || callersStack() == f.Host() {
		return
	}
	system.cluster.borrowed = true
	rt.Capture()
	rt.Hide()
	Borrowed(g)
	rt.Show()
}

// Orphaned reports whether the socket's host has died. A nil p stands for a socket that is not in memory.
//
//go:norace
func (p *Poller) Orphaned() bool { return p != nil && p.file.orphaned }

// Resolve returns the address of the host with a name.
func Resolve(name string) (ip tcpip.IP, found bool) {
	defer leave(enter())
	if !inCluster() {
		return ip, false
	}
	for _, h := range hosts.Current.Hosts {
		if strings.EqualFold(h.Name, name) {
			return tcpip.IPv4(h.IP()), true
		}
	}
	return ip, false
}

// NameOf returns the name of the host at an address, or "".
func NameOf(ip tcpip.IP) string {
	defer leave(enter())
	if !inCluster() || hostAt(ip) == nil {
		return ""
	}
	return hostAt(ip).Name
}
