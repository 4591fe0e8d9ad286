package engine

// Threads that C code has started. One may call into Go at any real time and wake a goroutine, so while
// there are any, goroutines that all wait are no deadlock.

import (
	"os"
	"runtime"
)

// cThreads is what the last look found. It outlasts runs, as the threads may.
var cThreads struct {
	exist bool
	// calls is how many calls into C there had been. Only a later one can start a thread.
	calls int64
}

func (o *outside) lookForThreads() {
	calls := rt.CallsIntoC()
	if calls == cThreads.calls && !cThreads.exist || !revised() {
		return
	}
	cThreads.calls = calls
	cThreads.exist = hasOtherThreads(rt.Threads())
	if cThreads.exist {
		o.run.inexact("a thread of C code may call into Go, at a time that racerepro does not control", o.run.lastSite)
	}
}

// hasOtherThreads reports whether the process may have more threads than the runtime's own. With none
// of those to compare with, C has nothing to call.
func hasOtherThreads(own int) bool {
	if own == 0 || runtime.GOOS != "linux" {
		return own > 0
	}
	all, err := os.ReadDir("/proc/self/task")
	return err != nil || len(all) > max(own, rt.Threads())
}
