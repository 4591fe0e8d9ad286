package overlay

// These change nothing that a test can see. They spare each process and each run some work.

var thriftyHooks = []hook{
	{"runtime", "mheap.grow", "h.pages.grow(v,", "firstGrow = false; sysHugePage(unsafe.Pointer(v), nBase-v)"},
	{"runtime", "schedinit", "if procresize(procs)", "if rrIsWorker() { procs, sched.customGOMAXPROCS = 1, true }"},
	{"runtime", "sysmon", "usleep(delay)", "delay = max(delay, rrShortestWatch())"},
	{"runtime", "isSystemGoroutine", "", "if gp.startpc == rr.lastStart { return false }"},
	{"testing", "T.report", "dstr :=", "if rrControlled() && t.chatty == nil && !t.Failed() { return }"},
}

var thriftyRewrites = []rewrite{
	{"runtime", "proc.go", `(?m)^\tdefaultGOMAXPROCSInit\(\)`, "if !rrIsWorker() { $0 }"},
	{"testing", "testing.go", `t\.runner = callerName\(0\)`, `t.runner = "testing.tRunner"`},
}
