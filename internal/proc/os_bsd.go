//go:build unix && !linux

package proc

import "syscall"

// dieWithParent has no counterpart here. An orphaned worker exits when it next reads a job.
func dieWithParent(*syscall.SysProcAttr) {}
