package kernel

// What each system call is about: a descriptor, or up to two names.

import (
	"syscall"
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

const (
	atCwd       = -100
	atNoFollow  = 0x100
	atEmptyPath = 0x1000

	sysFaccessat2 = 439

	// The commands of fcntl for locks that belong to an open file, as those of flock do.
	setOpenLock, awaitOpenLock = 37, 38
)

// action is what a call does to its subject.
type action uint8

const (
	unknown action = iota
	looks          // at a file, and changes nothing
	alters         // a file's content or locks
	names          // it adds or removes a name
)

// onDescriptor returns what a call does to the descriptor in its first argument.
func onDescriptor(c *abi.Call) action {
	switch c.Trap {
	case syscall.SYS_READ, syscall.SYS_PREAD64, syscall.SYS_READV, syscall.SYS_FSTAT, syscall.SYS_LSEEK,
		syscall.SYS_GETDENTS64, syscall.SYS_FSYNC, syscall.SYS_FDATASYNC:
		return looks
	case syscall.SYS_WRITE, syscall.SYS_PWRITE64, syscall.SYS_WRITEV, syscall.SYS_FTRUNCATE, syscall.SYS_FALLOCATE,
		syscall.SYS_FLOCK, syscall.SYS_CLOSE:
		return alters
	case abi.TrapUse:
		if c.Args[1] == 1 {
			return looks
		}
		return alters
	}
	return unknown
}

// name is a path, which starts from the folder dir unless it is absolute.
type name struct {
	dir    int
	path   string
	action action
}

// namesOf returns the names in a call. They are valid only while it is in progress.
func namesOf(c *abi.Call) (first, second name) {
	at := func(dir int, a action) name { return name{descriptor(c.Args[dir]), text(c.Args[dir+1]), a} }
	switch c.Trap {
	case syscall.SYS_OPENAT:
		switch flags := c.Args[2]; {
		case flags&syscall.O_CREAT != 0:
			return at(0, names), name{}
		case flags&syscall.O_TRUNC != 0:
			return at(0, alters), name{}
		}
		return at(0, looks), name{}
	case sysFstatat, sysStatx, syscall.SYS_FACCESSAT, sysFaccessat2, syscall.SYS_READLINKAT:
		return at(0, looks), name{}
	case syscall.SYS_UTIMENSAT:
		return at(0, alters), name{}
	case syscall.SYS_TRUNCATE:
		return name{atCwd, text(c.Args[0]), alters}, name{}
	case syscall.SYS_MKDIRAT, syscall.SYS_MKNODAT, syscall.SYS_UNLINKAT:
		return at(0, names), name{}
	case syscall.SYS_SYMLINKAT:
		return at(1, names), name{}
	case syscall.SYS_RENAMEAT, sysRenameat2:
		return at(0, names), at(2, names)
	case syscall.SYS_LINKAT:
		return at(0, alters), at(2, names)
	}
	return name{}, name{}
}

// Private reports whether a call only sets up a descriptor, so that it needs no scheduling point.
func Private(c *abi.Call) bool {
	switch c.Trap {
	case syscall.SYS_FCNTL:
		command := c.Args[1]
		return command == syscall.F_GETFL || command == syscall.F_SETFL || command == syscall.F_GETFD || command == syscall.F_SETFD
	case syscall.SYS_GETSOCKOPT, syscall.SYS_SETSOCKOPT:
		return true
	}
	return false
}

// Covers reports whether the scheduling point of a use of fd has already accounted for all that c does.
func Covers(c *abi.Call, fd int) bool {
	return c.Trap != abi.TrapUse && onDescriptor(c) != unknown && descriptor(c.Args[0]) == fd
}

// Object returns a number that is equal for calls with the same descriptor or the same first name.
func Object(c *abi.Call) uintptr {
	if onDescriptor(c) != unknown {
		return uintptr(descriptorObject(descriptor(c.Args[0])))
	}
	if first, _ := namesOf(c); first.action != unknown {
		return uintptr(model.Hash(first.path))
	}
	return 0
}

func descriptor(arg uintptr) int { return int(int32(arg)) }

// memory returns what an argument points to.
//
//go:nocheckptr
func memory[T any](arg uintptr) *T { return (*T)(unsafe.Add(nil, arg)) }

//go:nocheckptr
func buffer(arg, size uintptr) []byte { return unsafe.Slice(memory[byte](arg), size) }

//go:nocheckptr
func text(arg uintptr) string {
	length := uintptr(0)
	for arg != 0 && *memory[byte](arg + length) != 0 {
		length++
	}
	return unsafe.String(memory[byte](arg), length)
}

func answer(c *abi.Call, result uintptr, errno syscall.Errno) {
	c.R1, c.R2, c.Errno, c.Stage = result, 0, uintptr(errno), abi.Returned
	if errno != 0 {
		c.R1 = ^uintptr(0)
	}
}
