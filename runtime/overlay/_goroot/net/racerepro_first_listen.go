//go:build unix

package net

// The first loopback TCP in memory: listening, dialling and accepting.
//
// It serves the first rules, and macOS. Old recordings depend on its steps and its frames, so it must not change.

import (
	"context"
	"internal/poll"
	rrabi "internal/racerepro/abi"
	"os"
	"slices"
	"sync"
	"syscall"
	"unsafe"
)

//go:linkname rrOnRunClock runtime.rrOnRunClock
func rrOnRunClock() bool

// Ports are handed out in order, from above the range that kernels commonly use.
const rrFirstPort, rrLastPort = 61000, 65535

var rrHost struct {
	rrMonitor
	run       uint64
	nextPort  int
	listeners []*rrSocket
	everBound map[int]bool
}

// rrStandIn is one real, unconnected socket on which every in-memory one sets its options.
var rrStandIn = sync.OnceValue(func() int {
	fd, _ := sysSocket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	return fd
})

// rrNoDescriptor ends the attempt to control a test that wants an in-memory socket as a file.
func rrNoDescriptor() error {
	rrGiveUp("it takes the file descriptor of a loopback socket, which racerepro keeps in memory")
	return syscall.EOPNOTSUPP
}

//go:linkname rrGiveUp runtime.rrGiveUp
func rrGiveUp(reason string)

type rrControl = func(context.Context, string, string, syscall.RawConn) error

// rrOpen listens or dials in memory, if ok. Anything else is left to the operating system.
func rrOpen(ctx context.Context, network string, family int, local, remote sockaddr, control rrControl) (fd *netFD, ok bool, err error) {
	laddr, _ := local.(*TCPAddr)
	raddr, _ := remote.(*TCPAddr)
	addr := raddr
	if remote == nil {
		addr = laddr
	}
	if addr == nil || !addr.isWildcard() && !addr.IP.IsLoopback() || !rrFirstTCP() || !rrOnRunClock() {
		return nil, false, nil
	}
	defer rrHost.leave(rrHost.enter())
	if rrHost.run != rrabi.Shared.Run || rrHost.nextPort == 0 {
		// Only what init or TestMain set up outlives a run.
		rrHost.listeners = slices.DeleteFunc(rrHost.listeners, func(l *rrSocket) bool { return l.run != 0 })
		rrHost.run, rrHost.nextPort = rrabi.Shared.Run, rrFirstPort
	}
	if remote == nil {
		fd, err = rrListen(network, family, laddr)
	} else if rrListenerAt(raddr) != nil || raddr.Port >= rrFirstPort || rrHost.everBound[raddr.Port] {
		fd, err = rrDial(ctx, network, family, raddr)
	} else {
		return nil, false, nil
	}
	if err == nil && control != nil {
		if err = control(ctx, fd.ctrlNetwork(), addr.String(), newRawConn(fd)); err != nil {
			rrHost.listeners = slices.DeleteFunc(rrHost.listeners, func(l *rrSocket) bool { return l == fd.rr })
			fd.rr.abort()
			return nil, true, err
		}
	}
	return fd, true, err
}

func rrNewFD(network string, family int, s *rrSocket, laddr, raddr Addr) *netFD {
	s.run = rrabi.Shared.Run
	s.fd = &netFD{
		pfd:    poll.FD{Sysfd: rrStandIn(), IsStream: true, ZeroReadIsEOF: true},
		family: family, sotype: syscall.SOCK_STREAM, net: network,
		isConnected: raddr != nil, laddr: laddr, raddr: raddr, rr: s,
	}
	return s.fd
}

func rrListenerAt(addr *TCPAddr) *rrSocket {
	for _, l := range rrHost.listeners {
		at := l.fd.laddr.(*TCPAddr)
		if at.Port == addr.Port && (at.isWildcard() || addr.isWildcard() || at.IP.Equal(addr.IP)) {
			return l
		}
	}
	return nil
}

