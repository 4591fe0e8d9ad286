//go:build unix

package proc

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives the process a group of its own: Ctrl-C is then the search's to handle, and killing
// the group takes the test's child processes too.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
}

func passPipes(cmd *exec.Cmd, jobs, replies *os.File) string {
	cmd.ExtraFiles = []*os.File{jobs, replies}
	return "3,4"
}

func quit(p *os.Process) bool { return p.Signal(syscall.SIGQUIT) == nil }

func interrupt(p *os.Process) bool { return p.Signal(os.Interrupt) == nil }

func killTree(p *os.Process) {
	// It may have exited, or left its group, meanwhile.
	_ = syscall.Kill(-p.Pid, syscall.SIGKILL)
	_ = p.Kill()
}

func wasKilled(state *os.ProcessState) bool {
	status, ok := state.Sys().(syscall.WaitStatus)
	return ok && status.Signaled() && (status.Signal() == syscall.SIGKILL || status.Signal() == syscall.SIGTERM)
}
