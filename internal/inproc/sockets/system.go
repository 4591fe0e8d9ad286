//go:build linux && (amd64 || arm64)

package sockets

// The state that all sockets share, and the way in.

import (
	"sync"
	"syscall"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/tcpip"
)

var (
	rt     = &abi.Runtime
	shared = &abi.Shared
)

var system struct {
	// The lock is against finalizers. Controlled goroutines take turns anyway.
	sync.Mutex
	host tcpip.Host
	// cluster is set from sim.New until the run ends.
	cluster *cluster
	// files holds the descriptors of this run, and of init and TestMain. Those of earlier runs are kept only
	// by their pollers, so that what a test forgot to close can be collected.
	files map[int]*file
	// opened counts descriptors. No number is used twice, so a forgotten one never names another socket.
	opened int
	run    uint64
}

// file is a socket, as one or more descriptors refer to it.
type file struct {
	*tcpip.Socket
	descriptors int
	blocking    bool
	pollers     []*Poller
	// settings are the options that were set, in order.
	settings []setting
	// shown is how many unread bytes the program has seen to be there.
	shown  int
	outlet outlet
	// orphaned says that it was closed by the death of its host.
	orphaned bool
}

// InMemory reports whether a descriptor is one of this package's.
func InMemory(fd int) bool { return abi.FirstSocket <= fd && fd < abi.FirstSocket+abi.SocketCount }

// enter takes the lock, with no scheduling point and unseen by the race detector. It returns the caller, if that is controlled.
func enter() *abi.G {
	rt.Blind()
	g := rt.Current()
	if g != nil {
		g.Quiet++
	}
	system.Lock()
	followRuns()
	return g
}

func leave(g *abi.G) {
	system.Unlock()
	if g != nil {
		g.Quiet--
	}
	rt.Unblind()
}

// followRuns forgets the sockets of a run that has ended.
func followRuns() {
	if system.files == nil {
		system.files = map[int]*file{}
		system.host.Spread = func() { meets(abi.SharesPort) }
	}
	if system.run == shared.Run {
		return
	}
	system.run = shared.Run
	system.host.Reset()
	for fd, f := range system.files {
		if !f.Lasting {
			f.outlet.close()
			delete(system.files, fd)
		}
	}
}

func meets(kind abi.Unknown) {
	g := rt.Current()
	if g == nil {
		return
	}
	rt.Capture()
	rt.Hide()
	abi.Engine.Meets(g, kind)
	rt.Show()
}

// charge lets the time pass that it takes to send so many bytes.
func charge(bytes int) {
	const callTime, bytesPerNano = 2 * time.Microsecond, 2 // as for a file
	if rt.Current() != nil {
		rt.Hide()
		abi.Engine.Works(int64(callTime) + int64(bytes/bytesPerNano))
		rt.Show()
	}
}

// giveUp ends the run, which has asked for what the model lacks. Outside a run, the call fails.
func giveUp(what string) syscall.Errno {
	system.Unlock()
	rt.GiveUp("it " + what + " a loopback socket, which racerepro keeps in memory")
	system.Lock()
	return syscall.EOPNOTSUPP
}

func newFile(s *tcpip.Socket, flags int) *file {
	f := &file{Socket: s, blocking: flags&syscall.SOCK_NONBLOCK == 0}
	s.Lasting, s.Notify = shared.Run == 0, f.notify
	return f
}

func (f *file) notify(events tcpip.Events) {
	for _, p := range f.pollers {
		p.notify(events)
	}
}

// open returns a new descriptor for f.
func (f *file) open() int {
	fd := abi.FirstSocket + system.opened%abi.SocketCount
	system.opened++
	system.files[fd] = f
	f.descriptors++
	return fd
}

func (f *file) close(fd int) {
	delete(system.files, fd)
	f.descriptors--
	if f.descriptors > 0 {
		return
	}
	f.outlet.close()
	f.Close()
	if f.Lingers && f.LingerSeconds != 0 {
		f.linger()
	}
}
