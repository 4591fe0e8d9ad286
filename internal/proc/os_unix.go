//go:build unix

package proc

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// detach keeps Ctrl-C from the process.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// isolate gives the process a group of its own: Ctrl-C is then the search's to handle, and killing
// the group takes the test's child processes too.
func isolate(cmd *exec.Cmd) {
	detach(cmd)
	dieWithParent(cmd.SysProcAttr)
}

// passPipes puts the pipes out of a test's way. The low descriptors are then as under go test, and a
// loop that closes the first 1,024 misses them.
func passPipes(cmd *exec.Cmd, jobs, replies *os.File) string {
	const standard, spare = 3, 16 // starting a process takes a few above the highest
	first := 1030
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil && limit.Cur < uint64(first+spare) {
		first = max(int(limit.Cur)-spare, standard)
	}
	cmd.ExtraFiles = append(make([]*os.File, first-standard), jobs, replies)
	return fmt.Sprintf("%d,%d", first, first+1)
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
