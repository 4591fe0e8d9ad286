package poll

// A goroutine under control waits for a descriptor in the engine, not in the runtime's poller, and its
// deadlines are on the virtual clock. Only the goroutine whose turn it is touches those, so none of this
// is shown to the race detector.

import (
	rrabi "internal/racerepro/abi"
	"internal/racerepro/sockets"
	"syscall"
	_ "unsafe" // for go:linkname
)

//go:linkname rrCallOf runtime.rrCallOf
func rrCallOf() *rrabi.Call

// rrDeadlines holds the virtual times at which reading and writing time out, or 0.
type rrDeadlines struct {
	fd int
	at [2]int64
}

func rrSide(mode int) uintptr {
	if mode == 'w' {
		return 1
	}
	return 0
}

// rrUse is the scheduling point of an operation. It comes before the lock, which is what notices a Close.
//
//go:norace
func (fd *FD) rrUse(onlyReads uintptr) {
	if sockets.InMemory(fd.Sysfd) {
		sockets.Point()
		return
	}
	syscall.RacereproTell(rrabi.TrapUse, uintptr(fd.Sysfd), onlyReads, 0)
}

//go:norace
func (pd *pollDesc) rrExpired(mode int) bool {
	at := pd.rr.at[rrSide(mode)]
	return at != 0 && at <= rrabi.Shared.Now
}

// rrSetDeadline takes a time from now, or 0 for none. It reports whether that is on the virtual clock.
//
//go:norace
func (pd *pollDesc) rrSetDeadline(d int64, mode int) bool {
	if rrCallOf() == nil {
		return false
	}
	const never = 1 << 62
	at := int64(0)
	if d < 0 {
		at = -1
	} else if d > 0 {
		at = rrabi.Shared.Now + min(d, never)
	}
	if mode != 'w' {
		pd.rr.at[0] = at
	}
	if mode != 'r' {
		pd.rr.at[1] = at
	}
	pd.rrRouse()
	return true
}

//go:norace
func (pd *pollDesc) rrRouse() { syscall.RacereproTell(rrabi.TrapRouse, uintptr(pd.rr.fd), 0, 0) }

// rrWait may return nil although the descriptor is not ready, as the runtime's wait may.
//
//go:norace
func (pd *pollDesc) rrWait(mode int, isFile bool) error {
	if err := pd.prepare(mode, isFile); err != nil {
		return err
	}
	side := rrSide(mode)
	syscall.RacereproTell(rrabi.TrapAwait, uintptr(pd.rr.fd), side, uintptr(pd.rr.at[side]))
	return pd.prepare(mode, isFile)
}
