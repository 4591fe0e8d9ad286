package syscall

// -offline: no system call addresses another host, in a controlled process or a plain one.
//
// A name server on loopback counts as another host, since it asks others. Package net is kept from the
// C library's resolver, whose calls do not come through here.
//
// A run of package sim is sealed, which is stricter: no socket of the kernel's may address even this host.

import (
	"internal/goarch"
	rrabi "internal/racerepro/abi"
	"unsafe"
)

// RacereproOffline says that -offline is in force.
var RacereproOffline = rrStartedWith(rrabi.OfflineVariable + "=1")

func rrStartedWith(setting string) bool {
	for _, variable := range runtime_envs() {
		if variable == setting {
			return true
		}
	}
	return false
}

// RacereproSealed reports whether the run in progress has called sim.New.
//
//go:nosplit
//go:norace
func RacereproSealed() bool { return rrabi.SealedRun != 0 && rrabi.SealedRun == rrabi.Shared.Run }

// rrSendmmsg has no name in this package on amd64.
const rrSendmmsg = 307*goarch.IsAmd64 + 269*goarch.IsArm64

// rrLeavesHost reports whether a call names a destination that -offline forbids.
//
//go:nosplit
//go:norace
func rrLeavesHost(trap, a2, a3, a5 uintptr) bool {
	const headerSize = 64 // each begins with its destination
	const joinGroup, joinSourceGroup = 42, 46
	headers := a3
	switch trap {
	case SYS_SETSOCKOPT: // joining a multicast group is announced
		joins := a3 == joinGroup || a3 == joinSourceGroup
		return a2 == SOL_IP && (joins || a3 == IP_ADD_MEMBERSHIP || a3 == IP_ADD_SOURCE_MEMBERSHIP) ||
			a2 == SOL_IPV6 && (joins || a3 == IPV6_JOIN_GROUP)
	case SYS_CONNECT:
		return rrRemote(a2)
	case SYS_SENDTO:
		return rrRemote(a5)
	case SYS_SENDMSG:
		headers = 1
	case rrSendmmsg:
	default:
		return false
	}
	for i := uintptr(0); a2 != 0 && i < headers; i++ {
		if rrRemote(*(*uintptr)(unsafe.Pointer(a2 + i*headerSize))) {
			return true
		}
	}
	return false
}

// rrRemote reads a socket address. It is in the network's byte order, and both architectures are little-endian.
//
//go:nosplit
//go:norace
func rrRemote(address uintptr) bool {
	const nameServerPort, mapped, loopback6 = 53 << 8, 0xffff << 16, 1 << 24
	if address == 0 {
		return false
	}
	var ip4 uint32
	switch *(*uint16)(unsafe.Pointer(address)) {
	case AF_INET:
		ip4 = *(*uint32)(unsafe.Pointer(address + 4))
	case AF_INET6:
		ip := (*[4]uint32)(unsafe.Pointer(address + 8))
		switch {
		case ip[0]|ip[1] == 0 && ip[2] == mapped:
			ip4 = ip[3]
		case ip[0]|ip[1]|ip[2]|ip[3]&^loopback6 != 0:
			return true
		}
	case AF_PACKET:
		return true
	default:
		return false
	}
	sealed := rrabi.SealedRun != 0 && rrabi.SealedRun == rrabi.Shared.Run // there is no stack to spare for a call
	return sealed || ip4 != 0 && byte(ip4) != 127 || *(*uint16)(unsafe.Pointer(address + 2)) == nameServerPort
}

func rrRefuse() Errno {
	if RacereproSealed() {
		rrGiveUp(rrabi.Sealed)
		return ENETUNREACH
	}
	rrGiveUp(rrabi.Offline)
	println("racerepro:", rrabi.Offline)
	return ENETUNREACH
}
