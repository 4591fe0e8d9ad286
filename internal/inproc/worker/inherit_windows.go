package worker

import "syscall"

func keepFromChildren(handle uintptr) { syscall.CloseOnExec(syscall.Handle(handle)) }
