//go:build linux && (amd64 || arm64)

package sockets

// System calls, taken apart.

import (
	"runtime"
	"syscall"
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/tcpip"
)

// call holds a system call's arguments. Each is a number or a pointer.
type call struct {
	numbers  [6]uintptr
	pointers [6]unsafe.Pointer
}

func (c *call) int(i int) int { return int(int32(c.numbers[i])) }

// bytes returns the buffer at argument i, whose length is the next.
func (c *call) bytes(i int) []byte { return bytesAt(c.pointers[i], int(c.numbers[i+1])) }

func bytesAt(p unsafe.Pointer, n int) []byte {
	if p == nil {
		return nil
	}
	return unsafe.Slice((*byte)(p), n)
}

// sysSendmmsg has no name in package syscall on amd64.
func sysSendmmsg() uintptr {
	if runtime.GOARCH == "amd64" {
		return 307
	}
	return 269
}

// Point comes before a use of a descriptor. Inside a method of package net, which has had its own, it does nothing.
func Point() { rt.Point(abi.OpNet, uintptr(unsafe.Pointer(&system))) }

// Serve carries out a system call.
func Serve(trap uintptr, numbers [6]uintptr, pointers [6]unsafe.Pointer) (int, syscall.Errno) {
	if shared.Rules < abi.Rules2 {
		return 0, syscall.EBADF
	}
	Point()
	defer leave(enter())
	c := call{numbers, pointers}
	switch trap {
	case syscall.SYS_SOCKET:
		shared.Syscalls++ // so that a failure is checked against a plain run, in case it is the model's
		return socket(c.int(0), c.int(1), c.int(2)-abi.InMemory)
	case syscall.SYS_PPOLL:
		return ppoll(unsafe.Slice((*pollEntry)(pointers[0]), numbers[1]), (*syscall.Timespec)(pointers[2]))
	case syscall.SYS_EPOLL_CTL:
		return 0, giveUp("asks epoll to watch")
	case syscall.SYS_SENDFILE:
		if InMemory(c.int(1)) {
			return 0, syscall.EINVAL
		}
	case syscall.SYS_SPLICE:
		return 0, giveUp("calls splice on")
	case syscall.SYS_DUP3:
		return 0, giveUp("picks the descriptor of")
	}
	f := system.files[c.int(0)]
	if f == nil {
		return 0, syscall.EBADF
	}
	return f.serve(trap, &c)
}

func (f *file) serve(trap uintptr, c *call) (int, syscall.Errno) {
	switch trap {
	case syscall.SYS_READ:
		if c.numbers[2] == 0 {
			return 0, 0
		}
		got, err := f.receive(c.bytes(1), 0)
		return got.length, err
	case syscall.SYS_WRITE:
		return f.send(c.bytes(1), nil, nil, 0)
	case syscall.SYS_READV:
		return f.receiveMessage(&syscall.Msghdr{Iov: (*syscall.Iovec)(c.pointers[1]), Iovlen: uint64(c.numbers[2])}, 0)
	case syscall.SYS_WRITEV:
		return f.sendMessage(&syscall.Msghdr{Iov: (*syscall.Iovec)(c.pointers[1]), Iovlen: uint64(c.numbers[2])}, 0)
	case syscall.SYS_RECVFROM:
		got, err := f.receive(c.bytes(1), c.int(3))
		if err == 0 {
			f.putSender(got, c.pointers[4], (*uint32)(c.pointers[5]))
		}
		return got.length, err
	case syscall.SYS_SENDTO:
		return f.send(c.bytes(1), c.bytes(4), nil, c.int(3))
	case syscall.SYS_RECVMSG:
		return f.receiveMessage((*syscall.Msghdr)(c.pointers[1]), c.int(2))
	case syscall.SYS_SENDMSG:
		return f.sendMessage((*syscall.Msghdr)(c.pointers[1]), c.int(2))
	case syscall.SYS_RECVMMSG, sysSendmmsg():
		return f.batch(unsafe.Slice((*batchEntry)(c.pointers[1]), c.int(2)), c.int(3), trap == syscall.SYS_RECVMMSG)
	case syscall.SYS_SENDFILE:
		return f.sendFile(c.int(1), (*int64)(c.pointers[2]), int(c.numbers[3]))
	case syscall.SYS_BIND:
		return 0, f.bind(c.bytes(1))
	case syscall.SYS_CONNECT:
		return 0, f.connect(c.bytes(1))
	case syscall.SYS_LISTEN:
		return 0, f.Listen()
	case syscall.SYS_ACCEPT:
		return f.accept(c.pointers[1], (*uint32)(c.pointers[2]), 0)
	case syscall.SYS_ACCEPT4:
		return f.accept(c.pointers[1], (*uint32)(c.pointers[2]), c.int(3))
	case syscall.SYS_GETSOCKNAME:
		f.putAddress(f.Local(), c.pointers[1], (*uint32)(c.pointers[2]))
		return 0, 0
	case syscall.SYS_GETPEERNAME:
		remote, err := f.Remote()
		if err == 0 {
			f.putAddress(remote, c.pointers[1], (*uint32)(c.pointers[2]))
		}
		return 0, err
	case syscall.SYS_SETSOCKOPT:
		return 0, f.setOption(option{c.int(1), c.int(2)}, c.bytes(3))
	case syscall.SYS_GETSOCKOPT:
		return 0, f.getOption(option{c.int(1), c.int(2)}, c.pointers[3], (*uint32)(c.pointers[4]))
	case syscall.SYS_SHUTDOWN:
		how := c.int(1)
		if how < syscall.SHUT_RD || how > syscall.SHUT_RDWR {
			return 0, syscall.EINVAL
		}
		return 0, f.Shutdown(how != syscall.SHUT_WR, how != syscall.SHUT_RD)
	case syscall.SYS_CLOSE:
		f.close(c.int(0))
		return 0, 0
	case syscall.SYS_DUP:
		return f.open(), 0
	case syscall.SYS_FCNTL:
		return f.fcntl(c.int(1), c.int(2))
	case syscall.SYS_IOCTL:
		return 0, f.ioctl(c.int(1), (*int32)(c.pointers[2]))
	case syscall.SYS_FSTAT:
		*(*syscall.Stat_t)(c.pointers[1]) = syscall.Stat_t{Mode: syscall.S_IFSOCK | 0o777, Nlink: 1}
		return 0, 0
	case syscall.SYS_LSEEK, syscall.SYS_PREAD64, syscall.SYS_PWRITE64:
		return 0, syscall.ESPIPE
	}
	return 0, syscall.EINVAL
}

