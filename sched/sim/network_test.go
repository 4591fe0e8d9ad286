//go:build linux

package sim_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/sched"
	"github.com/racerepro/racerepro/sched/sim"
)

// station is a host that does what the test hands it.
type station struct {
	*sim.Host
	jobs chan func()
}

func newStation(c *sim.Cluster, name string) station {
	jobs := make(chan func())
	host := c.Host(name, func(*sim.Host) {
		for job := range jobs {
			job()
		}
	})
	return station{host, jobs}
}

// on returns what job returns on s.
func on[T any](s station, job func() (T, error)) (value T, err error) {
	done := make(chan struct{})
	s.jobs <- func() {
		value, err = job()
		close(done)
	}
	<-done
	return value, err
}

func (s station) listen(t *testing.T, addr string) net.Listener {
	listener, err := on(s, func() (net.Listener, error) { return net.Listen("tcp", addr) })
	require.NoError(t, err)
	return listener
}

func (s station) dial(addr string) (net.Conn, error) {
	return on(s, func() (net.Conn, error) { return net.DialTimeout("tcp", addr, time.Minute) })
}

// end is one end of a connection, which only its own host uses.
type end struct {
	station
	conn net.Conn
}

func connect(t *testing.T, c *sim.Cluster) (a, b end) {
	a.station, b.station = newStation(c, "a"), newStation(c, "b")
	listener := b.listen(t, ":80")
	var err error
	a.conn, err = a.dial("b:80")
	require.NoError(t, err)
	b.conn, err = on(b.station, listener.Accept)
	require.NoError(t, err)
	return a, b
}

func exchangeDatagrams(t *testing.T, c *sim.Cluster) (a, b end) {
	a.station, b.station = newStation(c, "a"), newStation(c, "b")
	var err error
	b.conn, err = on(b.station, func() (net.Conn, error) { return net.ListenUDP("udp", &net.UDPAddr{Port: 9}) })
	require.NoError(t, err)
	a.conn, err = on(a.station, func() (net.Conn, error) { return net.Dial("udp", "b:9") })
	require.NoError(t, err)
	return a, b
}

func (e end) write(t *testing.T, text string) {
	_, err := on(e.station, func() (int, error) { return io.WriteString(e.conn, text) })
	require.NoError(t, err)
}

// read waits for longer than any fault lasts.
func (e end) read() (string, error) {
	return on(e.station, func() (string, error) {
		buffer := make([]byte, 64)
		deadlineErr := e.conn.SetReadDeadline(time.Now().Add(20 * time.Second))
		n, err := e.conn.Read(buffer)
		return string(buffer[:n]), errors.Join(deadlineErr, err)
	})
}

// reads lists what each read returns, up to the first error.
func (e end) reads() (texts []string, err error) {
	for {
		text, err := e.read()
		if err != nil {
			return texts, err
		}
		texts = append(texts, text)
	}
}

func (e end) hears(t *testing.T, last error, want ...string) {
	t.Helper()
	texts, err := e.reads()
	assert.Equal(t, want, texts)
	assert.ErrorIs(t, err, last)
}

var errSilence = os.ErrDeadlineExceeded

func TestHostsHaveTheirOwnAddressesAndNames(t *testing.T) {
	holds(t, func(t *testing.T, c *sim.Cluster) {
		a, b := connect(t, c)
		assert.Equal(t, c.Addr("b", 80), a.conn.RemoteAddr().String())
		from := b.conn.RemoteAddr().(*net.TCPAddr)
		assert.Equal(t, c.Addr("a", from.Port), from.String())
		names, err := net.LookupAddr(from.IP.String())
		require.NoError(t, err)
		assert.Equal(t, []string{"a"}, names)

		_, err = on(a.station, func() (net.Listener, error) { return net.Listen("tcp", c.Addr("b", 81)) })
		assert.ErrorIs(t, err, syscall.EADDRNOTAVAIL)
		_, err = a.dial(c.Addr("unborn", 80))
		assert.ErrorIs(t, err, syscall.ECONNREFUSED)
	})
}

func TestHostsHaveTheirOwnLocalhostAndPorts(t *testing.T) {
	holds(t, func(t *testing.T, c *sim.Cluster) {
		a, b := newStation(c, "a"), newStation(c, "b")
		a.listen(t, "localhost:80")
		_, err := a.dial("localhost:80")
		assert.NoError(t, err)
		for _, addr := range []string{"localhost:80", "a:80"} {
			_, err = b.dial(addr)
			assert.ErrorIs(t, err, syscall.ECONNREFUSED, addr)
		}
		b.listen(t, "localhost:80")
	})
}

func TestAPartitionHoldsWritesUntilItHeals(t *testing.T) {
	holds(t, func(t *testing.T, c *sim.Cluster) {
		a, b := connect(t, c)
		c.Partition(b.Host)
		a.write(t, "ping")
		b.hears(t, errSilence)
		_, err := a.dial("b:80")
		assert.True(t, os.IsTimeout(err), err)
		outsider, err := net.Dial("tcp", "b:80")
		require.NoError(t, err)
		assert.NoError(t, outsider.Close())
		c.Heal()
		b.hears(t, errSilence, "ping")
	})
}

func TestACutLeavesTheOtherDirection(t *testing.T) {
	holds(t, func(t *testing.T, c *sim.Cluster) {
		a, b := connect(t, c)
		c.Cut(a.Host, b.Host)
		a.write(t, "ping")
		b.write(t, "pong")
		a.hears(t, errSilence, "pong")
		b.hears(t, errSilence)
	})
}

