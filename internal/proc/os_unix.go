//go:build unix

package proc

import (
	"os"
	"os/exec"
	"syscall"

	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// detach keeps Ctrl-C from the process.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// isolate gives the process a group of its own: Ctrl-C is then the search's to handle, and killing
// the group takes the test's child processes too.
func isolate(cmd *exec.Cmd) {
	detach(cmd)
	dieWithParent(cmd.SysProcAttr)
}

// passPipes returns the value of wire.PipesVariable, and what to call once the process has started.
//
// The worker moves its pipes to high descriptors. If its table had to grow for that, Linux would keep it
// waiting for many milliseconds. So one such descriptor is open here, and the table is inherited at that size.
func passPipes(cmd *exec.Cmd, jobs, replies *os.File) (value string, started func()) {
	cmd.ExtraFiles = []*os.File{jobs, replies}
	fd, err := syscall.Open(os.DevNull, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil { // that only costs time
		return "3,4", func() {}
	}
	high := wire.OutOfTheWay(uintptr(fd))
	return "3,4", func() { _ = syscall.Close(int(high)) } // it was never used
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
