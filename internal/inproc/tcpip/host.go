package tcpip

// Ports: who holds them, and who gets what is sent to one.

import (
	"slices"
	"syscall"
)

// Ports are handed out in order. They start above the range that Linux uses, and go on into it.
const firstPort, lowestPort = 61000, 32768

type port struct {
	protocol Protocol
	number   uint16
}

// Host is a machine's ports. Its zero value has them all free.
type Host struct {
	// Spread, if set, is told when one of several sockets on a port is picked. Linux might pick another.
	Spread func()

	// bound has an entry, perhaps empty, for each port that was bound since Reset. Accepted sockets are not in it.
	bound map[port][]*Socket
	// handedOut counts the ports that were picked since then.
	handedOut int

	member
}

// Reset frees the ports of all but the lasting sockets. Connections go on.
func (h *Host) Reset() {
	for p, sockets := range h.bound {
		h.bound[p] = slices.DeleteFunc(sockets, func(s *Socket) bool { return !s.Lasting })
		if len(h.bound[p]) == 0 {
			delete(h.bound, p)
		}
	}
	h.handedOut = 0
}

// Knows reports whether a port is or was one of this host's, so that no real server can be meant.
func (h *Host) Knows(protocol Protocol, number uint16) bool {
	_, known := h.bound[port{protocol, number}]
	return known
}

func (h *Host) freePort(protocol Protocol) (number uint16, ok bool) {
	const count = 1<<16 - lowestPort
	for range count {
		number = uint16(lowestPort + (firstPort-lowestPort+h.handedOut)%count)
		h.handedOut++
		if len(h.bound[port{protocol, number}]) == 0 {
			return number, true
		}
	}
	return 0, false
}

// Bind gives s an address. A port of 0 stands for any that is free.
func (s *Socket) Bind(at Addr) syscall.Errno {
	switch {
	case s.local.Port != 0 || s.V6Only && at.IP.Is4():
		return syscall.EINVAL
	case !at.IP.IsLocal() || s.host.isOther(at.IP):
		return syscall.EADDRNOTAVAIL
	}
	if at.Port == 0 {
		number, ok := s.host.freePort(s.Protocol)
		if !ok {
			return syscall.EADDRINUSE
		}
		at.Port = number
	}
	unbound := s.local
	s.local = at
	if s.clashes() {
		s.local = unbound
		return syscall.EADDRINUSE
	}
	if s.host.bound == nil {
		s.host.bound = map[port][]*Socket{}
	}
	s.host.bound[s.port()] = append(s.host.bound[s.port()], s)
	return 0
}

func (s *Socket) bindIfUnbound() syscall.Errno {
	if s.local.Port != 0 {
		return 0
	}
	return s.Bind(s.local)
}

func (s *Socket) port() port { return port{s.Protocol, s.local.Port} }

func (s *Socket) unbind() {
	sockets := s.host.bound[s.port()]
	if i := slices.Index(sockets, s); i >= 0 {
		s.host.bound[s.port()] = slices.Delete(sockets, i, i+1)
	}
}

// covers reports whether s is bound to ip, or to a wildcard that includes it.
func (s *Socket) covers(ip IP) bool {
	switch s.local.IP {
	case any4:
		return ip.Is4()
	case any6:
		return !ip.Is4() || !s.V6Only
	}
	return s.local.IP == ip
}

func (s *Socket) clashes() bool {
	return slices.ContainsFunc(s.host.bound[s.port()], func(other *Socket) bool {
		overlap := other != s && (s.covers(other.local.IP) || other.covers(s.local.IP))
		shared := s.ReusePort && other.ReusePort || s.ReuseAddr && other.ReuseAddr && other.state != listening
		return overlap && !shared
	})
}

// fit says how closely s matches a new connection or a datagram, or is 0 if it does not.
func (s *Socket) fit(from, to Addr) int {
	const (
		matches = 1 << iota
		sameFamily
		sameSender
		sameIP
	)
	if !s.covers(to.IP) || s.Protocol == TCP && s.state != listening || s.state == connected && s.remote != from {
		return 0
	}
	fit := matches
	if s.IPv6 != to.IP.Is4() {
		fit |= sameFamily
	}
	if s.state == connected {
		fit |= sameSender
	}
	if !s.local.IP.IsAny() {
		fit |= sameIP
	}
	return fit
}

// receiver returns the socket that fits best, or nil. Among equals it is the latest, unless they share by ReusePort.
func (h *Host) receiver(protocol Protocol, from, to Addr) *Socket {
	best, bestFit := make([]*Socket, 0, 1), 1
	for _, s := range h.bound[port{protocol, to.Port}] {
		fit := s.fit(from, to)
		if fit > bestFit {
			best, bestFit = best[:0], fit
		}
		if fit == bestFit {
			best = append(best, s)
		}
	}
	if len(best) == 0 {
		return nil
	}
	latest := best[len(best)-1]
	if len(best) == 1 || !latest.ReusePort {
		return latest
	}
	if h.Spread != nil {
		h.Spread()
	}
	const golden = 0x9e3779b9
	return best[uint32(from.Port)*golden>>16%uint32(len(best))]
}

// route fills in the wildcards of what s sends, and binds it if need be.
func (s *Socket) route(to Addr) (source, destination Addr, err syscall.Errno) {
	own := s.local.IP
	switch {
	case to.IP == any4 && own.Is4() && own != any4:
		to.IP = own
	case to.IP == any4, to.IP == any6 && own.Is4():
		to.IP = loopback4
	case to.IP == any6:
		to.IP = loopback6
	}
	switch {
	case own.Is4() && !to.IP.Is4():
		return source, to, syscall.EAFNOSUPPORT
	case to.IP.Is4() && (s.V6Only || own == loopback6), s.host.network != nil && !to.IP.IsLocal():
		return source, to, syscall.ENETUNREACH
	case s.host.isOther(to.IP) && !own.IsAny() && own != s.host.address: // from localhost
		return source, to, syscall.EINVAL
	case s.bindIfUnbound() != 0:
		return source, to, syscall.EADDRNOTAVAIL
	}
	source = s.local
	switch {
	case !own.IsAny():
	case s.host.network != nil && to.IP.inSubnet():
		source.IP = s.host.address
	default:
		source.IP = to.IP.loopback()
	}
	return source, to, 0
}
