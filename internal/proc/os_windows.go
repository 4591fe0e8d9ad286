package proc

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

func isolate(cmd *exec.Cmd) { detach(cmd) }

func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func passPipes(cmd *exec.Cmd, jobs, replies *os.File) (value string, started func()) {
	handles := []syscall.Handle{syscall.Handle(jobs.Fd()), syscall.Handle(replies.Fd())}
	for _, handle := range handles {
		// If this fails, so does starting the process.
		_ = syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT)
	}
	cmd.SysProcAttr.AdditionalInheritedHandles = handles
	return fmt.Sprintf("%d,%d", handles[0], handles[1]), func() {}
}

func quit(*os.Process) bool { return false }

func interrupt(*os.Process) bool { return false }

func killTree(p *os.Process) { _ = p.Kill() } // it may have exited meanwhile

func wasKilled(*os.ProcessState) bool { return false }
