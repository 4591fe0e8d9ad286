//go:build linux && (amd64 || arm64)

package sockets

// Socket options.
//
// The model acts on a few, and remembers the rest. Whether an uncommon value is valid, and what an uncommon
// option reads as, is asked of a twin: a real socket with the same settings, which is never connected.

import (
	"slices"
	"syscall"
	"time"
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/tcpip"
)

type option struct{ level, name int }

type setting struct {
	option
	value []byte
}

// Numbers that package syscall lacks.
const (
	tcpUserTimeout                       = 18
	soReusePort                          = 15
	soAttachReuseFilter, soAttachProgram = 51, 52
	udpSegment, udpCoalesce              = 103, 104
)

// intOf reads a little-endian int of C, or as much of one as there is.
func intOf(value []byte) int {
	var b [4]byte
	copy(b[:], value)
	return int(int32(b[0]) | int32(b[1])<<8 | int32(b[2])<<16 | int32(b[3])<<24)
}

func intBytes(values ...int) (b []byte) {
	for _, v := range values {
		b = append(b, byte(v), byte(v>>8), byte(v>>16), byte(v>>24))
	}
	return b
}

func boolBytes(on bool) []byte {
	if on {
		return intBytes(1)
	}
	return intBytes(0)
}

// setting returns the latest value of an option, or nil.
func (f *file) setting(o option) []byte {
	if i := slices.IndexFunc(f.settings, func(s setting) bool { return s.option == o }); i >= 0 {
		return f.settings[i].value
	}
	return nil
}

// patience is when a blocking call gives up, by SO_RCVTIMEO or SO_SNDTIMEO.
func (f *file) patience(mode int) int64 {
	name := syscall.SO_SNDTIMEO
	if mode == reading {
		name = syscall.SO_RCVTIMEO
	}
	var limit syscall.Timeval
	copy(bytesAt(unsafe.Pointer(&limit), int(unsafe.Sizeof(limit))), f.setting(option{syscall.SOL_SOCKET, name}))
	if limit.Nano() <= 0 || limit.Nano() >= never-shared.Now {
		return never
	}
	return shared.Now + limit.Nano()
}

// surelyValid spares the twin for what package net sets on every socket.
func (f *file) surelyValid(s setting) bool {
	const mostProbes = 127
	if len(s.value) < 4 {
		return false
	}
	switch s.option {
	case option{syscall.SOL_SOCKET, syscall.SO_REUSEADDR}, option{syscall.SOL_SOCKET, syscall.SO_BROADCAST},
		option{syscall.SOL_SOCKET, syscall.SO_KEEPALIVE}, option{syscall.SOL_SOCKET, soReusePort},
		option{syscall.SOL_SOCKET, syscall.SO_SNDBUF}, option{syscall.SOL_SOCKET, syscall.SO_RCVBUF}:
		return true
	case option{syscall.SOL_IPV6, syscall.IPV6_V6ONLY}:
		return f.IPv6
	case option{syscall.SOL_TCP, syscall.TCP_NODELAY}:
		return f.Protocol == tcpip.TCP
	case option{syscall.SOL_TCP, syscall.TCP_KEEPIDLE}, option{syscall.SOL_TCP, syscall.TCP_KEEPINTVL}, option{syscall.SOL_TCP, syscall.TCP_KEEPCNT}:
		return f.Protocol == tcpip.TCP && 0 < intOf(s.value) && intOf(s.value) <= mostProbes
	}
	return false
}

func (f *file) setOption(o option, value []byte) syscall.Errno {
	switch o {
	case option{syscall.SOL_SOCKET, syscall.SO_ATTACH_FILTER}, option{syscall.SOL_SOCKET, soAttachReuseFilter}, option{syscall.SOL_SOCKET, soAttachProgram}:
		return giveUp("attaches a filter to")
	case option{syscall.IPPROTO_UDP, udpSegment}, option{syscall.IPPROTO_UDP, udpCoalesce}: // as in an older Linux
		return syscall.ENOPROTOOPT
	case option{syscall.SOL_IPV6, syscall.IPV6_V6ONLY}:
		if f.IPv6 && f.Local().Port != 0 {
			return syscall.EINVAL
		}
	}
	s := setting{o, append([]byte{}, value...)}
	if err := f.validate(s); err != 0 {
		return err
	}
	if f.setting(o) != nil { // a listener may share the list
		f.settings = slices.DeleteFunc(slices.Clone(f.settings), func(old setting) bool { return old.option == o })
	}
	f.settings = append(f.settings, s)
	f.apply(s)
	return 0
}

