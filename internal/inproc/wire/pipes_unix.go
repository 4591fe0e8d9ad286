//go:build unix

package wire

import "syscall"

// OutOfTheWay moves a pipe to a high descriptor, which no child inherits. A test then finds the low ones as
// under go test, and a loop that closes the first 1,024 misses the pipe.
func OutOfTheWay(fd uintptr) uintptr {
	const usual, spare = 1030, 16
	lowest := uintptr(usual)
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil && limit.Cur < usual+spare {
		lowest = max(uintptr(limit.Cur), spare) - spare
	}
	moved, _, errno := syscall.Syscall(syscall.SYS_FCNTL, fd, syscall.F_DUPFD_CLOEXEC, lowest)
	if errno != 0 {
		syscall.CloseOnExec(int(fd))
		return fd
	}
	_ = syscall.Close(int(fd)) // its copy is all that counts
	return moved
}
