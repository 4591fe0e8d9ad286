package net

// Which sockets are kept in memory, and where their scheduling points are.
//
// This package's own code runs on them unchanged: only its system calls and its poller are answered by
// package sockets. Each method is one step, however many of those it takes. A function of the program's
// that it calls, such as Dialer.Control, has steps of its own.

import (
	"context"
	rrabi "internal/racerepro/abi"
	"internal/racerepro/sockets"
	"syscall"
	"unsafe"
)

//go:linkname rrHush runtime.rrHush
func rrHush() bool

//go:linkname rrControlled runtime.rrControlled
func rrControlled() bool

func rrRevised() bool { return rrabi.Shared.Rules >= rrabi.Rules2 }

// rrFirstTCP reports whether rrOpen decides about new sockets.
func rrFirstTCP() bool { return !rrRevised() }

// rrKeepsInMemory reports whether a new socket is for TCP or UDP on this host, or on any in a run of package sim.
func rrKeepsInMemory(local, remote sockaddr) bool {
	return rrRevised() && (local != nil || remote != nil) && rrOnThisHost(local) && rrOnThisHost(remote) && rrControlled()
}

func rrOnThisHost(addr sockaddr) bool {
	switch addr := addr.(type) {
	case nil:
		return true
	case *TCPAddr:
		return addr.isWildcard() || addr.IP.IsLoopback() || rrSealed()
	case *UDPAddr:
		return addr.isWildcard() || addr.IP.IsLoopback() || rrSealed()
	}
	return false
}

// rrOpening stands for the table of ports.
var rrOpening byte

// rrBeginOpen is the point before a socket is made. If it returns true, rrLeave must follow.
func rrBeginOpen(control *rrControl) bool {
	object := unsafe.Pointer(&rrOpening)
	if !rrEnter(rrabi.OpNet, object) {
		return false
	}
	if inner := *control; inner != nil {
		*control = func(ctx context.Context, network, address string, c syscall.RawConn) error {
			rrLeave()
			defer rrEnter(rrabi.OpNet, object)
			return inner(ctx, network, address, c)
		}
	}
	return true
}

// rrBegin is the point before a method of an in-memory socket. If it returns true, rrLeave must follow.
func (fd *netFD) rrBegin() bool {
	poller := fd.pfd.RacereproPoller()
	if poller == nil || !rrEnter(rrabi.OpNet, poller.Object()) {
		return false
	}
	if poller.Orphaned() {
		fd.pfd.RacereproAbandon()
	}
	return true
}

// rrAloud gives a function of the program's its scheduling points back.
func (fd *netFD) rrAloud(f func(uintptr) bool) func(uintptr) bool {
	return func(descriptor uintptr) bool {
		rrLeave()
		defer fd.rrBegin()
		return f(descriptor)
	}
}

func (fd *netFD) rrControlAloud(f func(uintptr)) func(uintptr) {
	return func(descriptor uintptr) {
		rrLeave()
		defer fd.rrBegin()
		f(descriptor)
	}
}

func (fd *netFD) rrInMemory() bool { return sockets.InMemory(fd.pfd.Sysfd) }

// rrRoute swaps an in-memory socket for a real one, if what it is about to dial is a real server.
func (fd *netFD) rrRoute(to syscall.Sockaddr) {
	if fd.rrInMemory() {
		fd.pfd.Sysfd = sockets.Route(fd.pfd.Sysfd, to)
	}
}

// rrWatchable returns a resolver that -offline can hold back, which the C library's is not.
func (r *Resolver) rrWatchable() *Resolver {
	if !syscall.RacereproOffline || r.preferGo() {
		return r
	}
	if r == nil {
		return &Resolver{PreferGo: true}
	}
	return &Resolver{PreferGo: true, StrictErrors: r.StrictErrors, Dial: r.Dial}
}
