//go:build unix

package signal

import (
	rrabi "internal/racerepro/abi"
	"os"
	"syscall"
	_ "unsafe" // for go:linkname
)

//go:linkname rrSaveHandling runtime.rrSaveHandling
func rrSaveHandling()

//go:linkname rrRestoreHandling runtime.rrRestoreHandling
func rrRestoreHandling()

func init() { rrabi.Signals.Notify = func(signal int) { process(syscall.Signal(signal)) } }

//go:norace
func rrRevised() bool { return rrabi.Shared.Rules >= rrabi.Rules2 && rrabi.Runtime.Current() != nil }

// rrStartLoop hides what only a process's first Notify does, so that all runs take the same steps.
func rrStartLoop() {
	if rrRevised() {
		rrabi.Runtime.Hide()
		watchSignalLoopOnce.Do(func() { go watchSignalLoop() })
		rrabi.Runtime.Show()
	}
}

// rrSave precedes a change to the handlers, which the caller has locked. A run's changes end with it.
func rrSave() {
	if !rrRevised() {
		return
	}
	rrabi.Runtime.Hide()
	defer rrabi.Runtime.Show()
	if rrabi.Shared.Run == 0 || rrabi.Signals.Restore != nil {
		return
	}
	channels, counts := map[chan<- os.Signal]*handler{}, handlers.ref
	for c, h := range handlers.m {
		channels[c] = new(*h)
	}
	rrSaveHandling()
	rrabi.Signals.Restore = func() {
		handlers.m, handlers.ref, handlers.stopping = channels, counts, nil
		rrRestoreHandling()
	}
}
