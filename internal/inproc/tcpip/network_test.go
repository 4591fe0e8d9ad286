package tcpip

import (
	"bytes"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// world has two hosts, a and b.
type world struct {
	*Network
	a, b        *Host
	now, wakeAt int64
	cut         map[[2]*Host]bool
	// fate is for the next message.
	fate   Fate
	stamps int
	heard  []int
}

func newWorld() *world {
	w := &world{wakeAt: Never, cut: map[[2]*Host]bool{}}
	w.Network = NewNetwork(w, new(Host))
	w.a, w.b = w.Add(IPv4([4]byte{127, 77, 0, 1})), w.Add(IPv4([4]byte{127, 77, 0, 2}))
	return w
}

func (w *world) Now() int64                  { return w.now }
func (w *world) Reaches(from, to *Host) bool { return !w.cut[[2]*Host{from, to}] }
func (w *world) WakeAt(when int64)           { w.wakeAt = when }
func (w *world) Heard(stamp, _ int)          { w.heard = append(w.heard, stamp) }

func (w *world) Stamp() int {
	w.stamps++
	return w.stamps
}

func (w *world) Fate(Message) Fate {
	fate := w.fate
	w.fate = Fate{}
	return fate
}

// pass advances the network only when it has asked for that.
func (w *world) pass(d time.Duration) {
	until := w.now + int64(d)
	for w.wakeAt <= until {
		w.now = max(w.now, w.wakeAt)
		w.Advance()
	}
	w.now = until
}

func (w *world) sever(from, to *Host) {
	w.cut[[2]*Host{from, to}] = true
	w.Advance()
}

func (w *world) partition() {
	w.sever(w.a, w.b)
	w.sever(w.b, w.a)
}

func (w *world) heal() {
	clear(w.cut)
	w.Advance()
}

// dial is from a to a new listener on b.
func (w *world) dial(t require.TestingT) (client, listener *Socket, err syscall.Errno) {
	client, listener = w.a.Socket(TCP, false), listen(t, w.b)
	return client, listener, client.Connect(Addr{w.b.address, listener.Local().Port})
}

func (w *world) connect(t require.TestingT) (client, server *Socket) {
	client, listener, err := w.dial(t)
	require.Zero(t, err)
	server, err = listener.Accept()
	require.Zero(t, err)
	return client, server
}

func write(t require.TestingT, s *Socket, text string) {
	n, err := s.Write([]byte(text))
	require.Zero(t, err)
	require.Len(t, text, n)
}

// requireReads reads until it gets no more bytes, and then the error, which is 0 at the end of the stream.
func requireReads(t require.TestingT, s *Socket, want string, wantErr syscall.Errno) {
	got := ""
	for p := make([]byte, 64); ; {
		n, err := s.Read(p, false)
		got += string(p[:n])
		if n == 0 {
			require.Equal(t, want, got)
			require.Equal(t, wantErr, err)
			return
		}
	}
}

// A side that was refused tries again only when it is notified, and time moves only as the network asks.
func TestStreamArrivesWholeThroughCutsAndDelays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld()
		writer, reader := w.connect(t)
		size := rapid.IntRange(1000, 20_000)
		writer.SetSendBuffer(uint32(size.Draw(t, "send buffer")))
		reader.SetReceiveBuffer(uint32(size.Draw(t, "receive buffer")))
		mayWrite, mayRead, finished := true, true, false
		writer.Notify = func(e Events) { mayWrite = mayWrite || e&Writable != 0 }
		reader.Notify = func(e Events) { mayRead = mayRead || e&Readable != 0 }
		all := bytes.Repeat([]byte("0123456"), 20_000)
		left, got := all, []byte(nil)
		send := func() {
			if !mayWrite || len(left) == 0 {
				return
			}
			n, err := writer.Write(left[:min(len(left), size.Draw(t, "write"))])
			left, mayWrite = left[n:], err == 0
			if len(left) == 0 {
				writer.Close()
			}
		}
		receive := func() {
			if !mayRead {
				return
			}
			p := make([]byte, size.Draw(t, "read"))
			n, err := reader.Read(p, false)
			got, mayRead, finished = append(got, p[:n]...), err == 0, n == 0 && err == 0
		}
		moves := []func(){
			send, receive, w.heal,
			func() { w.sever(w.a, w.b) },
			func() { w.sever(w.b, w.a) },
			func() { w.pass(time.Second) },
			func() {
				w.fate = Fate{Delay: rapid.Int64Range(1, 3e9).Draw(t, "delay"), Prompt: rapid.IntRange(0, 1).Draw(t, "prompt")}
				send()
			},
		}
		for _, move := range rapid.SliceOfN(rapid.IntRange(0, len(moves)-1), 20, 80).Draw(t, "moves") {
			before := reader.Unread() + len(got)
			blocked := !w.Reaches(w.a, w.b)
			moves[move]()
			if blocked && !w.Reaches(w.a, w.b) {
				require.Equal(t, before, reader.Unread()+len(got), "bytes crossed a cut")
			}
		}
		w.heal()
		for !finished {
			w.pass(3 * time.Second)
			require.True(t, mayRead || mayWrite && len(left) > 0, "both wait")
			send()
			receive()
		}
		require.True(t, bytes.Equal(all, got))
		require.Len(t, w.heard, w.stamps, "each write is heard once")
		require.IsIncreasing(t, w.heard)
	})
}