// socket has no Multipath TCP. Package net then falls back to the plain kind.
func socket(family, kind, protocol int) (int, syscall.Errno) {
	chosen := tcpip.TCP
	if kind&^(syscall.SOCK_NONBLOCK|syscall.SOCK_CLOEXEC) == syscall.SOCK_DGRAM {
		chosen = tcpip.UDP
	}
	if protocol != 0 {
		return 0, syscall.EPROTONOSUPPORT
	}
	return newFile(callersStack().Socket(chosen, family == syscall.AF_INET6), kind).open(), 0
}

func (f *file) bind(name []byte) syscall.Errno {
	const firstUnprivileged = 1024
	at, err := parseAddress(name)
	switch {
	case err != 0:
		return err
	case inCluster(): // where each host has every privilege
	case !at.IP.IsLocal():
		return giveUp("binds another interface's address to")
	case 0 < at.Port && at.Port < firstUnprivileged && f.forbidden(at):
		return syscall.EACCES
	}
	return f.Bind(at)
}

func (f *file) connect(name []byte) syscall.Errno {
	to, err := parseAddress(name)
	switch {
	case err != 0:
		return err
	case !to.IP.IsLocal() && !inCluster():
		return giveUp("connects another host to")
	}
	charge(0)
	err = f.Connect(to)
	if err != syscall.EINPROGRESS || !f.blocking {
		return err
	}
	for until := f.patience(writing); f.Connecting(); {
		if f.block(writing, until) != Ready {
			return err
		}
	}
	return f.TakeError()
}

func (f *file) accept(name unsafe.Pointer, length *uint32, flags int) (int, syscall.Errno) {
	s, err := f.Accept()
	for f.waited(err, reading, 0) {
		s, err = f.Accept()
	}
	if err != 0 {
		return 0, err
	}
	accepted := newFile(s, flags)
	accepted.settings = f.settings[:len(f.settings):len(f.settings)]
	remote, _ := s.Remote() // it is reported even after a reset
	f.putAddress(remote, name, length)
	return accepted.open(), 0
}

// waited blocks where Linux would, and reports whether to try again.
func (f *file) waited(err syscall.Errno, mode, flags int) bool {
	return err == syscall.EAGAIN && f.blocking && flags&syscall.MSG_DONTWAIT == 0 && f.block(mode, f.patience(mode)) == Ready
}

func (f *file) fcntl(command, argument int) (int, syscall.Errno) {
	switch command {
	case syscall.F_DUPFD, syscall.F_DUPFD_CLOEXEC:
		return f.open(), 0
	case syscall.F_GETFD:
		return syscall.FD_CLOEXEC, 0
	case syscall.F_SETFD:
		return 0, 0
	case syscall.F_GETFL:
		if f.blocking {
			return syscall.O_RDWR, 0
		}
		return syscall.O_RDWR | syscall.O_NONBLOCK, 0
	case syscall.F_SETFL:
		f.blocking = argument&syscall.O_NONBLOCK == 0
		return 0, 0
	}
	return 0, giveUp("makes an unusual call of fcntl on")
}

func (f *file) ioctl(request int, value *int32) syscall.Errno {
	const setNonblocking, socketRequests = 0x5421, 0x89
	switch {
	case value == nil:
		return syscall.EFAULT
	case (request == syscall.TIOCINQ || request == syscall.TIOCOUTQ) && f.Listening():
		return syscall.EINVAL
	case request == syscall.TIOCINQ:
		f.collect()
		f.shown = f.Unread()
		*value = int32(f.shown)
	case request == syscall.TIOCOUTQ:
		*value = int32(f.Unsent())
	case request == setNonblocking:
		f.blocking = *value == 0
	case request>>8 == socketRequests:
		return giveUp("makes an unusual call of ioctl on")
	default:
		return syscall.ENOTTY
	}
	return 0
}
