package syscall

// System calls on in-memory sockets never reach the kernel. They are caught in Syscall and its kin, which
// golang.org/x/sys/unix calls too.
//
// The arguments there may be addresses in the stack, held as numbers, which would be stale if it grew. So all
// is nosplit until rrDivert has made pointers of them. From then on the stack may move, and the goroutine wait.

import (
	rrabi "internal/racerepro/abi"
	"unsafe"
)

// RacereproServe carries out a call. An argument that is an address is among the pointers, at the same index.
var RacereproServe func(trap uintptr, numbers [6]uintptr, pointers [6]unsafe.Pointer) (int, Errno)

//go:linkname rrGiveUp runtime.rrGiveUp
func rrGiveUp(reason string)

//go:nosplit
func rrInMemory(fd uintptr) bool { return fd-rrabi.FirstSocket < rrabi.SocketCount }

// rrDiverts reports whether a call involves an in-memory socket.
//
//go:nosplit
//go:norace
func rrDiverts(trap, a1, a2, a3 uintptr) bool {
	switch trap {
	case SYS_SOCKET:
		return int32(a3) >= rrabi.InMemory
	case SYS_EPOLL_CTL:
		return rrInMemory(a3)
	case SYS_SENDFILE, SYS_DUP3:
		return rrInMemory(a1) || rrInMemory(a2)
	case SYS_SPLICE:
		return rrInMemory(a1) || rrInMemory(a3)
	case SYS_PPOLL:
		const entrySize = 8
		for i := uintptr(0); a1 != 0 && i < a2; i++ {
			if rrInMemory(uintptr(*(*uint32)(unsafe.Pointer(a1 + i*entrySize)))) {
				return true
			}
		}
		return false
	}
	return rrInMemory(a1) && rrAddresses(trap) != rrNoSocketCall
}

const rrNoSocketCall = 1 << 7

// rrAddresses has a bit for each argument of a call that is an address.
//
//go:nosplit
func rrAddresses(trap uintptr) uint8 {
	const a1, a2, a3, a4, a5, a6 = 1, 2, 4, 8, 16, 32
	switch trap {
	case SYS_SOCKET, SYS_CLOSE, SYS_LISTEN, SYS_SHUTDOWN, SYS_FCNTL, SYS_DUP, SYS_DUP3, SYS_LSEEK, SYS_PREAD64, SYS_PWRITE64,
		SYS_FSYNC, SYS_EPOLL_CTL, SYS_SPLICE:
		return 0
	case SYS_READ, SYS_WRITE, SYS_READV, SYS_WRITEV, SYS_BIND, SYS_CONNECT, SYS_SENDMSG, SYS_RECVMSG, SYS_RECVMMSG, rrSendmmsg, SYS_FSTAT:
		return a2
	case SYS_ACCEPT, SYS_ACCEPT4, SYS_GETSOCKNAME, SYS_GETPEERNAME:
		return a2 | a3
	case SYS_IOCTL, SYS_SENDFILE:
		return a3
	case SYS_SETSOCKOPT:
		return a4
	case SYS_GETSOCKOPT:
		return a4 | a5
	case SYS_SENDTO:
		return a2 | a5
	case SYS_RECVFROM:
		return a2 | a5 | a6
	case SYS_PPOLL:
		return a1 | a3
	}
	return rrNoSocketCall
}

// rrDivert takes such a call, or one that -offline forbids.
//
//go:nosplit
//go:norace
func rrDivert(trap, a1, a2, a3, a4, a5, a6 uintptr) (r1, r2 uintptr, err Errno) {
	is := rrAddresses(trap)
	return rrServe(trap, a1, a2, a3, a4, a5, a6,
		rrPointer(is&1, a1), rrPointer(is&2, a2), rrPointer(is&4, a3), rrPointer(is&8, a4), rrPointer(is&16, a5), rrPointer(is&32, a6))
}

// rrDivertRaw hides a call from the linker. It would add rrDivert's frame to those of Syscall6 and RawSyscall6
// together, which is too much in a build for debugging, although a call that Syscall6 lets through is never diverted.
var rrDivertRaw = rrDivert

//go:nosplit
//go:norace
func rrPointer(isAddress uint8, argument uintptr) unsafe.Pointer {
	const lowestAddress = 4096 // the runtime throws at a pointer below it
	if isAddress == 0 || argument < lowestAddress {
		return nil
	}
	return unsafe.Pointer(argument)
}

//go:noinline
func rrServe(trap, a1, a2, a3, a4, a5, a6 uintptr, p1, p2, p3, p4, p5, p6 unsafe.Pointer) (r1, r2 uintptr, err Errno) {
	const failed = ^uintptr(0)
	switch trap {
	case SYS_CONNECT, SYS_SENDTO, SYS_SENDMSG, rrSendmmsg, SYS_SETSOCKOPT:
		if !rrInMemory(a1) {
			return failed, 0, rrRefuse()
		}
	}
	if RacereproServe == nil {
		return failed, 0, EBADF
	}
	n, err := RacereproServe(trap, [6]uintptr{a1, a2, a3, a4, a5, a6}, [6]unsafe.Pointer{p1, p2, p3, p4, p5, p6})
	if err != 0 {
		return failed, 0, err
	}
	return uintptr(n), 0, 0
}

// rrCheckInherited gives up if a child process is to have an in-memory socket.
func rrCheckInherited(attr *ProcAttr) error {
	if attr == nil {
		return nil
	}
	for _, fd := range attr.Files {
		if rrInMemory(fd) {
			rrGiveUp("it hands a child process a loopback socket, which racerepro keeps in memory")
			return EBADF
		}
	}
	return nil
}

// RacereproFcntl is for internal/syscall/unix, which otherwise goes round this package.
func RacereproFcntl(fd, cmd, arg int) (int, error) { return fcntl(fd, cmd, arg) }
