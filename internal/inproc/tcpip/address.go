// Package tcpip is a model of Linux's TCP and UDP on loopback, and between the hosts of a Network.
//
// Every call returns at once, as on a non-blocking socket. Within a host, what it sends arrives before it returns.
// The package knows nothing of goroutines or descriptors, and has no clock: package sockets adds those.
//
// Left out are TIME_WAIT and the length of a listener's queue, so a few calls succeed that Linux might refuse.
package tcpip

// IP is an IPv6 address, or an IPv4 one mapped into that space.
type IP [16]byte

// IPv4 maps an address.
func IPv4(ip [4]byte) IP {
	return IP{10: 0xff, 11: 0xff, 12: ip[0], 13: ip[1], 14: ip[2], 15: ip[3]}
}

var (
	any4      = IPv4([4]byte{})
	loopback4 = IPv4([4]byte{127, 0, 0, 1})
	any6      = IP{}
	loopback6 = IP{15: 1}
)

// Is4 reports whether ip is a mapped one.
func (ip IP) Is4() bool { return [12]byte(ip[:]) == [12]byte(any4[:]) }

// IsAny reports whether ip is a wildcard.
func (ip IP) IsAny() bool { return ip == any4 || ip == any6 }

// IsLocal reports whether ip can only mean this host.
func (ip IP) IsLocal() bool { return ip.IsAny() || ip == loopback6 || ip.Is4() && ip[12] == 127 }

func (ip IP) loopback() IP {
	if ip.Is4() {
		return loopback4
	}
	return loopback6
}

// Addr is one end of a conversation.
type Addr struct {
	IP   IP
	Port uint16
}
