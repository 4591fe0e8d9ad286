package overlay

func socket(method, call string) hook {
	return hook{"net", "netFD." + method, "", "if fd.rr != nil { return " + call + " }"}
}

var firstTCPHooks = []hook{
	{"syscall", "Read", "", "if fd >= RacereproFirstFD && RacereproIO != nil { return RacereproIO(fd, p, false) }"},
	{"syscall", "Write", "", "if fd >= RacereproFirstFD && RacereproIO != nil { return RacereproIO(fd, p, true) }"},
	{"net", "netFD", "", "rr *rrSocket"},
	{"net", "socket", "", "if fd, ok, err := rrOpen(ctx, net, family, laddr, raddr, ctrlCtxFn); ok { return fd, err }"},
	{"net", "newTCPConn", "", "if fd.rr != nil { return &TCPConn{conn{fd}} }"},
	socket("accept", "fd.rr.accept()"),
	socket("Read", "fd.rr.read(p)"),
	socket("Write", "fd.rr.write(p)"),
	socket("writeBuffers", "fd.rr.writeBuffers(v)"),
	socket("Close", "fd.rr.close()"),
	socket("shutdown", "fd.rr.shutdown(how)"),
	socket("SetDeadline", "fd.rr.setDeadline(t, true, true)"),
	socket("SetReadDeadline", "fd.rr.setDeadline(t, true, false)"),
	socket("SetWriteDeadline", "fd.rr.setDeadline(t, false, true)"),
	socket("dup", "nil, rrNoDescriptor()"),
	{"net", "TCPConn.readFrom", "", "if c.fd.rr != nil || rrInMemory(r) { return genericReadFrom(c, r) }"},
	{"net", "TCPConn.writeTo", "", "if c.fd.rr != nil { return genericWriteTo(c, w) }"},
	{"net", "rawConn.Read", "", "if c.ok() && c.fd.rr != nil { return c.fd.rr.raw(false, f) }"},
	{"net", "rawConn.Write", "", "if c.ok() && c.fd.rr != nil { return c.fd.rr.raw(true, f) }"},
	{"net", "rawConn.PollFD", "", "if c.ok() && c.fd.rr != nil { return nil }"},
}

func netHooksFor(Target) []hook { return firstTCPHooks }
