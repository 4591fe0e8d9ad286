package offspring

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"unsafe"
)

// fileLocks is RLIMIT_LOCKS.
const fileLocks = 10

func setMark(m Mark) bool {
	var limit syscall.Rlimit
	if syscall.Getrlimit(fileLocks, &limit) != nil {
		return false
	}
	limit.Cur = uint64(m)
	return syscall.Setrlimit(fileLocks, &limit) == nil
}

// markOf returns 0 for a process that is gone, or another user's.
func markOf(pid int) Mark {
	var limit [2]uint64
	_, _, errno := syscall.RawSyscall6(syscall.SYS_PRLIMIT64, uintptr(pid), fileLocks, 0, uintptr(unsafe.Pointer(&limit)), 0, 0)
	if errno != 0 {
		return 0
	}
	return Mark(limit[0])
}

// others lists every process but this one.
func others() (pids []int) {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	names, _ := dir.Readdirnames(0) // a part is better than none
	_ = dir.Close()
	self := os.Getpid()
	for _, name := range names {
		pid, err := strconv.Atoi(name)
		if err == nil && pid != self {
			pids = append(pids, pid)
		}
	}
	return pids
}

// latestID returns the id that a process or a thread has been given last, or 0 if the kernel does not tell.
func latestID() int {
	text, _ := os.ReadFile("/proc/sys/kernel/ns_last_pid") // it is then no number
	id, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return id
}
