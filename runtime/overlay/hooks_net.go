package overlay

import (
	"fmt"
	"slices"
)

func firstTCP(method, call string) hook {
	return hook{"net", "netFD." + method, "", "if fd.rr != nil { return " + call + " }"}
}

// firstTCPHooks serve the loopback TCP of the first rules, and of macOS.
var firstTCPHooks = []hook{
	{"syscall", "Read", "", "if fd >= RacereproFirstFD && RacereproIO != nil { return RacereproIO(fd, rrLend(p), false) }"},
	{"syscall", "Write", "", "if fd >= RacereproFirstFD && RacereproIO != nil { return RacereproIO(fd, rrLend(p), true) }"},
	{"net", "netFD", "", "rr *rrSocket"},
	{"net", "socket", "", "if fd, ok, err := rrOpen(ctx, net, family, laddr, raddr, ctrlCtxFn); ok { return fd, err }"},
	{"net", "newTCPConn", "", "if fd.rr != nil { return &TCPConn{conn{fd}} }"},
	firstTCP("accept", "fd.rr.accept()"),
	firstTCP("Read", "fd.rr.read(p)"),
	firstTCP("Write", "fd.rr.write(p)"),
	firstTCP("writeBuffers", "fd.rr.writeBuffers(v)"),
	firstTCP("Close", "fd.rr.close()"),
	firstTCP("shutdown", "fd.rr.shutdown(how)"),
	firstTCP("SetDeadline", "fd.rr.setDeadline(t, true, true)"),
	firstTCP("SetReadDeadline", "fd.rr.setDeadline(t, true, false)"),
	firstTCP("SetWriteDeadline", "fd.rr.setDeadline(t, false, true)"),
	firstTCP("dup", "nil, rrNoDescriptor()"),
	{"net", "TCPConn.readFrom", "", "if c.fd.rr != nil || rrInMemory(r) { return genericReadFrom(c, r) }"},
	{"net", "TCPConn.writeTo", "", "if c.fd.rr != nil { return genericWriteTo(c, w) }"},
	{"net", "rawConn.Read", "", "if c.ok() && c.fd.rr != nil { return c.fd.rr.raw(false, f) }"},
	{"net", "rawConn.Write", "", "if c.ok() && c.fd.rr != nil { return c.fd.rr.raw(true, f) }"},
	{"net", "rawConn.PollFD", "", "if c.ok() && c.fd.rr != nil { return nil }"},
}

func diverted(function, through, a4, a5, a6 string) hook {
	const code = "if rrDiverts(trap, a1, a2, a3) || (RacereproOffline || RacereproSealed()) && rrLeavesHost(trap, a2, a3, %[3]s) " +
		"{ return %[1]s(trap, a1, a2, a3, %[2]s, %[3]s, %[4]s) }"
	return hook{"syscall", function, "", fmt.Sprintf(code, through, a4, a5, a6)}
}

func polled(method, code string) hook {
	return hook{"internal/poll", "pollDesc." + method, "", "if pd.rrSocket != nil { " + code + " }"}
}

