package poll

// An in-memory socket has a sockets.Poller in place of the runtime's.

import (
	"internal/racerepro/sockets"
	"syscall"
)

type rrPoller = sockets.Poller

func init() { syscall.RacereproServe = sockets.Serve }

// RacereproPoller returns nil unless fd is in memory.
func (fd *FD) RacereproPoller() *sockets.Poller { return fd.pd.rrSocket }

// RacereproAbandon makes every call on fd fail as after Close. Close itself would wait for calls in progress, which a dead host never ends.
func (fd *FD) RacereproAbandon() { fd.fdmu.increfAndClose() }

// rrWatch reports whether fd is in memory.
func (pd *pollDesc) rrWatch(fd *FD) bool {
	if sockets.InMemory(fd.Sysfd) {
		pd.rrSocket = sockets.Watch(fd.Sysfd)
	}
	return pd.rrSocket != nil
}

func rrPollError(status sockets.Status, isFile bool) error {
	switch status {
	case sockets.Closing:
		return errClosing(isFile)
	case sockets.TimedOut:
		return ErrDeadlineExceeded
	}
	return nil
}
