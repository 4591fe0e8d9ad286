package tcpip

// internal/differential compares the model with Linux. These are the parts in which Linux is not repeatable.

import (
	"bytes"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func listen(t require.TestingT, h *Host) *Socket {
	l := h.Socket(TCP, false)
	require.Zero(t, l.Listen())
	return l
}

func connect(t require.TestingT, l *Socket) (client, server *Socket) {
	client = l.host.Socket(TCP, false)
	require.Zero(t, client.Connect(l.Local()))
	server, err := l.Accept()
	require.Zero(t, err)
	return client, server
}

// A side that was refused tries again only when it is notified, so a lost notice loses bytes.
func TestStreamArrivesWholeThroughAnyBuffers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		writer, reader := connect(t, listen(t, new(Host)))
		size := rapid.IntRange(1000, 100_000)
		writer.SetSendBuffer(uint32(size.Draw(t, "send buffer")))
		reader.SetReceiveBuffer(uint32(size.Draw(t, "receive buffer")))
		mayWrite, mayRead := true, true
		writer.Notify = func(e Events) { mayWrite = mayWrite || e&Writable != 0 }
		reader.Notify = func(e Events) { mayRead = mayRead || e&Readable != 0 }
		all := bytes.Repeat([]byte("0123456"), 40_000)
		var got []byte
		for left := all; ; {
			require.True(t, mayRead || mayWrite && len(left) > 0, "both wait")
			if mayWrite && len(left) > 0 && (!mayRead || rapid.Bool().Draw(t, "writes")) {
				n, err := writer.Write(left[:min(len(left), size.Draw(t, "write"))])
				left, mayWrite = left[n:], err == 0
				if len(left) == 0 {
					writer.Close()
				}
				continue
			}
			p := make([]byte, size.Draw(t, "read"))
			n, err := reader.Read(p, false)
			if n == 0 && err == 0 {
				break
			}
			got, mayRead = append(got, p[:n]...), err == 0
		}
		require.True(t, bytes.Equal(all, got))
	})
}

func TestResetDropsWhatIsUnsent(t *testing.T) {
	client, server := connect(t, listen(t, new(Host)))
	p := make([]byte, 1<<20)
	n, _ := server.Write(p)
	require.Len(t, p, n)
	server.Close()
	_, err := client.Write([]byte("ping"))
	require.Zero(t, err)

	n, _ = client.Read(p, false)
	require.Equal(t, tcpReceiveBuffer, n)
	_, err = client.Read(p, false)
	require.Equal(t, syscall.ECONNRESET, err)
}

func TestClosingAListenerResetsItsQueue(t *testing.T) {
	l := listen(t, new(Host))
	client := l.host.Socket(TCP, false)
	require.Zero(t, client.Connect(l.Local()))
	l.Close()
	_, err := client.Read(make([]byte, 1), false)
	require.Equal(t, syscall.ECONNRESET, err)
}

func TestResetKeepsOnlyLastingPorts(t *testing.T) {
	var h Host
	lasting, passing := listen(t, &h), listen(t, &h)
	lasting.Lasting = true
	h.Reset()
	require.True(t, h.Knows(TCP, lasting.Local().Port))
	require.False(t, h.Knows(TCP, passing.Local().Port))

	next := listen(t, &h)
	require.Equal(t, passing.Local(), next.Local())
	passing.Close()
	connect(t, next)
}

func TestPortsRunOut(t *testing.T) {
	var h Host
	for range 1<<16 - lowestPort {
		require.GreaterOrEqual(t, listen(t, &h).Local().Port, uint16(lowestPort))
	}
	require.Equal(t, syscall.EADDRINUSE, h.Socket(TCP, false).Listen())
}

func TestSharedPortSpreadsConnections(t *testing.T) {
	spread := 0
	h := Host{Spread: func() { spread++ }}
	at := Addr{loopback4, 80}
	listeners := []*Socket{h.Socket(TCP, false), h.Socket(TCP, false)}
	for _, l := range listeners {
		l.ReusePort = true
		require.Zero(t, l.Bind(at))
		require.Zero(t, l.Listen())
	}
	for range 20 {
		require.Zero(t, h.Socket(TCP, false).Connect(at))
	}
	require.Equal(t, 20, spread)
	require.InDelta(t, len(listeners[0].backlog), len(listeners[1].backlog), 8)
}

func TestFullBufferDropsDatagrams(t *testing.T) {
	// As counted on Linux, with the default buffer.
	for size, want := range map[int]int{1: 256, 100: 256, 500: 166, 1000: 92, 1400: 92, 4000: 25, 8000: 12, 60_000: 3} {
		s := new(Host).Socket(UDP, false)
		for range 300 {
			s.Deliver(Datagram{Data: make([]byte, size)})
		}
		require.Len(t, s.datagrams, want, size)
	}
}
