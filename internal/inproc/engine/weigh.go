package engine

// How promising a preemption before a goroutine's next operation is.

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

type habit struct {
	// minor says that a preemption here seldom shows anything that one at the next operation would
	// not. It can: another goroutine may try the lock, or race on plain memory.
	minor bool
	// spawned says that the goroutine has done nothing much since it started another.
	spawned    bool
	lastObject uintptr
}

var minorOps = [abi.OpCount]bool{
	abi.OpUnlock: true, abi.OpWriteUnlock: true, abi.OpReadUnlock: true, abi.OpOnceDone: true, abi.OpSpawned: true,
}

func (g *goroutine) weigh() {
	h, library := &g.habit, g.site.innermost == model.Standard
	h.minor = minorOps[g.Op] || library && len(g.holds) > 0 && g.holds[len(g.holds)-1].site.innermost == model.Standard && g.Op != abi.OpSleep
	if g.Gap = false; h.minor {
		h.spawned = h.spawned || g.Op == abi.OpSpawned
		return
	}
	joining := g.Op == abi.OpGroupAdd || g.Op == abi.OpGroupWait
	g.Gap = g.Op == abi.OpCondWait || !joining && (h.spawned || g.Object == h.lastObject && !library)
	h.spawned, h.lastObject = false, g.Object
}
