package differential

// Scripts of socket calls, made by one goroutine. None of them waits, so each has one right transcript.

import (
	"errors"
	"fmt"
	"net"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/racerepro/racerepro/internal/pipeline"
)

// socketCall names a call, the socket that makes it, and its arguments. Each script reads those in its own way.
type socketCall struct {
	Name         string
	On, To, Size int
}

// socketScript makes the sockets that calls start from, and returns what carries one out.
type socketScript func(t *testing.T) (do func(socketCall) string)

func socketCalls(names []string, sockets int, sizes []int) *rapid.Generator[[]socketCall] {
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) socketCall {
		return socketCall{
			Name: rapid.SampledFrom(names).Draw(t, "call"),
			On:   rapid.IntRange(0, sockets-1).Draw(t, "on"),
			To:   rapid.IntRange(0, sockets-1).Draw(t, "to"),
			Size: rapid.SampledFrom(sizes).Draw(t, "size"),
		}
	}), 6, 16)
}

func transcript(t *testing.T, script socketScript, calls []socketCall, pause time.Duration) string {
	var lines []string
	t.Run("script", func(t *testing.T) {
		do := script(t)
		for _, c := range calls {
			time.Sleep(pause)
			lines = append(lines, fmt.Sprintf("%v: %s", c, do(c)))
		}
	})
	return strings.Join(lines, "\n")
}

func requireLikeLinux(t *testing.T, script socketScript, calls *rapid.Generator[[]socketCall]) {
	seedRapid(t, 300, 20_000)
	run := func(t *testing.T, calls []socketCall) string { return transcript(t, script, calls, 0) }
	underControl(t, run, func(search controlled[[]socketCall]) {
		rapid.Check(t, func(rt *rapid.T) {
			drawn := calls.Draw(rt, "calls")
			outcome := search(rt, drawn, func(c *pipeline.Config) { c.Runs = 1 })
			require.Empty(rt, outcome.Inexact.Text)
			require.Len(rt, outcome.Observed, 1)
			linux := run(t, drawn)
			if linux != outcome.Observed[0] { // a busy kernel may deliver a packet after the call that sent it
				linux = transcript(t, script, drawn, 5*time.Millisecond)
			}
			require.Equal(rt, linux, outcome.Observed[0])
		})
	})
}

// told words a call's results, without the addresses in its error.
func told(err error, results ...any) string {
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return failed.Op + ": " + failed.Err.Error()
	}
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintln(results...)
}

// raw makes system calls on a socket's descriptor.
func raw(c syscall.Conn, call func(fd int) string) (result string) {
	conn, err := c.SyscallConn()
	if err == nil {
		err = conn.Control(func(fd uintptr) { result = call(int(fd)) })
	}
	if err != nil {
		return told(err)
	}
	return result
}

// counted returns bytes that show where they were cut.
func counted(n int) []byte {
	p := make([]byte, n)
	for i := range p {
		p[i] = byte(i % 251)
	}
	return p
}

func ends(p []byte) string { return fmt.Sprintf("%x..%x", p[:min(len(p), 3)], p[max(len(p)-3, 0):]) }

func needIPv6(t *testing.T) {
	l, err := net.Listen("tcp6", "[::1]:0")
	if err != nil {
		t.Skip("it needs IPv6 on loopback")
	}
	require.NoError(t, l.Close())
}
