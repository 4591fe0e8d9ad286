//go:build linux && (amd64 || arm64)

package sockets

// Where an in-memory socket meets the machine's own.
//
// A port on loopback that this run has never bound may be a real server's. So it is tried, within the step.
// On loopback a refusal is immediate: the model then refuses too, and the run stays exact. If a server
// answers, a TCP socket is swapped for the real one, and the run is not exact.
//
// A UDP socket may go on talking to in-memory ones as well, so it gets an outlet: a real socket beside it, whose
// datagrams are collected whenever it is read. That run is not exact either.

import (
	"errors"
	"syscall"
	"time"
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/tcpip"
)

func errnoOf(err error) syscall.Errno {
	errno, _ := errors.AsType[syscall.Errno](err)
	return errno
}

func closeReal(fd int) { _ = syscall.Close(fd) } // it is gone whatever Close says

func (s setting) setOn(fd int) syscall.Errno {
	return errnoOf(syscall.SetsockoptString(fd, s.level, s.name, string(s.value)))
}

func (o option) getFrom(fd, room int) ([]byte, syscall.Errno) {
	value, length := make([]byte, room+1), uint32(room)
	_, _, err := syscall.Syscall6(syscall.SYS_GETSOCKOPT, uintptr(fd), uintptr(o.level), uintptr(o.name),
		uintptr(unsafe.Pointer(&value[0])), uintptr(unsafe.Pointer(&length)), 0)
	return value[:min(int(length), room)], err
}

// twin returns a real socket with f's options.
func (f *file) twin() (int, syscall.Errno) {
	kind := syscall.SOCK_STREAM
	if f.Protocol == tcpip.UDP {
		kind = syscall.SOCK_DGRAM
	}
	fd, err := syscall.Socket(f.family(), kind|syscall.SOCK_NONBLOCK|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return -1, errnoOf(err)
	}
	for _, s := range f.settings {
		_ = s.setOn(fd) // each was valid when it was set
	}
	return fd, 0
}

// forbidden reports whether this process lacks the privilege for a port.
func (f *file) forbidden(at tcpip.Addr) bool {
	twin, err := f.twin()
	if err != 0 {
		return false
	}
	defer closeReal(twin)
	return errnoOf(syscall.Bind(twin, f.sockaddr(at))) == syscall.EACCES
}

// bindLike gives a real socket f's address, or at least its IP.
func (f *file) bindLike(fd int) {
	at := f.Local()
	if syscall.Bind(fd, f.sockaddr(at)) != nil {
		_ = syscall.Bind(fd, f.sockaddr(tcpip.Addr{IP: at.IP})) // or else the kernel picks both
	}
}

// Route returns the descriptor with which to connect: fd, or a real one that replaces it.
func Route(fd int, to syscall.Sockaddr) int {
	defer leave(enter())
	f, port := system.files[fd], addressOf(to).Port
	if f == nil || f.Protocol != tcpip.TCP || inCluster() || system.host.Knows(tcpip.TCP, port) {
		return fd
	}
	twin, err := f.twin()
	if err != 0 {
		return fd
	}
	if f.Local().Port != 0 {
		f.bindLike(twin)
	}
	system.Unlock() // -offline may end the run here
	served := answers(twin, to)
	system.Lock()
	if !served {
		closeReal(twin)
		return fd
	}
	f.close(fd)
	shared.Outside = "a real server"
	return twin
}

