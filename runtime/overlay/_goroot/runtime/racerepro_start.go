package runtime

// A cheaper start, for a test whose every run takes a process.
//
// Most of such a process's life goes on page faults and on threads. So its heap is in huge pages, where
// the kernel has those, and begins at the start of one. A worker has its one P from the first.

import rrabi "internal/racerepro/abi"

// rrIsWorker may be asked until the worker boots, which takes the variable away.
func rrIsWorker() bool { return gogetenv(rrabi.WorkerVariable) != "" }

// rrShortestWatch returns the least that sysmon sleeps, in microseconds. It would wake fifty times in a
// process's first millisecond. That only helps once something outside can keep the P in a system call.
func rrShortestWatch() uint32 {
	if gomaxprocs == 1 && rrabi.Shared.Run <= 1 && len(rrabi.Shared.Outside) == 0 {
		return 1000
	}
	return 0
}
