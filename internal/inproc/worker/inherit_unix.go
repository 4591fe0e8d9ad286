//go:build unix

package worker

import "syscall"

func keepFromChildren(fd uintptr) { syscall.CloseOnExec(int(fd)) }