func TestEachHostHasItsOwnLocalhost(t *testing.T) {
	w := newWorld()
	private := Addr{loopback4, 80}
	for _, h := range []*Host{w.a, w.b} {
		l := h.Socket(TCP, false)
		require.Zero(t, l.Bind(private))
		require.Zero(t, l.Listen())
		connect(t, l)
	}
	for to, want := range map[IP]syscall.Errno{
		w.b.address:                    syscall.ECONNREFUSED,
		IPv4([4]byte{127, 77, 0, 9}):   syscall.EHOSTUNREACH,
		IPv4([4]byte{192, 0, 2, 1}):    syscall.ENETUNREACH,
		IPv4([4]byte{127, 77, 0, 254}): syscall.ECONNREFUSED,
	} {
		require.Equal(t, want, w.a.Socket(TCP, false).Connect(Addr{to, 80}), to)
	}
	require.Equal(t, syscall.EADDRNOTAVAIL, w.a.Socket(TCP, false).Bind(Addr{w.b.address, 81}))

	client, server := w.connect(t)
	remote, _ := server.Remote()
	require.Equal(t, Addr{w.a.address, client.Local().Port}, remote)
	require.Same(t, client.Representative(), server.Representative())
}

func TestDialNeedsBothDirections(t *testing.T) {
	for _, back := range []bool{false, true} {
		w := newWorld()
		w.cut[[2]*Host{w.a, w.b}], w.cut[[2]*Host{w.b, w.a}] = !back, back
		client, listener, err := w.dial(t)
		require.Equal(t, syscall.EINPROGRESS, err)
		w.pass(time.Minute)
		require.Zero(t, client.Ready()|listener.Ready())

		w.heal()
		require.Equal(t, Writable, client.Ready())
		require.Zero(t, client.TakeError())
		require.Equal(t, Readable, listener.Ready())
		require.EqualValues(t, Never, w.wakeAt)
	}
}

func TestAbandonedDialIsNeverAccepted(t *testing.T) {
	w := newWorld()
	w.sever(w.b, w.a)
	client, listener, _ := w.dial(t)
	client.Close()
	w.heal()
	require.Zero(t, listener.Ready())
}

func TestCutLeavesTheOtherDirection(t *testing.T) {
	w := newWorld()
	client, server := w.connect(t)
	w.sever(w.b, w.a)
	write(t, client, "ping")
	write(t, server, "pong")
	requireReads(t, server, "ping", syscall.EAGAIN)
	requireReads(t, client, "", syscall.EAGAIN)
	w.heal()
	requireReads(t, client, "pong", syscall.EAGAIN)
}

func TestSilenceTimesOut(t *testing.T) {
	goDefault := Timeouts{KeepAlive: true, KeepIdle: 15e9, KeepInterval: 15e9, KeepProbes: 9}
	for name, c := range map[string]struct {
		Timeouts
		writes string
		want   time.Duration
	}{
		"write":              {writes: "x", want: 924_600 * time.Millisecond},
		"write, with probes": {Timeouts: goDefault, writes: "x", want: 924_600 * time.Millisecond},
		"write, with limit":  {Timeouts: Timeouts{UserTimeout: 20e9}, writes: "x", want: 20 * time.Second},
		"probes":             {Timeouts: goDefault, want: 150 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			client, server := w.connect(t)
			client.Timeouts = c.Timeouts
			w.pass(time.Hour)
			w.partition()
			write(t, client, c.writes)
			w.pass(c.want - 1)
			require.False(t, client.Failed())
			w.pass(1)
			requireReads(t, client, "", syscall.ETIMEDOUT)
			requireReads(t, server, "", syscall.EAGAIN)
			w.heal()
			requireReads(t, server, "", syscall.ECONNRESET)
		})
	}
	t.Run("dial", func(t *testing.T) {
		w := newWorld()
		w.partition()
		client, _, _ := w.dial(t)
		w.pass(127*time.Second - 1)
		require.False(t, client.Failed())
		w.pass(1)
		require.Equal(t, syscall.ETIMEDOUT, client.TakeError())
	})
}