func (f *file) validate(s setting) syscall.Errno {
	switch {
	case inCluster() && joinsGroup(s.option): // its network has no multicast
		return syscall.ENODEV
	case f.Protocol == tcpip.UDP && (f.outlet.open || joinsGroup(s.option)):
		return f.setOutside(s)
	case f.surelyValid(s):
		return 0
	}
	twin, err := f.twin()
	if err != 0 {
		return err
	}
	defer closeReal(twin)
	return s.setOn(twin)
}

func (f *file) apply(s setting) {
	n := intOf(s.value)
	switch s.option {
	case option{syscall.SOL_SOCKET, syscall.SO_REUSEADDR}:
		f.ReuseAddr = n != 0
	case option{syscall.SOL_SOCKET, soReusePort}:
		f.ReusePort = n != 0
	case option{syscall.SOL_IPV6, syscall.IPV6_V6ONLY}:
		f.V6Only = n != 0
	case option{syscall.SOL_SOCKET, syscall.SO_SNDBUF}, option{syscall.SOL_SOCKET, syscall.SO_SNDBUFFORCE}:
		f.SetSendBuffer(uint32(n))
	case option{syscall.SOL_SOCKET, syscall.SO_RCVBUF}, option{syscall.SOL_SOCKET, syscall.SO_RCVBUFFORCE}:
		f.SetReceiveBuffer(uint32(n))
	case option{syscall.SOL_SOCKET, syscall.SO_LINGER}:
		f.Lingers, f.LingerSeconds = n != 0, intOf(s.value[4:])
	case option{syscall.SOL_SOCKET, syscall.SO_KEEPALIVE}:
		f.KeepAlive = n != 0
	case option{syscall.SOL_TCP, syscall.TCP_KEEPIDLE}:
		f.KeepIdle = int64(n) * int64(time.Second)
	case option{syscall.SOL_TCP, syscall.TCP_KEEPINTVL}:
		f.KeepInterval = int64(n) * int64(time.Second)
	case option{syscall.SOL_TCP, syscall.TCP_KEEPCNT}:
		f.KeepProbes = n
	case option{syscall.SOL_TCP, tcpUserTimeout}:
		f.UserTimeout = int64(n) * int64(time.Millisecond)
	}
	f.Retime()
}

func (f *file) getOption(o option, to unsafe.Pointer, length *uint32) syscall.Errno {
	if length == nil {
		return syscall.EFAULT
	}
	value, err := f.option(o, int(*length))
	if err == 0 {
		*length = uint32(copy(bytesAt(to, min(int(*length), len(value))), value))
	}
	return err
}

func (f *file) option(o option, room int) ([]byte, syscall.Errno) {
	switch o {
	case option{syscall.SOL_SOCKET, syscall.SO_ERROR}:
		return intBytes(int(f.TakeError())), 0
	case option{syscall.SOL_SOCKET, syscall.SO_ACCEPTCONN}:
		return boolBytes(f.Listening()), 0
	case option{syscall.SOL_SOCKET, syscall.SO_SNDBUF}:
		return intBytes(f.SendBuffer), 0
	case option{syscall.SOL_SOCKET, syscall.SO_RCVBUF}:
		return intBytes(f.ReceiveBuffer), 0
	case option{syscall.IPPROTO_UDP, udpSegment}, option{syscall.IPPROTO_UDP, udpCoalesce}:
		return nil, syscall.ENOPROTOOPT
	}
	twin, err := f.twin()
	if err != 0 {
		return nil, err
	}
	defer closeReal(twin)
	value, err := o.getFrom(twin, room)
	if o == (option{syscall.SOL_TCP, syscall.TCP_INFO}) && len(value) > 0 {
		value[0] = f.tcpState()
	}
	return value, err
}

// tcpState is the first field of TCP_INFO. The counters after it stay at zero.
func (f *file) tcpState() byte {
	const established, synSent, finWait2, closed, closeWait, listen = 1, 2, 5, 7, 8, 10
	_, err := f.Remote()
	readShut, writeShut := f.Shut()
	switch {
	case f.Listening():
		return listen
	case f.Connecting():
		return synSent
	case err != 0:
		return closed
	case writeShut:
		return finWait2
	case readShut:
		return closeWait
	}
	return established
}