// answers connects a real socket, and reports whether anything listens there. One whose queue is full stays silent.
func answers(fd int, to syscall.Sockaddr) bool {
	const patience = 100 * time.Millisecond
	if err := errnoOf(syscall.Connect(fd, to)); err != 0 && err != syscall.EINPROGRESS {
		return false
	}
	entry, limit := pollEntry{fd: int32(fd), wanted: pollOut}, syscall.NsecToTimespec(int64(patience))
	for err := syscall.EINTR; err == syscall.EINTR; {
		// A raw call keeps the turn.
		_, _, err = syscall.RawSyscall6(syscall.SYS_PPOLL, uintptr(unsafe.Pointer(&entry)), 1, uintptr(unsafe.Pointer(&limit)), 0, 0, 0)
	}
	if entry.events&pollError != 0 {
		// A server that accepts and resets at once is a server still.
		err, _ := syscall.GetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_ERROR)
		return syscall.Errno(err) == syscall.ECONNRESET || syscall.Errno(err) == syscall.EPIPE
	}
	own, err := syscall.Getsockname(fd)
	return err == nil && addressOf(own).Port != addressOf(to).Port // Linux lets a socket connect to itself
}

// outlet is the real side of a UDP socket.
type outlet struct {
	fd   int
	open bool
}

func (o *outlet) close() {
	if o.open {
		closeReal(o.fd)
		o.open = false
	}
}

// nextLook is when a waiter should collect again.
func (o *outlet) nextLook() int64 {
	const interval = 2 * time.Millisecond
	if !o.open {
		return never
	}
	return shared.Now + int64(interval)
}

func (f *file) openOutlet() syscall.Errno {
	if f.outlet.open {
		return 0
	}
	twin, err := f.twin()
	if err == 0 {
		f.bindLike(twin)
		f.outlet = outlet{fd: twin, open: true}
	}
	return err
}

func goOutside() { shared.Outside = "a real UDP socket" }

// reportErrors makes an unconnected socket hear of a refusal.
func (o *outlet) reportErrors(on bool) {
	// The second does not apply to every socket.
	_ = setting{option{syscall.SOL_IP, syscall.IP_RECVERR}, boolBytes(on)}.setOn(o.fd)
	_ = setting{option{syscall.SOL_IPV6, syscall.IPV6_RECVERR}, boolBytes(on)}.setOn(o.fd)
}

// sendOutside sends d for real, and reports whether it may have been received.
func (f *file) sendOutside(d tcpip.Datagram) (taken bool, err syscall.Errno) {
	wasOpen := f.outlet.open
	if err := f.openOutlet(); err != 0 {
		return false, err
	}
	fd := f.outlet.fd
	f.outlet.reportErrors(true)
	system.Unlock() // -offline may end the run here
	err = errnoOf(syscall.Sendto(fd, append([]byte{}, d.Data...), 0, f.sockaddr(d.To)))
	system.Lock()
	answer, _ := syscall.GetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_ERROR)
	f.outlet.reportErrors(false)
	taken = err == 0 && syscall.Errno(answer) != syscall.ECONNREFUSED
	if taken {
		goOutside()
	} else if !wasOpen {
		f.outlet.close()
	}
	return taken, err
}

func joinsGroup(o option) bool {
	const joinGroup, joinSourceGroup = 42, 46
	switch o.level {
	case syscall.SOL_IP:
		return o.name == syscall.IP_ADD_MEMBERSHIP || o.name == syscall.IP_ADD_SOURCE_MEMBERSHIP || o.name == joinGroup || o.name == joinSourceGroup
	case syscall.SOL_IPV6:
		return o.name == syscall.IPV6_JOIN_GROUP || o.name == joinGroup || o.name == joinSourceGroup
	}
	return false
}

func (f *file) setOutside(s setting) syscall.Errno {
	if err := f.openOutlet(); err != 0 {
		return err
	}
	goOutside()
	fd := f.outlet.fd
	system.Unlock() // -offline may end the run here
	defer system.Lock()
	return s.setOn(fd)
}

// collect moves what has reached the outlet to the model.
func (f *file) collect() {
	if !f.outlet.open {
		return
	}
	goOutside()
	for {
		n, from, err := syscall.Recvfrom(f.outlet.fd, collected[:], 0)
		if err != nil {
			return
		}
		f.Deliver(tcpip.Datagram{From: addressOf(from), To: f.Local(), Data: collected[:n]})
	}
}

var collected [1 << 16]byte
