// Package sockets stands in for Linux and for the runtime's poller, for TCP and UDP on loopback and between
// the hosts of package sim.
//
// The hooks hand it each system call on an in-memory socket, and it answers from package tcpip. So package net
// runs unchanged, and so does a program that takes a socket's descriptor. The race detector sees nothing of
// this package, as it sees nothing of the kernel.
//
// The pointers in a call may lead into the caller's stack, which moves. Nothing here may keep one, or let it
// escape to the heap.
package sockets
