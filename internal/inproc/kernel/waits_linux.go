package kernel

// Calls that would wait for another goroutine: on a pipe, a socket, or a file lock.
//
// All those become ready during the call that causes it. So the engine can hold the waiter back, ask
// Poll after each call, and wake it in the same step in every replay. That fails only if the other end
// belongs to another process.

import (
	"os"
	"strconv"
	"syscall"
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/abi"
)

// Await describes a wait for a descriptor.
func (p *Process) Await(fd int, event Event) Wait {
	return Wait{For: event, FD: fd, Foreign: !p.isOwn(fd)}
}

// isOwn reports whether only this process, or a child of it, is expected to make a descriptor ready.
func (p *Process) isOwn(fd int) bool {
	switch p.open(fd).kind {
	case syscall.S_IFIFO:
		return true
	case syscall.S_IFSOCK:
		domain, _ := syscall.GetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_DOMAIN)
		peer, err := syscall.GetsockoptUcred(fd, syscall.SOL_SOCKET, syscall.SO_PEERCRED)
		return domain == syscall.AF_UNIX && err == nil && (peer.Pid == 0 || int(peer.Pid) == os.Getpid())
	}
	kind, _ := os.Readlink("/proc/self/fd/" + strconv.Itoa(fd)) // if that fails, it is foreign
	return kind == "anon_inode:inotify" || kind == "anon_inode:[eventfd]"
}

type pollEntry struct {
	fd             int32
	wanted, events int16
}

// polled is the memory of the last Poll, for the next.
type polled struct {
	entries []pollEntry
	over    []bool
}

// Poll reports which of the waits for descriptors are over. It waits up to so many nanoseconds for one.
// The result is valid until the next call.
func (p *Process) Poll(waits []Wait, timeout int64) []bool {
	const in, out = 0x1, 0x4
	entries := p.polled.entries[:0]
	for _, w := range waits {
		entry := pollEntry{fd: -1}
		switch w.For {
		case Readable:
			entry = pollEntry{fd: int32(w.FD), wanted: in}
		case Writable:
			entry = pollEntry{fd: int32(w.FD), wanted: out}
		}
		entries = append(entries, entry)
	}
	for errno := syscall.EINTR; errno == syscall.EINTR; timeout = 0 {
		limit := syscall.NsecToTimespec(timeout)
		_, _, errno = syscall.Syscall6(syscall.SYS_PPOLL, uintptr(unsafe.Pointer(&entries[0])), uintptr(len(entries)), uintptr(unsafe.Pointer(&limit)), 0, 0, 0)
	}
	over := p.polled.over[:0]
	for _, entry := range entries {
		over = append(over, entry.events != 0)
	}
	p.polled = polled{entries, over}
	return over
}

// pipeAtom is how much a pipe that is writable takes without blocking.
const pipeAtom = 4096

// awaitStream returns the wait that a call on a blocking descriptor would have in the kernel. It also cuts
// a write to a pipe down to what surely fits.
func (p *Process) awaitStream(c *abi.Call, pending *Pending) Wait {
	fd, event, flags := descriptor(c.Args[0]), Readable, uintptr(0)
	switch c.Trap {
	case syscall.SYS_READ, syscall.SYS_READV, syscall.SYS_ACCEPT, syscall.SYS_ACCEPT4:
	case syscall.SYS_RECVFROM:
		flags = c.Args[3]
	case syscall.SYS_RECVMSG:
		flags = c.Args[2]
	case syscall.SYS_WRITE:
		event = Writable
	default:
		return Wait{}
	}
	f := p.open(fd)
	empty := c.Args[2] == 0 && (c.Trap == syscall.SYS_READ || c.Trap == syscall.SYS_WRITE)
	if f.onDisk() || !f.exists() || empty || flags&syscall.MSG_DONTWAIT != 0 || !blocks(fd, event) {
		return Wait{}
	}
	if event == Writable && f.kind != syscall.S_IFIFO || f.kind == syscall.S_IFSOCK && hasTimeout(fd) {
		return Wait{} // Poll would not say what the call does
	}
	if !p.Poll([]Wait{{For: event, FD: fd}}, 0)[0] {
		return p.Await(fd, event)
	}
	if event == Writable && c.Args[2] > pipeAtom {
		c.Args[2], pending.rest = pipeAtom, c.Args[2]-pipeAtom
	}
	return Wait{}
}

