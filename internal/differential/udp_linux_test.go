package differential

import (
	"net"
	"net/netip"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestDatagramsAreLikeLinux(t *testing.T) {
	needIPv6(t)
	names := []string{
		"send to", "receive message", "send", "receive", "send message", "receive from", "close",
		"peek", "take error", "unread", "poll", "peer", "expire",
	}
	requireLikeLinux(t, datagramScript, socketCalls(names, 4, []int{1, 0, 3, 1000, 65508}))
}

// datagrams holds a socket for IPv4, one for both versions, and one that is connected to each.
type datagrams struct {
	conns []*net.UDPConn
	ports []uint16
}

func datagramScript(t *testing.T) func(socketCall) string {
	var d datagrams
	add := func(conn *net.UDPConn, err error) {
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() }) // it may be closed already
		d.conns, d.ports = append(d.conns, conn), append(d.ports, conn.LocalAddr().(*net.UDPAddr).AddrPort().Port())
	}
	add(net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	add(net.ListenUDP("udp", nil))
	add(net.DialUDP("udp", nil, &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: int(d.ports[0])}))
	add(net.DialUDP("udp", nil, &net.UDPAddr{IP: net.IPv6loopback, Port: int(d.ports[1])}))
	raw(d.conns[0], func(fd int) string { return told(unix.SetsockoptInt(fd, unix.SOL_IP, unix.IP_PKTINFO, 1)) })
	raw(d.conns[1], func(fd int) string { return told(unix.SetsockoptInt(fd, unix.SOL_IPV6, unix.IPV6_RECVPKTINFO, 1)) })
	return d.do
}

func (d *datagrams) do(c socketCall) string {
	conn, p := d.conns[c.On], counted(c.Size)
	to := netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), d.ports[c.To])
	if c.To == 3 {
		to = netip.AddrPortFrom(netip.IPv6Loopback(), to.Port())
	}
	switch c.Name {
	case "send":
		n, err := conn.Write(p)
		return told(err, n)
	case "send to":
		n, err := conn.WriteTo(p, net.UDPAddrFromAddrPort(to))
		return told(err, n)
	case "send message":
		n, _, err := conn.WriteMsgUDPAddrPort(p, nil, to)
		return told(err, n)
	case "close":
		return told(conn.Close())
	case "expire":
		return told(conn.SetDeadline(time.Unix(1, 0)))
	case "receive", "receive from", "receive message":
		return d.receive(conn, c)
	}
	return raw(conn, func(fd int) string { return rawCall(fd, c) })
}

func (d *datagrams) receive(conn *net.UDPConn, c socketCall) string {
	const wouldWait = "nothing yet"
	if wouldWait == raw(conn, func(fd int) string {
		if n, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0); n == 0 {
			return wouldWait
		}
		return ""
	}) {
		return wouldWait
	}
	p, control := make([]byte, c.Size), make([]byte, 64)
	switch c.Name {
	case "receive":
		n, err := conn.Read(p)
		return told(err, n, ends(p))
	case "receive from":
		n, from, err := conn.ReadFromUDPAddrPort(p)
		return told(err, n, ends(p), from.Addr(), slices.Index(d.ports, from.Port()))
	}
	n, controlLength, flags, from, err := conn.ReadMsgUDPAddrPort(p, control)
	return told(err, n, ends(p), control[:controlLength], flags&syscall.MSG_TRUNC, from.Addr(), slices.Index(d.ports, from.Port()))
}
