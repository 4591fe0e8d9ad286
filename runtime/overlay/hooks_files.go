package overlay

// fileHooks put system calls, and waits for descriptors, under control. Only Linux has them.
var fileHooks = []hook{
	{"syscall", "Syscall", "runtime_entersyscall()", "if c := rrBegin(trap, a1, a2, a3); c != nil { return rrMake(c, 0, 0, 0) }"},
	{"syscall", "Syscall6", "runtime_entersyscall()", "if c := rrBegin(trap, a1, a2, a3); c != nil { return rrMake(c, a4, a5, a6) }"},

	{"internal/poll", "FD.incref", "", "fd.rrUse(0)"},
	{"internal/poll", "FD.readLock", "", "fd.rrUse(1)"},
	{"internal/poll", "FD.writeLock", "", "fd.rrUse(0)"},
	{"internal/poll", "FD.Close", "", "fd.rrUse(0)"},
	{"internal/poll", "pollDesc", "", "rr rrDeadlines"},
	{"internal/poll", "pollDesc.init", "", "pd.rr.fd = fd.Sysfd"},
	{"internal/poll", "pollDesc.evict", atEnd, "pd.rrRouse()"},
	{"internal/poll", "pollDesc.prepare", "return convertErr(", "if res == pollNoError && pd.rrExpired(mode) { res = pollErrTimeout }"},
	{"internal/poll", "pollDesc.wait", "res := runtime_pollWait(", "if rrCallOf() != nil { return pd.rrWait(mode, isFile) }"},
	{"internal/poll", "setDeadlineImpl", "runtime_pollSetDeadline(", "if fd.pd.rrSetDeadline(d, mode) { return nil }"},

	{"os", "nextRandom", "", "if n := rrTempNumber(); n != 0 { return strconv.FormatUint(n, 10) }"},
}
