package overlay

import "slices"

var collectorHooks = []hook{
	{"runtime", "GC", "", "if rrRequestCollection() { return }; defer rrCollected(rrCollecting())"},
	{"runtime", "SetFinalizer", "if ftyp == nil", "if ftyp == nil { rrUntie(rrabi.Finalizer, uint64(uintptr(e.data))) }"},
	{"runtime", "SetFinalizer", "createfing()",
		"if held := rrHoldFinalizer(uintptr(e.data), finalizer); held != nil { finalizer, nret, fint = held, 0, abi.TypeFor[any]() }"},
	{"runtime", "addCleanup", "s.special.kind =", "c = rrHoldCleanup(id, c)"},
	{"runtime", "Cleanup.Stop", "", "rrUntie(rrabi.Cleanup, c.id)"},
	{"runtime", "internal_weak_runtime_registerWeakPointer", "", "rrHoldWeak(p)"},
	{"runtime", "internal_weak_runtime_makeStrongFromWeak", "", "rrTouch(rrabi.OpWeak, 0)"},
	{"runtime", "createfing", "", "defer rrOn(rrOffIfNewer())"},
	{"runtime", "cleanupQueue.createGs", "", "defer rrOn(rrOffIfNewer())"},
	{"runtime", "cleanupQueue.blockUntilEmpty", "", "if rrRevised() != nil { rrabi.Collector.AwaitCleanups() }; defer rrOn(rrOffIfNewer())"},
	{"runtime", "postMallocgcDebug", "", "rrCountOwnAllocation()"},
	{"testing", "AllocsPerRun", "for i := 0", "rrWatchAllocations()"},
	{"testing", "AllocsPerRun", "return float64(", "mallocs -= min(mallocs, rrOwnAllocations())"},
	{"runtime", "setGCPercent", "", "rrSwitchCollector(in >= 0)"},
	{"runtime", "mallocgcLarge", "", "rrAllocates(size)"},
	{"os", "File.Fd", "", "f.rrExpose()"},
	{"os", "File.SyscallConn", "", "f.rrExpose()"},
}

// unbatching gives each small object a block of its own. Otherwise its neighbours, which may be the
// engine's, would decide when it is garbage.
var unbatching = []rewrite{
	{"runtime", "malloc.go", `&& c\.tiny != 0`, "$0 && rrBatches()"},
	{"runtime", "malloc_generated.go", `&& c\.tiny != 0`, "$0 && rrBatches()"},
}

var unixProcessHooks = []hook{
	{"os", "newFile", "return f", "if kind == kindPipe || kind == kindSock { f.rrExpose() }"},
	{"os", "newFileFromNewFile", "return f", "f.rrExpose()"},
	{"syscall", "forkExec", "", "rrStartsChild()"},
	{"os/signal", "Notify", "watchSignalLoopOnce.Do(", "rrStartLoop()"},
	{"os/signal", "Notify", "defer handlers.Unlock()", "rrSave()"},
	{"os/signal", "cancel", "remove := ", "rrSave()"},
	{"os/signal", "Stop", "delete(handlers.m, c)", "rrSave()"},
	{"runtime", "sigenable", "ensureSigM()", "if rrStillEnabled(sig) { return }"},
	{"runtime", "sigdisable", "ensureSigM()", "if rrabi.Shared.Rules >= rrabi.Rules2 && sigInstallGoHandler(sig) { return }"},
	{"runtime", "signalWaitUntilIdle", "", "if rrDrainSignals() { return }"},
}

var linuxSignalHooks = []hook{
	killHook("sig"),
	// Package x/sys/unix comes through here. These two calls have no pointers, so the stack may move.
	{"syscall", "RawSyscall", "", "if trap == SYS_KILL && rrKill(int(a1), int(a2)) || trap == SYS_TGKILL && rrKill(int(a1), int(a3)) { return 0, 0, 0 }"},
	{"os", "Process.pidfdSendSignal", "return convertESRCH(", "if rrKill(p.Pid, int(s)) { return nil }"},
}

var linuxHeapHooks = []hook{{"runtime", "sysMapOS", "if debug.disablethp != 0", "rrPreferHugePages(v, n, vmaName)"}}

var forkHooks = []hook{
	{"runtime", "sighandler", "", "if rrPassesOn(sig) { return }"},
	{"runtime", "cgocall", "mp := getg().m", "rrNeedsTemplate()"},
}

// leaderStays keeps a copy's first thread from ending, since /proc/self would go with it.
var leaderStays = rewrite{"runtime", "proc.go", `(?s)\nfunc mexit\(.*?if mp == &m0`, "$0 || mp == rrCopy.leader"}

func killHook(signal string) hook {
	return hook{"syscall", "Kill", "", "if rrKill(pid, int(" + signal + `)) { return nil }; rrOutside("a signal")`}
}

// processHooks are for the collector, signals and child processes.
func processHooks(t Target) []hook {
	switch t.OS {
	case "windows":
		return collectorHooks
	case "linux":
		return slices.Concat(collectorHooks, unixProcessHooks, linuxSignalHooks, linuxHeapHooks, forkHooks)
	}
	return slices.Concat(collectorHooks, unixProcessHooks, []hook{killHook("signum")})
}
