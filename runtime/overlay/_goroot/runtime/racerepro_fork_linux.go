package runtime

// Copying a worker with fork, which the runtime is not made for.
//
// A copy has only the thread that forked. So the fork happens when no other thread has work in hand: this
// one has the only P and the scheduler's locks, and each of the others is idle, waits in the poller, or is
// sysmon or cgo's template thread. The copy then forgets those threads, and starts new ones as it needs them.
//
// For example, a thread that waits for a signal on behalf of os/signal has a goroutine on it. The copy would
// never hear of a signal, so there is no fork.

import (
	rrabi "internal/racerepro/abi"
	"internal/runtime/syscall/linux"
	"unsafe"
)

var rrCopy struct {
	// pid is the copy's id, while this process waits for it.
	pid uintptr
	// leader is set in a copy. It is the thread that stands for the process, as m0 did.
	leader *m
}

func init() { rrabi.Runtime.Fork = rrFork }

func rrFork(threads int, done *uintptr) (result rrabi.Forked) {
	if raceenabled || msanenabled || asanenabled || gomaxprocs != 1 {
		return rrabi.CannotFork
	}
	systemstack(func() {
		lock(&sched.sysmonlock)
		lock(&sched.lock)
		switch own, occupied := rrOwnThreads(); {
		case occupied || own < threads:
			result = rrabi.CannotFork
		case own > threads || rrRestingThreads() != own-1:
			result = rrabi.NotYet
		default:
			result = rrForkAndWait(done)
		}
		if result == rrabi.InCopy {
			rrForgetOthers()
		}
		unlock(&sched.lock)
		unlock(&sched.sysmonlock)
		if result == rrabi.InCopy {
			rrRenewPoller()
			newm(sysmon, nil, -1)
		}
	})
	return result
}

// rrOwnThreads leaves out those that C code has started. It reports whether a goroutine holds on to one.
func rrOwnThreads() (n int, occupied bool) {
	for mp := allm; mp != nil; mp = mp.alllink {
		if !mp.isextra {
			n++
			occupied = occupied || mp.lockedg != 0 || mp.curg != nil && mp != getg().m
		}
	}
	return n, occupied
}

func rrRestingThreads() int {
	n := int(sched.nmidle + sched.nmsys)
	if polling := sched.lastpoll.Load() == 0; polling {
		n++
	}
	return n
}

func rrForkAndWait(done *uintptr) rrabi.Forked {
	const setsID, clearsID = 0x01000000, 0x00200000
	flags, id := uintptr(_SIGCHLD), uintptr(0)
	if iscgo {
		if id = rrThreadIDOfC(); id == 0 {
			return rrabi.CannotFork
		}
		flags |= setsID | clearsID
	}
	original := uintptr(getpid())
	// The two processors expect the id's address in different places, and ignore the other.
	pid, _, errno := linux.Syscall6(rrClone, flags, 0, 0, id, id, 0)
	switch {
	case errno != 0:
		return rrabi.CannotFork
	case pid == 0:
		rrDieWith(original)
		return rrabi.InCopy
	}
	rrCopy.pid = pid
	var status uint32
	for errno = _EINTR; errno == _EINTR; {
		_, _, errno = linux.Syscall6(rrWait4, pid, uintptr(unsafe.Pointer(&status)), 0, 0, 0, 0)
	}
	rrCopy.pid = 0
	if *done == 0 { // the search is to see the end that the copy came to
		if signal := status & 0x7f; signal != 0 {
			dieFromSignal(signal)
		}
		exit(int32(status >> 8 & 0xff))
	}
	return rrabi.CopyDone
}

// rrThreadIDOfC returns where the C library keeps this thread's id, or 0. The kernel can renew it in the copy.
func rrThreadIDOfC() uintptr {
	const getAddress = 40
	var address uintptr
	linux.Syscall6(linux.SYS_PRCTL, getAddress, uintptr(unsafe.Pointer(&address)), 0, 0, 0, 0)
	if address == 0 || *(*uint32)(unsafe.Pointer(address)) != gettid() {
		return 0
	}
	return address
}

func rrDieWith(original uintptr) {
	const setDeathSignal = 1
	linux.Syscall6(linux.SYS_PRCTL, setDeathSignal, _SIGKILL, 0, 0, 0, 0)
	if parent, _, _ := linux.Syscall6(rrGetppid, 0, 0, 0, 0, 0, 0); parent != original {
		exit(2)
	}
}

func rrForgetOthers() {
	self := getg().m
	rrCopy.leader, self.procid = self, uint64(gettid())
	for mget() != nil {
	}
	for link := &allm; *link != nil; {
		if mp := *link; mp == self || mp.isextra {
			link = &mp.alllink
		} else {
			*link = mp.alllink
			sched.nmfreed++
			ncgocall += mp.ncgocall // the total must not drop
		}
	}
	sched.nmsys = 0
	// The threads that wait for a lock are listed in it.
	sched.lock.key, sched.sysmonlock.key = mutexLocked, mutexLocked
	sched.sysmonwait.Store(false)
	noteclear(&sched.sysmonnote)
	newmHandoff.haveTemplateThread, newmHandoff.waiting = 0, false
	// The original's long wait is no reason to preempt, or to collect.
	now := nanotime()
	self.p.ptr().sysmontick = sysmontick{schedwhen: now, syscallwhen: now}
	if memstats.last_gc_nanotime != 0 {
		memstats.last_gc_nanotime = uint64(now)
	}
	sched.lastpoll.Store(now)
	sched.pollUntil.Store(0)
}

// rrRenewPoller gives the copy a poller of its own, under the same numbers.
func rrRenewPoller() {
	closefd(epfd)
	closefd(int32(netpollEventFd))
	netpollWakeSig.Store(0)
	netpollinit()
}

// rrNeedsTemplate starts, at a copy's first call into C, the thread that a process with cgo begins with.
//
//go:nosplit
func rrNeedsTemplate() {
	if rrCopy.leader != nil && newmHandoff.haveTemplateThread == 0 {
		systemstack(startTemplateThread)
	}
}

// rrPassesOn lets the copy answer a request to print its goroutines.
//
//go:nosplit
func rrPassesOn(signal uint32) bool {
	pid := rrCopy.pid
	if signal != _SIGQUIT || pid == 0 {
		return false
	}
	linux.Syscall6(rrKillCall, pid, _SIGQUIT, 0, 0, 0, 0)
	return true
}
