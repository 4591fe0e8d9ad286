package differential

import (
	"net"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestConnectionsAreLikeLinux(t *testing.T) {
	names := []string{
		"write", "read", "close", "close for writing", "peek", "write several", "close for reading", "no linger",
		"take error", "peer", "unread", "poll", "read several", "copy", "keep alive", "option",
	}
	requireLikeLinux(t, connectionScript, socketCalls(names, 2, []int{1, 2, 0, 100, 1000}))
}

func connectionScript(t *testing.T) func(socketCall) string {
	l, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	var conns [2]*net.TCPConn
	conns[0], err = net.DialTCP("tcp", nil, l.Addr().(*net.TCPAddr))
	require.NoError(t, err)
	conns[1], err = l.AcceptTCP()
	require.NoError(t, err)
	require.NoError(t, l.Close())
	t.Cleanup(func() {
		for _, conn := range conns {
			_ = conn.SetLinger(0) // it may be closed already
			_ = conn.Close()
		}
	})
	return func(c socketCall) string {
		conn, p := conns[c.On], counted(c.Size)
		switch c.Name {
		case "write":
			n, err := conn.Write(p)
			return told(err, n)
		case "write several":
			n, err := (&net.Buffers{p, nil, {7}}).WriteTo(conn)
			return told(err, n)
		case "close":
			return told(conn.Close())
		case "close for writing":
			return told(conn.CloseWrite())
		case "close for reading":
			return told(conn.CloseRead())
		case "no linger":
			return told(conn.SetLinger(0))
		case "keep alive":
			return told(conn.SetKeepAliveConfig(net.KeepAliveConfig{Enable: c.To == 0, Count: c.Size}))
		case "copy": // the connection outlives its first descriptor
			file, err := conn.File()
			if err != nil {
				return told(err)
			}
			copied, err := net.FileConn(file)
			require.NoError(t, err)
			conns[c.On] = copied.(*net.TCPConn)
			return told(nil, conn.Close(), file.Close())
		}
		return raw(conn, func(fd int) string { return rawCall(fd, c) })
	}
}

// rawCall goes through package syscall for some calls, and x/sys/unix for others.
func rawCall(fd int, c socketCall) string {
	p := make([]byte, c.Size+1)
	switch c.Name {
	case "read":
		n, err := syscall.Read(fd, p)
		return told(err, n, ends(p))
	case "read several":
		head := make([]byte, 1)
		n, err := unix.Readv(fd, [][]byte{head, p})
		return told(err, n, head, ends(p))
	case "peek":
		n, _, err := unix.Recvfrom(fd, p, unix.MSG_PEEK|unix.MSG_DONTWAIT)
		return told(err, n, ends(p))
	case "take error":
		errno, err := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_ERROR)
		return told(err, errno)
	case "peer":
		_, err := syscall.Getpeername(fd)
		return told(err)
	case "unread":
		n, err := unix.IoctlGetInt(fd, unix.TIOCINQ)
		return told(err, n)
	case "option":
		alive, _ := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_KEEPALIVE)
		probes, err := unix.GetsockoptInt(fd, unix.SOL_TCP, unix.TCP_KEEPCNT)
		return told(err, alive, probes)
	}
	entries := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN | unix.POLLOUT | unix.POLLRDHUP}}
	n, err := unix.Poll(entries, 0)
	return told(err, n, entries[0].Revents)
}