func rrFreePort() int {
	for {
		port := rrHost.nextPort
		if rrHost.nextPort++; rrHost.nextPort > rrLastPort {
			rrHost.nextPort = rrFirstPort
		}
		if rrListenerAt(&TCPAddr{Port: port}) == nil {
			return port
		}
	}
}

func rrAddr(family int, ip IP, port int) *TCPAddr {
	if family == syscall.AF_INET {
		return &TCPAddr{IP: slices.Clone(ip.To4()), Port: port}
	}
	return &TCPAddr{IP: slices.Clone(ip.To16()), Port: port}
}

func rrListen(network string, family int, addr *TCPAddr) (*netFD, error) {
	ip, port := addr.IP, addr.Port
	if addr.isWildcard() {
		if ip = IPv4zero; family == syscall.AF_INET6 {
			ip = IPv6unspecified
		}
	}
	if port == 0 {
		port = rrFreePort()
	} else if rrListenerAt(addr) != nil {
		return nil, os.NewSyscallError("bind", syscall.EADDRINUSE)
	}
	if rrHost.everBound == nil {
		rrHost.everBound = map[int]bool{}
	}
	rrHost.everBound[port] = true
	l := &rrSocket{rrMonitor: &rrHost.rrMonitor}
	rrHost.listeners = append(rrHost.listeners, l)
	return rrNewFD(network, family, l, rrAddr(family, ip, port), nil), nil
}

func rrDial(ctx context.Context, network string, family int, addr *TCPAddr) (*netFD, error) {
	if err := ctx.Err(); err != nil {
		return nil, mapErr(err)
	}
	l := rrListenerAt(addr)
	if l == nil {
		return nil, os.NewSyscallError("connect", syscall.ECONNREFUSED)
	}
	ip := addr.IP
	if addr.isWildcard() {
		if ip = IPv4(127, 0, 0, 1); family == syscall.AF_INET6 {
			ip = IPv6loopback
		}
	}
	from, to := rrAddr(family, ip, rrFreePort()), rrAddr(family, ip, addr.Port)
	link := new(rrMonitor)
	client, server := &rrSocket{rrMonitor: link}, &rrSocket{rrMonitor: link}
	client.peer, server.peer = server, client
	rrNewFD(l.fd.net, l.fd.family, server, to, from)
	l.backlog = append(l.backlog, server)
	rrHost.broadcast()
	return rrNewFD(network, family, client, from, to), nil
}

func (l *rrSocket) accept() (*netFD, error) {
	defer l.leave(l.enter())
	if err := l.await(&l.readDeadline, func() bool { return len(l.backlog) > 0 }); err != nil {
		return nil, err
	}
	accepted := l.backlog[0]
	l.backlog = l.backlog[1:]
	return accepted.fd, nil
}

func (l *rrSocket) stopListening() {
	rrHost.listeners = slices.DeleteFunc(rrHost.listeners, func(other *rrSocket) bool { return other == l })
	for _, unaccepted := range l.backlog {
		unaccepted.abort()
	}
	l.backlog = nil
}

// abort resets a connection that the program has never seen. The caller holds rrHost.
func (s *rrSocket) abort() {
	if s.peer != nil {
		s.mu.Lock()
		s.closed, s.peer.reset = true, true
		s.broadcast()
		s.mu.Unlock()
	}
}

//go:linkname rrEnter runtime.rrEnter
func rrEnter(op rrabi.Op, object unsafe.Pointer) bool

//go:linkname rrLeave runtime.rrLeave
func rrLeave()

// rrMonitor guards both ends of a connection, or all listeners. Entering it is one scheduling point.
type rrMonitor struct {
	mu      sync.Mutex
	changed chan struct{}
}

func (m *rrMonitor) enter() (entered bool) {
	entered = rrEnter(rrabi.OpNet, unsafe.Pointer(m))
	m.mu.Lock()
	return entered
}

func (m *rrMonitor) leave(entered bool) {
	m.mu.Unlock()
	if entered {
		rrLeave()
	}
}

func (m *rrMonitor) broadcast() {
	if m.changed != nil {
		close(m.changed)
		m.changed = nil
	}
}
