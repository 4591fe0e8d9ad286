//go:build linux && (amd64 || arm64)

package sockets

import (
	"syscall"

	"github.com/racerepro/racerepro/internal/inproc/tcpip"
)

// pollEntry is Linux's struct pollfd.
type pollEntry struct {
	fd             int32
	wanted, events int16
}

const (
	pollIn, pollOut                    = 0x1, 0x4
	pollError, pollHangUp, pollInvalid = 0x8, 0x10, 0x20
	pollPeerFinished                   = 0x2000
)

// ppoll looks at in-memory sockets alone, and waits only for one socket in one direction.
func ppoll(entries []pollEntry, timeout *syscall.Timespec) (int, syscall.Errno) {
	until := int64(never)
	if timeout != nil && timeout.Nano() < never-shared.Now {
		until = shared.Now + timeout.Nano()
	}
	for {
		ready := 0
		for i := range entries {
			e := &entries[i]
			if e.fd >= 0 && !InMemory(int(e.fd)) {
				return 0, giveUp("polls a real descriptor together with")
			}
			e.events = eventsOf(int(e.fd)) & (e.wanted | pollError | pollHangUp | pollInvalid)
			if e.events != 0 {
				ready++
			}
		}
		mode := int(reading)
		switch {
		case ready > 0 || until <= shared.Now:
			return ready, 0
		case len(entries) > 1 || entries[0].wanted&(pollIn|pollOut) == pollIn|pollOut:
			return 0, giveUp("waits in poll for several events, one of them on")
		case entries[0].wanted&pollOut != 0:
			mode = writing
		}
		system.files[int(entries[0].fd)].block(mode, until)
	}
}

func eventsOf(fd int) (events int16) {
	if fd < 0 {
		return 0
	}
	f := system.files[fd]
	if f == nil {
		return pollInvalid
	}
	f.collect()
	readShut, writeShut := f.Shut()
	// A datagram socket is not readable for its error alone.
	if f.Ready()&tcpip.Readable != 0 && (f.Protocol == tcpip.TCP || !f.Failed() || f.Unread() > 0) {
		events |= pollIn
	}
	if f.Ready()&tcpip.Writable != 0 {
		events |= pollOut
	}
	if f.Failed() {
		events |= pollError
	}
	if readShut {
		events |= pollPeerFinished
	}
	if readShut && writeShut {
		events |= pollHangUp
	}
	return events
}
