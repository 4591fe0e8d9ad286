package wire

import "syscall"

// OutOfTheWay keeps a pipe from child processes.
func OutOfTheWay(handle uintptr) uintptr {
	syscall.CloseOnExec(syscall.Handle(handle))
	return handle
}
