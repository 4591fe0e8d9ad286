//go:build linux && (amd64 || arm64)

package sockets

// Addresses as the kernel and package syscall write them.

import (
	"syscall"
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/tcpip"
)

func parseAddress(name []byte) (tcpip.Addr, syscall.Errno) {
	if len(name) < syscall.SizeofSockaddrInet4 {
		return tcpip.Addr{}, syscall.EINVAL
	}
	port := uint16(name[2])<<8 | uint16(name[3])
	switch {
	case name[0] == syscall.AF_INET:
		return tcpip.Addr{IP: tcpip.IPv4([4]byte(name[4:])), Port: port}, 0
	case name[0] == syscall.AF_INET6 && len(name) >= syscall.SizeofSockaddrInet6:
		return tcpip.Addr{IP: tcpip.IP(name[8:]), Port: port}, 0
	}
	return tcpip.Addr{}, syscall.EAFNOSUPPORT
}

// putAddress writes as much of a as there is room for, and then its whole length.
func (f *file) putAddress(a tcpip.Addr, name unsafe.Pointer, length *uint32) {
	if name == nil || length == nil {
		return
	}
	raw := [syscall.SizeofSockaddrInet6]byte{0: byte(f.family()), 2: byte(a.Port >> 8), 3: byte(a.Port)}
	size := len(raw)
	if f.IPv6 {
		copy(raw[8:], a.IP[:])
	} else {
		size = syscall.SizeofSockaddrInet4
		copy(raw[4:], a.IP[12:])
	}
	copy(bytesAt(name, min(int(*length), size)), raw[:])
	*length = uint32(size)
}

func (f *file) family() int {
	if f.IPv6 {
		return syscall.AF_INET6
	}
	return syscall.AF_INET
}

func (f *file) sockaddr(a tcpip.Addr) syscall.Sockaddr {
	if f.IPv6 {
		return &syscall.SockaddrInet6{Addr: a.IP, Port: int(a.Port)}
	}
	return &syscall.SockaddrInet4{Addr: [4]byte(a.IP[12:]), Port: int(a.Port)}
}

func addressOf(sa syscall.Sockaddr) tcpip.Addr {
	switch sa := sa.(type) {
	case *syscall.SockaddrInet4:
		return tcpip.Addr{IP: tcpip.IPv4(sa.Addr), Port: uint16(sa.Port)}
	case *syscall.SockaddrInet6:
		return tcpip.Addr{IP: sa.Addr, Port: uint16(sa.Port)}
	}
	return tcpip.Addr{}
}
