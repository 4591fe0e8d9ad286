package sync

// A Pool's real caches belong to threads, and the collector empties them at no fixed step. Under control
// it has one list, which lasts for one run.
//
// Get usually returns what it would on one thread: the item that was put into an empty pool, and then
// the latest. On another thread it could return any item, or none, and the engine may choose so,
// unless the program has set GOMAXPROCS to 1.

import (
	"internal/race"
	rrabi "internal/racerepro/abi"
	"runtime"
	"unsafe"
)

type rrPool struct {
	// run is the one that the items belong to. The last of them is the usual one.
	run   uint64
	items []rrPooled
	// listed says that it is in rrPools, and pinned that its last item stays last.
	listed, pinned bool
	// old counts the items that have lived through a collection.
	old int
}

type rrPooled struct {
	value any
	owner *rrabi.G
}

const (
	rrPoolSize = 256
	// rrPoolReach is how many of the items Get may return.
	rrPoolReach = 4
)

// rrPools lists the pools that this run has put something into.
var rrPools []*rrPool

func init() { rrabi.Runtime.EmptyPools, rrabi.Runtime.AgePools = rrEmptyPools, rrAgePools }

func (p *rrPool) put(x any) {
	rrTouch(rrabi.OpPool, uintptr(unsafe.Pointer(p)))
	if race.Enabled && rrPointerOf(x) != nil {
		race.ReleaseMerge(rrPointerOf(x))
	}
	item := rrPooled{x, rrabi.Runtime.Current()}
	rrHide()
	p.forgetEarlierRuns()
	if last := len(p.items); last < rrPoolSize {
		p.items = append(p.items, item)
		if p.pinned {
			p.items[last-1], p.items[last] = item, p.items[last-1]
		}
	}
	if rrabi.Shared.Rules >= rrabi.Rules2 {
		p.pinned = true
		if !p.listed {
			p.listed = true
			rrPools = append(rrPools, p)
		}
	}
	rrShow()
}

func (p *rrPool) get(create func() any) any {
	varies := rrTouch(rrabi.OpPool, uintptr(unsafe.Pointer(p)))
	p.forgetEarlierRuns()
	at := len(p.items) - 1
	if at >= 0 && varies && runtime.GOMAXPROCS(0) > 1 {
		at = p.choose()
	}
	if at < 0 {
		if create == nil {
			return nil
		}
		return create()
	}
	x := p.take(at)
	if race.Enabled && rrPointerOf(x) != nil {
		race.Acquire(rrPointerOf(x))
	}
	return x
}

// choose returns the index of an item, or -1 for none.
func (p *rrPool) choose() int {
	last := len(p.items) - 1
	if last >= rrPoolReach {
		rrMeets(rrabi.ManyPooled)
	}
	kind, self := rrabi.ChooseOwnItem, rrabi.Runtime.Current()
	for _, item := range p.items {
		if item.owner != self {
			kind = rrabi.ChoosePooled
			break
		}
	}
	n := min(len(p.items), rrPoolReach)
	pick := rrChoose(kind, n+1)
	if pick == n {
		return -1
	}
	return last - pick
}

func (p *rrPool) take(at int) any {
	rrHide()
	x, last := p.items[at].value, len(p.items)-1
	copy(p.items[at:], p.items[at+1:])
	p.items[last] = rrPooled{}
	p.items = p.items[:last]
	p.pinned = p.pinned && at != last
	p.old = min(p.old, last)
	rrShow()
	return x
}

func (p *rrPool) forgetEarlierRuns() {
	if p.run != rrabi.Shared.Run {
		p.run, p.items = rrabi.Shared.Run, nil
	}
}

func rrEmptyPools() {
	for _, p := range rrPools {
		*p = rrPool{}
	}
	clear(rrPools)
	rrPools = rrPools[:0]
}

// rrAgePools drops the items that have now met two collections, and lets go of the pools that this empties.
func rrAgePools() {
	var kept []*rrPool
	for _, p := range rrPools {
		p.items = append([]rrPooled(nil), p.items[p.old:]...)
		p.old = len(p.items)
		p.pinned = false
		p.listed = p.old > 0
		if p.listed {
			kept = append(kept, p)
		}
	}
	rrPools = kept
}

func rrPointerOf(x any) unsafe.Pointer { return (*[2]unsafe.Pointer)(unsafe.Pointer(&x))[1] }
