package engine

// How promising a preemption before a goroutine's next operation is.
//
// In "mu.Lock(); check; mu.Unlock(); mu.Lock(); act", the Unlock is minor, and the second Lock follows a
// gap: the goroutine comes back to the object that it used last, and may rely on what it saw there.

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// recent is what a goroutine did last, minor operations aside.
type recent struct {
	object uintptr
	// spawned says that it has started another goroutine since.
	spawned bool
}

var minorOps = [1 << 8]bool{
	abi.OpUnlock: true, abi.OpWriteUnlock: true, abi.OpReadUnlock: true, abi.OpOnceDone: true, abi.OpSpawned: true,
	abi.OpGetenv: true, abi.OpClock: true, abi.OpSetTimer: true, abi.OpLog: true, abi.OpCleanup: true,
}

// isMinor weighs the operation that g has reached, at s.
func (g *goroutine) isMinor(s *site) bool {
	return minorOps[g.Op] || s.Innermost == model.Standard && g.lastLockIsStandard() && g.Op != abi.OpSleep
}

// noteGap sets g.Gap for the operation that g has reached, once g.minor is set.
func (g *goroutine) noteGap() {
	if g.minor {
		g.Gap = false
		g.recent.spawned = g.recent.spawned || g.Op == abi.OpSpawned
		return
	}
	joining := g.Op == abi.OpGroupAdd || g.Op == abi.OpGroupWait
	revisits := g.Object == g.recent.object && g.site.Innermost != model.Standard
	g.Gap = g.Op == abi.OpCondWait || !joining && (g.recent.spawned || revisits)
	g.recent = recent{object: g.Object}
}

// lastLockIsStandard reports whether the standard library took the innermost lock that g holds.
func (g *goroutine) lastLockIsStandard() bool {
	return len(g.holds) > 0 && g.holds[len(g.holds)-1].site.Innermost == model.Standard
}
