package overlay

import (
	"fmt"
	"slices"
	"strings"
)

// A hook is one insertion into the Go distribution. It adds no line, so line numbers stay true.
type hook struct {
	pkg string
	// decl names a function, a method as "T.m", or a struct type, to which code is added as fields.
	decl string
	// before is how the statement begins ahead of which code goes. If it is empty, code goes first.
	before string
	code   string
}

// atEnd, as hook.before, puts code last.
const atEnd = "}"

// A rewrite replaces a pattern throughout one file.
type rewrite struct{ pkg, file, pattern, with string }

var runtimeHooks = []hook{
	{"runtime", "g", "", "rr *rrabi.G; rrBlind uint8; rrSema bool"},
	{"runtime", "main", "last := lastmoduledatap", "rrBoot()"},

	// Passing the turn.
	{"runtime", "newproc", "", "rrCurrent()"},
	{"runtime", "newproc", "pp := getg().m.p.ptr()", "if rrAdopt(newg) { return }"},
	{"runtime", "newproc", atEnd, "rrPlainPoint(rrabi.OpSpawned, 0)"},
	{"runtime", "synctestRun", "pp := getg().m.p.ptr()", "if rrAdopt(bubble.main) { return }"},
	{"runtime", "ready", "", "if gp.rr != nil && gp.rr.State == rrabi.Blocked { rrWake(gp); return }"},
	{"runtime", "park_m", "", "rg := rrParking(gp)"},
	{"runtime", "park_m", "execute(gp, true)", "rrParkCancelled(rg)"},
	{"runtime", "park_m", "schedule()", "rrParked(rg)"},
	{"runtime", "casgstatus", "", "if rrBlocks(gp, oldval, newval) { return }"},
	{"runtime", "goready", "", "if gp.rr != nil && gp.rr.State == rrabi.Blocked && gp.bubble == nil { rrWakeHere(gp); return }"},
	{"runtime", "goexit1", "", "if getg().rr != nil { rrPublish(getg()) }"},
	{"runtime", "goexit0", "gdestroy(gp)", "if gp.rr != nil { rrExit(gp) }"},
	{"runtime", "coroswitch", "", "rrCurrent()"},
	{"runtime", "newcoro", "", "if rrControlled() { rrabi.Shared.Live++ }"},
	{"runtime", "coroexit", "", "if rrControlled() { rrabi.Shared.Live-- }"},
	{"runtime", "coroswitch_m", "", "rg, from := gp.rr, gp"},
	{"runtime", "coroswitch_m", "setGNoWB(&mp.curg, gnext)", "if rg != nil { rrCoroutine(rg, from, gnext) }"},
	{"runtime", "reentersyscall", "", "rrSyscall()"},

	// Scheduling points.
	{"runtime", "chansend", "", "rrChan(c, rrabi.OpSend, block)"},
	{"runtime", "chanrecv", "", "rrChan(c, rrabi.OpRecv, block)"},
	{"runtime", "closechan", "", "rrPlainPoint(rrabi.OpClose, uintptr(unsafe.Pointer(c)))"},
	{"runtime", "chanlen", "", "rrPlainPoint(rrabi.OpLen, uintptr(unsafe.Pointer(c)))"},
	{"runtime", "selectgo", "", "rrSelect(cas0, nsends+nrecvs, block)"},
	{"runtime", "selectgo", "lockorder = lockorder[:norder]", "rrOrderSelect(scases, pollorder, nsends, block)"},
	{"runtime", "selectgo", "caseSuccess = sglist.success", "if gp.rr != nil { rrNoteCase(gp.rr, casi, nsends, ncases) }"},
	{"runtime", "block", "", "rrSelect(nil, 0, true); rrOrderSelect(nil, nil, 0, true)"},
	{"runtime", "Gosched", "", "if rrYield(sys.GetCallerPC()) { return }"},
	{"runtime", "sync_runtime_Semacquire", "", "rrSemaWait(addr); defer rrSemaDone()"},
	{"runtime", "poll_runtime_Semacquire", "", "rrSemaWait(addr); defer rrSemaDone()"},
	{"runtime", "internal_sync_runtime_canSpin", "", "if getg().rr != nil { return false }"},
	{"runtime", "internal_sync_nanotime", "", "if getg().rr != nil { return rrMutexTime() }"},

	// The runtime's own use of channels and Gosched.
	{"runtime", "gcBgMarkStartWorkers", "", "defer rrOn(rrOff())"},
	{"runtime", "signal_enable", "", "defer rrOn(rrOff())"},
	{"runtime", "signal_disable", "", "defer rrOn(rrOff())"},
	{"runtime", "signal_ignore", "", "defer rrOn(rrOff())"},

	// Time.
	{"runtime", "timer", "", "rr unsafe.Pointer; rrNumber uint32"},
	{"runtime", "time_runtimeNow", "", "if rrReadClock() { return rrNow() }"},
	{"runtime", "time_runtimeNano", "", "if rrReadClock() { return rrMono() }"},
	{"runtime", "timeSleep", "", "if rrSleep(ns) { return }"},
	{"runtime", "newTimer", "t.modify(", "if rrNewTimer(t, when, period, f, arg) { return t }"},
	{"runtime", "stopTimer", "", "if pending, virtual := rrDisarm(&t.timer); virtual { return pending }"},
	{"runtime", "resetTimer", "", "if pending, virtual := rrResetTimer(&t.timer, when, period); virtual { return pending }"},
	{"runtime", "timer.maybeAdd", "t.state |= timerHeaped", "if t.isFake && rrHoldsTurn() { t.rand = rrTieBreak(t) }"},
	{"runtime", "timer.modify", "", "if t.isFake && rrHoldsTurn() { rrNumberTimer(t) }"},
	{"runtime", "synctestRun", "bubble.now = next", "rrOrderBubbleTimers(bubble, next)"},

	// Endings, and what a program can learn about the runtime.
	{"runtime", "gopanic", "preprintpanics(&p)", "rrFatal(false, p.arg)"},
	{"runtime", "sync_fatal", "", "rrFatal(false, s)"},
	{"runtime", "internal_sync_fatal", "", "rrFatal(false, s)"},
	{"runtime", "os_beforeExit", "", "rrFatal(true, exitCode)"},
	{"runtime", "tracebacksomeothers", "if !showf(gp)", "if rrHidden(gp) { return }"},
	{"runtime", "NumGoroutine", "", "if rrControlled() { rrMeets(rrabi.CountsGoroutines); return rrabi.Shared.Live }"},
	{"runtime", "Stack", "", "if all { rrMeets(rrabi.CountsGoroutines) }"},
	{"runtime", "goroutineProfileWithLabels", "", "rrMeets(rrabi.CountsGoroutines)"},
	{"runtime", "ReadMemStats", "", "rrMeets(rrabi.CountsMemory)"},
	{"runtime", "NumCPU", "", "if rrControlled() { return rrCPUs }"},
	{"runtime", "GOMAXPROCS", "", "if rrControlled() { return rrSetProcs(n) }"},
	{"runtime", "legacy_fastrand", "", "if rrControlled() { return uint32(rrRand()) }"},
	{"runtime", "legacy_fastrandn", "", "if rrControlled() { return uint32(rrRand() >> 32 * uint64(n) >> 32) }"},
	{"runtime", "legacy_fastrand64", "", "if rrControlled() { return rrRand() }"},

	{"internal/runtime/maps", "Iter.Init", atEnd, "it.rrChooseOrder()"},
	{"internal/runtime/maps", "Iter.Next", "", "if it.dirIdx == rrListed { it.rrNextListed(); return }; if it.dirIdx == rrSmall && it.rrEndsHere() { return }"},
	{"internal/runtime/maps", "Map.PutSlot", "", "rrStoring(typ, key)"},
	{"internal/runtime/maps", "runtime_mapassign", "", "rrStoring(typ, key)"},
	{"internal/runtime/maps", "runtime_mapassign_fast64ptr", "", "rrStoring(typ, unsafe.Pointer(&key))"},
}