// socketHooks put package sockets in the place of Linux and of the runtime's poller.
var socketHooks = []hook{
	diverted("Syscall", "rrDivert", "0", "0", "0"),
	diverted("Syscall6", "rrDivert", "a4", "a5", "a6"),
	diverted("RawSyscall", "rrDivert", "0", "0", "0"),
	diverted("RawSyscall6", "rrDivertRaw", "a4", "a5", "a6"),
	{"syscall", "forkExec", "", "if err := rrCheckInherited(attr); err != nil { return 0, err }"},
	{"internal/syscall/unix", "Fcntl", "", "if fd >= rrabi.FirstSocket { return syscall.RacereproFcntl(fd, cmd, arg) }"},

	{"internal/poll", "pollDesc", "", "rrSocket *rrPoller"},
	{"internal/poll", "pollDesc.init", "", "if pd.rrWatch(fd) { return nil }"},
	polled("pollable", "return true"),
	polled("evict", "pd.rrSocket.Evict(); return"),
	polled("prepare", "return rrPollError(pd.rrSocket.Prepare(mode), isFile)"),
	polled("wait", "return rrPollError(pd.rrSocket.Wait(mode), isFile)"),
	{"internal/poll", "setDeadlineImpl", "if fd.pd.runtimeCtx == 0", "if fd.pd.rrSocket != nil { fd.pd.rrSocket.SetDeadline(mode, d); return nil }"},
	// The callers then copy by reading and writing.
	{"internal/poll", "Splice", "", "if dst.pd.rrSocket != nil || src.pd.rrSocket != nil { return 0, false, nil }"},
	{"internal/poll", "CopyFileRange", "", "if dst.pd.rrSocket != nil || src.pd.rrSocket != nil { return 0, false, nil }"},

	{"net", "socket", "", "if rrKeepsInMemory(laddr, raddr) { proto += rrabi.InMemory; if rrBeginOpen(&ctrlCtxFn) { defer rrLeave() } }"},
	{"net", "netFD.connect", "", "fd.rrRoute(ra)"},
	// No finalizer is to close it between two steps.
	{"net", "netFD.setAddr", "", "if fd.rrInMemory() { fd.laddr, fd.raddr = laddr, raddr; return }"},
	{"net", "newTCPConn", "", "if fd.rrInMemory() && rrHush() { defer rrLeave() }"},
	{"net", "rawConn.Control", "", "if c.ok() && c.fd.rrBegin() { defer rrLeave(); f = c.fd.rrControlAloud(f) }"},
	{"net", "rawConn.Read", "", "if c.ok() && c.fd.rrBegin() { defer rrLeave(); f = c.fd.rrAloud(f) }"},
	{"net", "rawConn.Write", "", "if c.ok() && c.fd.rrBegin() { defer rrLeave(); f = c.fd.rrAloud(f) }"},
}

// clusterHooks give the hosts of package sim their names, and keep apart what separate processes would not share.
var clusterHooks = []hook{
	{"net", "conf.lookupOrder", "", "if rrSealed() { return r.rrClusterOrder(), nil }"},
	{"net", "lookupStaticHost", "", "if rrSealed() { return rrClusterHost(host) }"},
	{"net", "lookupStaticAddr", "", "if rrSealed() { return rrClusterNames(addr) }"},
	{"net", "Resolver.lookupIPAddr", "lookupGroupCtx, lookupGroupCancel :=", "if rrSealed() { return r.rrLookUpAlone(ctx, network, host, trace) }"},
	{"net/http", "Transport.tryPutIdleConn", "idles := t.idleConn[key]", "t.rrForgetOrphans()"},
}

// socketSteps are the functions of package net that are one step on an in-memory socket.
var socketSteps = []string{
	"netFD.accept", "netFD.Close", "netFD.shutdown", "netFD.dup", "netFD.SetDeadline", "netFD.SetReadDeadline", "netFD.SetWriteDeadline",
	"netFD.Read", "netFD.readFrom", "netFD.readFromInet4", "netFD.readFromInet6", "netFD.readMsg", "netFD.readMsgInet4", "netFD.readMsgInet6",
	"netFD.Write", "netFD.writeTo", "netFD.writeToInet4", "netFD.writeToInet6", "netFD.writeMsg", "netFD.writeMsgInet4", "netFD.writeMsgInet6",
	"netFD.writeBuffers", "setReadBuffer", "setWriteBuffer", "setLinger", "setNoDelay",
	"setKeepAlive", "setKeepAliveIdle", "setKeepAliveInterval", "setKeepAliveCount",
}

// cachedLookups are those that ask the machine once in a while. Which run has to must not change its steps.
var cachedLookups = []string{
	"ipStackCapabilities.probe", "supportsMultipathTCP", "listenerBacklog", "systemConf", "getSystemNSS", "getSystemDNSConfig", "readHosts",
}

// lookupsThroughC may ask a name server from the C library.
var lookupsThroughC = []string{"lookupHost", "lookupIP", "lookupCNAME", "lookupAddr"}

func netHooksFor(t Target) []hook {
	if t.OS != "linux" {
		return firstTCPHooks
	}
	hooks := slices.Concat(firstTCPHooks, socketHooks, clusterHooks)
	for _, function := range socketSteps {
		hooks = append(hooks, hook{"net", function, "", "if fd.rrBegin() { defer rrLeave() }"})
	}
	for _, function := range cachedLookups {
		hooks = append(hooks, hook{"net", function, "", "if rrRevised() && rrHush() { defer rrLeave() }"})
	}
	for _, method := range lookupsThroughC {
		hooks = append(hooks, hook{"net", "Resolver." + method, "", "r = r.rrWatchable()"})
	}
	return hooks
}
