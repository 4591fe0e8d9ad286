package proc

import "syscall"

// dieWithParent ends a worker that is stuck in a loop when its search is killed.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