func TestAPartitionLosesDatagrams(t *testing.T) {
	holds(t, func(t *testing.T, c *sim.Cluster) {
		a, b := exchangeDatagrams(t, c)
		c.Partition(a.Host)
		a.write(t, "lost")
		c.Heal()
		a.write(t, "kept")
		b.hears(t, errSilence, "kept")
	})
}

func TestAKillResetsConnectionsAndFreesPorts(t *testing.T) {
	holds(t, func(t *testing.T, c *sim.Cluster) {
		a, b := connect(t, c)
		b.write(t, "last words")
		b.Kill()
		a.hears(t, syscall.ECONNRESET, "last words")
		_, err := a.dial("b:80")
		assert.ErrorIs(t, err, syscall.ECONNREFUSED)
		b.Restart()
		b.listen(t, ":80")
	})
}

func TestASocketIsClosedOnceItsHostHasDied(t *testing.T) {
	holds(t, func(t *testing.T, c *sim.Cluster) {
		a, _ := connect(t, c)
		a.jobs <- func() { _, _ = a.conn.Read(make([]byte, 1)) } // it never returns
		settle()
		a.Kill()
		_, err := a.conn.Read(make([]byte, 1))
		assert.ErrorIs(t, err, net.ErrClosed)
		assert.ErrorIs(t, a.conn.Close(), net.ErrClosed)
	})
}

func TestPeersHearNothingOfAPowerCutUntilItEnds(t *testing.T) {
	holds(t, func(t *testing.T, c *sim.Cluster) {
		a, b := connect(t, c)
		b.PowerOff()
		a.write(t, "ping")
		a.hears(t, errSilence)
		_, err := a.dial("b:80")
		assert.True(t, os.IsTimeout(err), err)
		b.Restart()
		a.hears(t, syscall.ECONNRESET)
	})
}

func TestAPausedHostsKernelStillAnswers(t *testing.T) {
	holds(t, func(t *testing.T, c *sim.Cluster) {
		a, b := connect(t, c)
		b.Pause()
		_, err := a.dial("b:80")
		assert.NoError(t, err)
		a.write(t, "ping")
		time.Sleep(time.Hour)
		b.Resume()
		b.hears(t, errSilence, "ping")
	})
}

func TestEachFaultOfTheNetworkHasItsEffects(t *testing.T) {
	for name, test := range map[string]struct {
		fault func(...*sim.Host) sim.Fault
		join  func(*testing.T, *sim.Cluster) (a, b end)
		want  []string
	}{
		"Partitions": {sim.Partitions, exchangeDatagrams, []string{"ab cd", "ab", ""}},
		"Delays":     {sim.Delays, exchangeDatagrams, []string{"ab cd", "cd ab"}},
		"Drops":      {sim.Drops, exchangeDatagrams, []string{"ab cd", "ab", "cd", "", "ab cd ab", "ab cd cd"}},
		"Resets":     {sim.Resets, connect, []string{"abcd", "abcd reset", "ab reset", "reset"}},
		"Splits":     {sim.Splits, connect, []string{"abcd", "a bcd", "abc d"}},
	} {
		t.Run(name, func(t *testing.T) {
			result := sched.Find(t, func(t *testing.T) {
				c := sim.New(t)
				a, b := test.join(t, c)
				c.Chaos(test.fault())
				for _, text := range []string{"ab", "cd"} {
					_, _ = on(a.station, func() (int, error) { return io.WriteString(a.conn, text) }) // it fails after a reset
				}
				texts, err := b.reads()
				if errors.Is(err, syscall.ECONNRESET) {
					texts = append(texts, "reset")
				}
				sched.Observe(strings.Join(texts, " "))
			}, sched.Seed(1), sched.Runs(200), sched.Stall(0))
			assert.Empty(t, result.Findings)
			assert.Subset(t, result.Observed, test.want)
		})
	}
}

func TestFaultsSpareOtherHosts(t *testing.T) {
	holds(t, func(t *testing.T, c *sim.Cluster) {
		a, b := connect(t, c)
		victim := newStation(c, "victim").Host
		c.Chaos(sim.Partitions(victim), sim.Delays(victim), sim.Resets(victim), sim.Splits(victim))
		start := time.Now()
		a.write(t, "ping")
		text, err := b.read()
		assert.NoError(t, err)
		assert.Equal(t, "ping", text)
		assert.Less(t, time.Since(start), time.Millisecond)
	})
}

func TestHostsShareNoConnectionOfTheDefaultTransport(t *testing.T) {
	holds(t, func(t *testing.T, c *sim.Cluster) {
		server, a, b := newStation(c, "server"), newStation(c, "a"), newStation(c, "b")
		listener := server.listen(t, ":80")
		server.jobs <- func() {
			assert.NoError(t, http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.WriteString(w, r.RemoteAddr) // the client checks it
			})))
		}
		ask := func(s station) {
			from, err := on(s, func() (netip.AddrPort, error) { return whoAmI(t.Context(), c.Addr("server", 80)) })
			require.NoError(t, err)
			assert.Equal(t, c.Addr(s.Name(), int(from.Port())), from.String())
		}
		ask(a)
		ask(b)
		a.Restart()
		ask(a)
	})
}

func whoAmI(ctx context.Context, server string) (from netip.AddrPort, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+server, nil)
	if err != nil {
		return from, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return from, err
	}
	body, err := io.ReadAll(response.Body)
	return from, errors.Join(err, response.Body.Close(), from.UnmarshalText(body))
}