const hush = "if rrHush() { defer rrLeave() }"

// operation makes a method of package sync one scheduling point.
func operation(method, op, object string) hook {
	return hook{"sync", method, "", fmt.Sprintf("if rrEnter(%s, rrunsafe.Pointer(%s)) { defer rrLeave() }", op, object)}
}

func mapStore(method string) hook {
	return hook{"sync", "Map." + method, "", "if m.rrStore(key) { defer rrLeave() }"}
}

func valueOperation(method, op string) hook {
	return hook{"sync/atomic", "Value." + method, "", "if v.rrEnter(rrabi." + op + ") { defer rrLeave() }"}
}

// attempt adds to the hook of an operation that it has changed nothing if, on return, inVain holds. A loop
// of such attempts then counts as a spin.
func attempt(h hook, inVain string) hook {
	h.code = strings.TrimSuffix(h.code, " }") + "; defer func() { rrInVain(" + inVain + ") }() }"
	return h
}

var syncHooks = []hook{
	operation("Mutex.Lock", "rrabi.OpLock", "m"),
	operation("Mutex.TryLock", "rrabi.OpTryLock", "m"),
	operation("Mutex.Unlock", "rrabi.OpUnlock", "m"),
	operation("RWMutex.Lock", "rrabi.OpWriteLock", "rw"),
	operation("RWMutex.TryLock", "rrabi.OpTryWriteLock", "rw"),
	operation("RWMutex.Unlock", "rrabi.OpWriteUnlock", "rw"),
	operation("RWMutex.RLock", "rrabi.OpReadLock", "rw"),
	operation("RWMutex.TryRLock", "rrabi.OpTryReadLock", "rw"),
	operation("RWMutex.RUnlock", "rrabi.OpReadUnlock", "rw"),
	operation("WaitGroup.Add", "rrGroupOp(delta)", "wg"),
	operation("WaitGroup.Wait", "rrabi.OpGroupWait", "wg"),
	operation("Cond.Signal", "rrabi.OpCondSignal", "c"),
	operation("Cond.Broadcast", "rrabi.OpCondSignal", "c"),
	{"sync", "Cond.Wait", "", "if rrEnter(rrabi.OpCondWait, rrunsafe.Pointer(c)) { rrLeave() }"},
	{"sync", "Cond.Wait", "runtime_notifyListWait(", "rrWaitsIn(rrabi.OpCondWait, rrunsafe.Pointer(c))"},
	{"sync", "copyChecker.check", "", hush},
	{"sync", "Once.Do", "", "if rrEnter(rrabi.OpOnce, rrunsafe.Pointer(&o.m)) { defer rrLeave(); inner := f; f = func() { o.rrCall(inner) } }"},
	operation("Map.Load", "rrabi.OpMapLoad", "m"),
	operation("Map.Clear", "rrabi.OpMapStore", "m"),
	attempt(operation("Map.LoadAndDelete", "rrabi.OpMapStore", "m"), "!loaded"),
	operation("Map.Delete", "rrabi.OpMapStore", "m"),
	attempt(operation("Map.CompareAndSwap", "rrabi.OpMapStore", "m"), "!swapped"),
	attempt(operation("Map.CompareAndDelete", "rrabi.OpMapStore", "m"), "!deleted"),
	mapStore("Store"), attempt(mapStore("LoadOrStore"), "loaded"), mapStore("Swap"),
	{"sync", "Map.Range", "", "if m.rrRange(f) { return }"},
	{"sync", "Pool", "", "rr rrPool"},
	{"sync", "Pool.Put", "", "if x != nil && rrControlled() { p.rr.put(x); return }"},
	{"sync", "Pool.Get", "", "if rrControlled() { return p.rr.get(p.New) }"},
	valueOperation("Load", "OpLoad"), valueOperation("Store", "OpStore"),
	valueOperation("Swap", "OpStore"), attempt(valueOperation("CompareAndSwap", "OpStore"), "!swapped"),
}

