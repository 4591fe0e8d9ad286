//go:build linux && (amd64 || arm64)

package sockets

// Control messages. Servers on a wildcard address use them to answer from the address that was asked.

import (
	"slices"
	"syscall"

	"github.com/racerepro/racerepro/internal/inproc/tcpip"
)

const loopbackIndex, defaultHops = 1, 64

// controlFor returns the messages that the socket's options ask for with a datagram.
func (f *file) controlFor(got receipt) (messages []byte) {
	if f.Protocol != tcpip.UDP || !slices.ContainsFunc(f.settings, mayAskForControl) {
		return nil
	}
	add := func(level, wanted, kind int, data ...[]byte) {
		if intOf(f.setting(option{level, wanted})) != 0 {
			messages = appendControl(messages, level, kind, data)
		}
	}
	ip, index := got.to.IP, intBytes(loopbackIndex)
	add(syscall.SOL_IPV6, syscall.IPV6_RECVPKTINFO, syscall.IPV6_PKTINFO, ip[:], index)
	if ip.Is4() {
		add(syscall.SOL_IP, syscall.IP_PKTINFO, syscall.IP_PKTINFO, index, ip[12:], ip[12:])
		add(syscall.SOL_IP, syscall.IP_RECVTTL, syscall.IP_TTL, intBytes(defaultHops))
		add(syscall.SOL_IP, syscall.IP_RECVTOS, syscall.IP_TOS, []byte{0})
	} else {
		add(syscall.SOL_IPV6, syscall.IPV6_RECVHOPLIMIT, syscall.IPV6_HOPLIMIT, intBytes(defaultHops))
		add(syscall.SOL_IPV6, syscall.IPV6_RECVTCLASS, syscall.IPV6_TCLASS, intBytes(0))
	}
	return messages
}

func mayAskForControl(s setting) bool {
	return s.level == syscall.SOL_IP || s.level == syscall.SOL_IPV6 && s.name != syscall.IPV6_V6ONLY
}

func appendControl(messages []byte, level, kind int, parts [][]byte) []byte {
	var data []byte
	for _, part := range parts {
		data = append(data, part...)
	}
	message := make([]byte, syscall.CmsgSpace(len(data)))
	copy(message, intBytes(syscall.CmsgLen(len(data)), 0, level, kind))
	copy(message[syscall.SizeofCmsghdr:], data)
	return append(messages, message...)
}

// applyControl takes a datagram's source from its messages. It reports whether it understood them all.
func applyControl(messages []byte, from *tcpip.Addr) bool {
	for len(messages) >= syscall.SizeofCmsghdr {
		length := intOf(messages)
		if length < syscall.SizeofCmsghdr || length > len(messages) {
			return false
		}
		kind, data := option{intOf(messages[8:]), intOf(messages[12:])}, messages[syscall.SizeofCmsghdr:length]
		var source tcpip.IP
		switch {
		case kind == option{syscall.SOL_IP, syscall.IP_PKTINFO} && len(data) >= syscall.SizeofInet4Pktinfo:
			source = tcpip.IPv4([4]byte(data[4:]))
		case kind == option{syscall.SOL_IPV6, syscall.IPV6_PKTINFO} && len(data) >= syscall.SizeofInet6Pktinfo:
			source = tcpip.IP(data)
		case kind != option{syscall.SOL_IP, syscall.IP_TOS} && kind != option{syscall.SOL_IPV6, syscall.IPV6_TCLASS}:
			return false
		}
		if !source.IsAny() {
			from.IP = source
		}
		messages = messages[min(syscall.CmsgSpace(len(data)), len(messages)):]
	}
	return true
}