func TestKillResetsAfterWhatWasSent(t *testing.T) {
	w := newWorld()
	client, server := w.connect(t)
	w.fate.Delay = 1e9
	write(t, server, "late")
	server.Kill()
	requireReads(t, client, "", syscall.EAGAIN)
	w.pass(time.Second)
	requireReads(t, client, "late", syscall.ECONNRESET)
}

func TestPeersHearNothingOfAPowerCutUntilItEnds(t *testing.T) {
	w := newWorld()
	client, server := w.connect(t)
	idle, _ := w.connect(t)
	w.fate.Delay = 1e9
	write(t, server, "lost")
	server.Close()
	w.b.PowerOff()
	w.Advance()
	write(t, client, "anybody?")
	dialer := w.a.Socket(TCP, false)
	require.Equal(t, syscall.EINPROGRESS, dialer.Connect(Addr{w.b.address, 80}))
	w.pass(time.Minute)
	require.Zero(t, (client.Ready()|idle.Ready()|dialer.Ready())&Readable)

	w.b.PowerOn()
	w.Advance()
	requireReads(t, client, "", syscall.ECONNRESET)
	requireReads(t, idle, "", syscall.ECONNRESET)
	require.Equal(t, syscall.ECONNREFUSED, dialer.TakeError())
}

func TestWritingToAClosedPeerResets(t *testing.T) {
	client, server := newWorld().connect(t)
	server.Close()
	write(t, client, "first")
	_, err := client.Write([]byte("second"))
	require.Equal(t, syscall.EPIPE, err)
}

func TestFatesOfAWrite(t *testing.T) {
	for name, c := range map[string]struct {
		Fate
		atOnce, later string
		err           syscall.Errno
	}{
		"delay":        {Fate{Delay: 1e9}, "", "hello", syscall.EAGAIN},
		"split":        {Fate{Delay: 1e9, Prompt: 2}, "he", "llo", syscall.EAGAIN},
		"reset after":  {Fate{Resets: true}, "hello", "", syscall.ECONNRESET},
		"reset before": {Fate{Resets: true, Lost: true}, "", "", syscall.ECONNRESET},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			client, server := w.connect(t)
			w.fate = c.Fate
			write(t, client, "hello")
			requireReads(t, server, c.atOnce, c.err)
			requireReads(t, client, "", c.err)
			w.Hasten()
			w.Advance()
			require.Len(t, c.later, server.Unread())
		})
	}
}

func TestFatesOfDatagrams(t *testing.T) {
	w := newWorld()
	sender, receiver := w.a.Socket(UDP, false), w.b.Socket(UDP, false)
	require.Zero(t, receiver.Bind(Addr{any4, 53}))
	require.Zero(t, sender.Connect(Addr{w.b.address, 53}))
	send := func(text string, fate Fate) {
		w.fate = fate
		d, err := sender.Address([]byte(text), nil)
		require.Zero(t, err)
		sender.Send(d)
	}
	send("a", Fate{Delay: 2e9})
	send("b", Fate{Lost: true})
	send("c", Fate{Repeated: true, Delay: 1e9})
	send("d", Fate{})
	send("e", Fate{Delay: 4e9})
	w.pass(3 * time.Second)
	w.partition()
	send("f", Fate{})
	w.pass(3 * time.Second)
	w.heal()
	got := ""
	for d, err := receiver.Receive(false); err == 0; d, err = receiver.Receive(false) {
		got += string(d.Data)
	}
	require.Equal(t, "cdca", got)

	receiver.Close()
	send("g", Fate{})
	require.Equal(t, syscall.ECONNREFUSED, sender.TakeError())
}

func TestEndedConnectionsAreForgotten(t *testing.T) {
	w := newWorld()
	for range 1000 {
		client, server := w.connect(t)
		client.Close()
		server.Close()
	}
	require.Less(t, len(w.a.ends)+len(w.b.ends), 10)
}
