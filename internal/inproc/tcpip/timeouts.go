package tcpip

// When Linux, with its default settings, gives up on another host.

import (
	"cmp"
	"syscall"
	"time"
)

const (
	// dialLimit is the sum of the waits after a request and its 6 repeats (tcp_syn_retries), which double from a second.
	dialLimit = int64(127 * time.Second)
	// writeLimit is the same for the 15 repeats of a segment (tcp_retries2), from 200 ms up to 2 minutes.
	writeLimit = int64(924_600 * time.Millisecond)

	usualIdle, usualInterval = int64(2 * time.Hour), int64(75 * time.Second)
	usualProbes              = 9
)

// Timeouts are the options that matter only between hosts. A zero stands for the default. Retime must follow a change.
type Timeouts struct {
	KeepAlive              bool
	KeepIdle, KeepInterval int64
	KeepProbes             int
	// UserTimeout is TCP_USER_TIMEOUT, which replaces the count of repeats or probes.
	UserTimeout int64
}

// Retime makes sure that s times out when it should.
func (s *Socket) Retime() {
	if when := s.patience(); when != Never {
		s.link.from.network.expect(when)
	}
}

// patience is when s times out unless something arrives.
func (s *Socket) patience() int64 {
	switch {
	case s.link == nil:
		return Never
	case s.state == connecting:
		return s.waitingSince + min(cmp.Or(s.UserTimeout, dialLimit), dialLimit)
	case s.state != connected:
		return Never
	case s.unacked > 0:
		return s.waitingSince + cmp.Or(s.UserTimeout, writeLimit)
	}
	// What is left are probes, which are answered unless a link is blocked. So they need no segments.
	blockedSince := min(s.link.blockedSince, s.peer.link.blockedSince)
	silentSince := max(blockedSince, s.heardAt)
	switch {
	case blockedSince == Never:
		return Never
	case len(s.outbox.data) > 0: // it probes for room in the peer's buffer
		return silentSince + cmp.Or(s.UserTimeout, writeLimit)
	case !s.KeepAlive:
		return Never
	}
	idle, interval := cmp.Or(s.KeepIdle, usualIdle), cmp.Or(s.KeepInterval, usualInterval)
	if s.UserTimeout != 0 {
		return silentSince + max(s.UserTimeout, idle+interval)
	}
	return silentSince + idle + interval*int64(cmp.Or(s.KeepProbes, usualProbes))
}

func (s *Socket) timeOut() {
	wasConnected := s.state == connected
	s.fail(syscall.ETIMEDOUT)
	s.link.forget(func(sender *Socket) bool { return sender == s })
	if wasConnected {
		s.send(segment{kind: reset})
	}
}