var libraryHooks = []hook{
	{"testing", "M.Run", "m.before()", "m.rrSelect()"},
	{"testing", "M.startAlarm", "", "if rrControlled() { return rrDeadline() }"},
	{"testing", "M.stopAlarm", "", "if m.timer == nil { return }"},
	{"testing", "tRunner", "", "rrengine.TestBegan(t.name)"},
	{"testing", "T.Run", "var pc", "if rrengine.LeavesOut(t.name, testName) { return true }"},
	{"testing", "common.Fail", "", "c.rrFail()"},
	{"testing", "common.log", "n.flushPartial()", "rrengine.TestLogged(s)"},
	{"testing", "common.log", "", "c.rrLogging()"},
	{"testing", "common.Cleanup", "", "c.rrUsesCleanups(); f = rrengine.HostsCleanup(f)"},
	{"testing", "common.Cleanup", "f()", "rrengine.CleanupBegins(cleanupPc)"},
	{"testing", "common.runCleanup", "var cleanup func()", "c.rrUsesCleanups()"},
	{"testing", "common.checkRaces", "", "if rrControlled() { return 0 }"},
	{"testing", "highPrecisionTimeNow", "", hush},
	{"testing", "highPrecisionTimeSince", "", hush},
	{"testing", "AllocsPerRun", "", "rrMeets(rrabi.CountsAllocations); " + hush},
	{"crypto/internal/sysrand", "Read", "", "if rrFill(b) { return }"},
	{"syscall", "StartProcess", "", `rrOutside("a child process")`},
	{"os", "File.Write", "", "if f.rrPrints() { defer rrLeave(); if rrOnHost() { return f.rrPrintForHost(b) } }"},
	{"os", "Hostname", "", `if host := rrHostName(); host != "" { return host, nil }`},
	{"net/http", "connectMethod.key", "return connectMethodKey{", "proxyStr += rrPoolOfHost()"},
	{"syscall", "Getenv", "", "rrEnv(rrabi.OpGetenv, key)"},
	{"syscall", "Environ", "", `rrEnv(rrabi.OpGetenv, "")`},
	{"syscall", "Setenv", "", "rrEnv(rrabi.OpSetenv, key)"},
	{"syscall", "Unsetenv", "", "rrEnv(rrabi.OpSetenv, key)"},
	{"syscall", "Clearenv", "", `rrEnv(rrabi.OpSetenv, "")`},
	clockUse("Now", "OpClock"), clockUse("Since", "OpClock"), clockUse("Until", "OpClock"),
	clockUse("NewTimer", "OpSetTimer"), clockUse("AfterFunc", "OpSetTimer"), clockUse("Timer.Reset", "OpSetTimer"),
	clockUse("NewTicker", "OpSetTimer"), clockUse("Ticker.Reset", "OpSetTimer"),
}