// blocks reports whether a descriptor is in blocking mode, and open for the event.
func blocks(fd int, event Event) bool {
	flags, _, _ := syscall.RawSyscall(syscall.SYS_FCNTL, uintptr(fd), syscall.F_GETFL, 0)
	otherWay := uintptr(syscall.O_WRONLY)
	if event == Writable {
		otherWay = syscall.O_RDONLY
	}
	return flags&syscall.O_NONBLOCK == 0 && flags&syscall.O_ACCMODE != otherWay
}

func hasTimeout(fd int) bool {
	var timeout syscall.Timeval
	size := uint32(unsafe.Sizeof(timeout))
	_, _, _ = syscall.RawSyscall6(syscall.SYS_GETSOCKOPT, uintptr(fd), syscall.SOL_SOCKET, syscall.SO_RCVTIMEO,
		uintptr(unsafe.Pointer(&timeout)), uintptr(unsafe.Pointer(&size)), 0) // it stays zero on failure
	return timeout != syscall.Timeval{}
}

// finishWrite goes on with a write that was cut down, and in the end makes one result of its parts.
func finishWrite(c *abi.Call, pending *Pending, e *Effect) {
	switch {
	case pending.rest > 0 && c.Errno == 0:
		pending.written += c.R1
		c.Args[1], c.Args[2] = c.Args[1]+c.R1, c.Args[2]-c.R1+pending.rest
		pending.rest = 0
		e.Again = true
	case pending.written > 0 && c.Errno == 0:
		c.R1 += pending.written
	case pending.written > 0:
		answer(c, pending.written, 0)
	}
}

// prepareLock turns a request that would block into one that fails, if this process is what it would wait for.
func (p *Process) prepareLock(c *abi.Call, pending *Pending) {
	blocking, trying := c.Args[1]&^syscall.LOCK_NB, c.Args[1]|syscall.LOCK_NB
	if c.Trap == syscall.SYS_FCNTL {
		if c.Args[1] != setOpenLock && c.Args[1] != awaitOpenLock {
			return
		}
		blocking, trying = awaitOpenLock, setOpenLock
	}
	if c.Args[1] != blocking && !pending.waits {
		return
	}
	pending.waits = p.lockedThroughAnother(descriptor(c.Args[0]))
	c.Args[1], c.Brief = blocking, pending.waits
	if pending.waits {
		c.Args[1] = trying
	}
}

func (p *Process) lockedThroughAnother(fd int) bool {
	wanted := p.open(fd).inode
	for other, locked := range p.locks {
		if other != fd && locked == wanted && p.open(other).inode == wanted {
			return true
		}
	}
	return false
}

func (p *Process) finishLock(c *abi.Call, pending *Pending, e *Effect) {
	if c.Trap == syscall.SYS_FCNTL && c.Args[1] != setOpenLock && c.Args[1] != awaitOpenLock {
		return
	}
	fd := descriptor(c.Args[0])
	if pending.waits && syscall.Errno(c.Errno) == syscall.EWOULDBLOCK {
		e.Again, e.Wait = true, Wait{For: Unlocked}
		return
	}
	if c.Errno != 0 {
		return
	}
	e.Unlocks = true // a change from exclusive to shared does too
	if p.locks == nil {
		p.locks = map[int]inode{}
	}
	p.locks[fd] = p.open(fd).inode
	if c.Trap == syscall.SYS_FLOCK && c.Args[1]&syscall.LOCK_UN != 0 || c.Trap == syscall.SYS_FCNTL && releasesAll(memory[syscall.Flock_t](c.Args[2])) {
		delete(p.locks, fd)
	}
}

func releasesAll(l *syscall.Flock_t) bool {
	return l.Type == syscall.F_UNLCK && l.Start == 0 && l.Len == 0
}
