package differential

import (
	"fmt"
	"io"
	"net"
	"strconv"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// places are the ways to name one port.
var places = []struct{ version, host string }{
	{"", "127.0.0.1"}, {"", ""}, {"4", ""}, {"6", ""}, {"", "::1"}, {"", "127.0.0.2"},
}

func TestPortsAreLikeLinux(t *testing.T) {
	needIPv6(t)
	names := []string{"listen", "dial", "close", "listen for datagrams", "send"}
	requireLikeLinux(t, portScript, socketCalls(names, len(places), []int{0, unix.SO_REUSEPORT, unix.SO_REUSEADDR}))
}

type bound interface {
	io.Closer
	syscall.Conn
}

// onePort is the state of a script in which all sockets want the same port for each protocol.
type onePort struct {
	number  map[string]int
	sockets []bound
	// shared says that Linux may spread what arrives by a hash of its own.
	shared bool
}

func portScript(t *testing.T) func(socketCall) string {
	p := &onePort{number: map[string]int{}}
	t.Cleanup(func() {
		for _, s := range p.sockets {
			_ = s.Close() // it may be closed already
		}
	})
	return func(c socketCall) string {
		switch c.Name {
		case "listen":
			return p.listen(t, "tcp", c)
		case "listen for datagrams":
			return p.listen(t, "udp", c)
		case "dial":
			return p.dial("tcp", c)
		case "send":
			return p.dial("udp", c)
		}
		if len(p.sockets) == 0 {
			return ""
		}
		return told(p.sockets[c.On%len(p.sockets)].Close())
	}
}

func (p *onePort) address(protocol string, place int) (network, address string) {
	return protocol + places[place].version, net.JoinHostPort(places[place].host, strconv.Itoa(p.number[protocol]))
}

func (p *onePort) listen(t *testing.T, protocol string, c socketCall) string {
	config := net.ListenConfig{Control: func(_, _ string, conn syscall.RawConn) error {
		return conn.Control(func(fd uintptr) {
			_ = syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, c.Size, 1) // 0 is no option
		})
	}}
	p.shared = p.shared || c.Size == unix.SO_REUSEPORT
	network, address := p.address(protocol, c.On)
	if protocol == "udp" {
		conn, err := config.ListenPacket(t.Context(), network, address)
		if err != nil {
			return told(err)
		}
		at := conn.LocalAddr().(*net.UDPAddr)
		p.sockets, p.number[protocol] = append(p.sockets, conn.(bound)), at.Port
		return at.IP.String()
	}
	l, err := config.Listen(t.Context(), network, address)
	if err != nil {
		return told(err)
	}
	at := l.Addr().(*net.TCPAddr)
	p.sockets, p.number[protocol] = append(p.sockets, l.(bound)), at.Port
	return at.IP.String()
}

// dial says which addresses the two ends get, and which socket is reached.
func (p *onePort) dial(protocol string, c socketCall) string {
	if p.number[protocol] == 0 {
		return ""
	}
	network, address := p.address(protocol, c.On)
	conn, err := net.Dial(network, address)
	if err != nil {
		return told(err)
	}
	defer func() { _ = conn.Close() }()
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0) // so that no port stays in TIME_WAIT
	}
	_, err = conn.Write([]byte{1})
	from, _, _ := net.SplitHostPort(conn.LocalAddr().String())
	to, _, _ := net.SplitHostPort(conn.RemoteAddr().String())
	result := told(err, from, to, raw(conn.(syscall.Conn), func(fd int) string { return rawCall(fd, socketCall{Name: "take error"}) }))
	for i, s := range p.sockets {
		if raw(s, takeArrival) != "taken" {
			continue
		}
		result += " arrives"
		if !p.shared {
			result += fmt.Sprint(" at ", i)
		}
	}
	return result
}

func takeArrival(fd int) string {
	accepted, _, err := syscall.Accept(fd)
	if err == nil {
		err = syscall.Close(accepted)
	} else {
		_, err = syscall.Read(fd, make([]byte, 1))
	}
	if err != nil {
		return err.Error()
	}
	return "taken"
}