func clockUse(function, op string) hook {
	return hook{"time", function, "", "rrConsultClock(rrabi." + op + ")"}
}

var unixHooks = []hook{
	{"os", "fileStat.ModTime", "", "rrSawFileTime(fs.modTime.UnixNano())"},
}

func hooksFor(t Target) []hook {
	if t.OS == "windows" {
		return slices.Concat(runtimeHooks, syncHooks, libraryHooks, thriftyHooks, processHooks(t))
	}
	hooks := slices.Concat(runtimeHooks, syncHooks, libraryHooks, thriftyHooks, processHooks(t), unixHooks, netHooksFor(t))
	if t.OS == "linux" {
		hooks = append(hooks, fileHooks...)
	}
	return hooks
}

func rewritesFor(t Target) []rewrite {
	const randLink = `(?m)(//go:linkname runtime_rand runtime)\.rand\b`
	hashKeys, maphash := rewrite{"runtime", "alg.go", `bootstrapRand\(\)`, "rrHashKey()"}, "maphash_runtime.go"
	if t.minor() >= 27 {
		hashKeys.pkg, hashKeys.file, maphash = "internal/runtime/maps", "runtime_alg.go", "maphash.go"
	}
	// The race detector is not told of a hidden goroutine's memory accesses.
	blind := rewrite{"runtime", "race_amd64.s", `(?s)(TEXT\s+racecalladdr<>.*?\n\t)(MOVQ)`, "${1}CMPB g_rrBlind(R14), $$0; JNE ret; $2"}
	if t.Arch == "arm64" {
		blind = rewrite{"runtime", "race_arm64.s", `(?s)(TEXT\s+racecalladdr<>.*?\n\t)(MOVD)`, "${1}MOVBU g_rrBlind(g), R10; CBNZ R10, ret; $2"}
	}
	rewrites := slices.Concat(atomicRenames(t), unbatching, thriftyRewrites, channelRewrites)
	if t.OS != "windows" { // a program that takes a descriptor can notice a collection, and RemoveAll cannot
		rewrites = append(rewrites, rewrite{"os", "removeall_at.go", `\b(\w+)\.Fd\(\)`, "$1.pfd.Sysfd"})
	}
	if t.OS == "linux" {
		rewrites = append(rewrites, leaderStays)
	}
	return append(rewrites, hashKeys, blind,
		// With intrinsics off, this one is called where it has been inlined.
		rewrite{"crypto/internal/constanttime", "constant_time.go", `panic\("unreachable; must be intrinsic\w*"\)`, "if b { return 1 }; return 0"},
		rewrite{"math/rand", "rand.go", randLink, "$1.rrRand"},
		rewrite{"math/rand/v2", "rand.go", randLink, "$1.rrRand"},
		rewrite{"hash/maphash", maphash, randLink, "$1.rrRand"},
	)
}
