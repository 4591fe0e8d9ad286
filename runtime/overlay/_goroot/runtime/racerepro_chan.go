package runtime

import (
	rrabi "internal/racerepro/abi"
	"unsafe"
)

// rrWaiter returns the first goroutine that a channel operation would wake. A select that has
// been woken through another channel stays queued until it runs.
func rrWaiter(q *waitq) *g {
	for sg := q.first; sg != nil; sg = sg.next {
		if !sg.isSelect || sg.g.selectDone.Load() == 0 {
			return sg.g
		}
	}
	return nil
}

// rrProceeds reports whether an operation on c would complete at once, and whether it would change c.
func rrProceeds(c *hchan, send bool) (ready, changes bool) {
	switch {
	case c == nil:
		return false, false
	case send:
		changes = c.qcount < c.dataqsiz || rrWaiter(&c.recvq) != nil
	default:
		changes = c.qcount > 0 || rrWaiter(&c.sendq) != nil
	}
	return changes || c.closed != 0, changes
}

// rrChan is the point before a send or a receive.
func rrChan(c *hchan, op rrabi.Op, block bool) {
	rg := rrAloud()
	if rg == nil {
		return
	}
	ready, changes := rrProceeds(c, op == rrabi.OpSend)
	rg.Waits = block && !ready
	if switched := rrPoint(rg, op, uintptr(unsafe.Pointer(c))); switched {
		ready, changes = rrProceeds(c, op == rrabi.OpSend)
	}
	rrSettleChan(rg, ready, changes, block)
	rrNoteCase(rg, 0, 1, 1) // so that no later operation of the step passes for this one
}

func rrSettleChan(rg *rrabi.G, ready, changes, block bool) {
	if !ready && !block && rg.Case == 0 {
		rg.Case = rrabi.DefaultCase
	}
	if !ready && block {
		rrMustNotBlock(rg)
	} else {
		rg.Idle = !changes
	}
}

func rrSelect(cases *scase, n int, block bool) {
	rg := rrAloud()
	if rg == nil {
		return
	}
	rrHide() // append is visible to the race detector
	rg.Channels = rg.Channels[:0]
	for _, cas := range unsafe.Slice(cases, n) {
		if cas.c != nil {
			rg.Channels = append(rg.Channels, uintptr(unsafe.Pointer(cas.c)))
		}
	}
	rrShow()
	var first uintptr
	if len(rg.Channels) > 0 {
		first = rg.Channels[0]
	}
	rrPoint(rg, rrabi.OpSelect, first)
}

// rrOrderSelect replaces a select's random poll order: the case that the engine picks comes first.
func rrOrderSelect(cases []scase, order []uint16, sends int, block bool) {
	rg := rrCurrent()
	if rg == nil {
		return
	}
	n, ready := 0, 0
	for i, cas := range cases {
		if cas.c == nil {
			continue
		}
		order[n] = uint16(i)
		if proceeds, _ := rrProceeds(cas.c, i < sends); proceeds {
			order[n], order[ready] = order[ready], order[n]
			ready++
		}
		n++
	}
	if ready > 1 {
		picked := rrChoose(rrabi.ChooseSelect, ready)
		order[0], order[picked] = order[picked], order[0]
	}
	if rg.Quiet == 0 {
		changes := false
		if ready > 0 {
			_, changes = rrProceeds(cases[order[0]].c, int(order[0]) < sends)
			rrNoteCase(rg, int(order[0]), sends, len(cases))
		}
		rrSettleChan(rg, ready > 0, changes, block)
	}
}

// rrNoteCase undoes the compiler's layout, which has the sends first and then the receives backwards.
func rrNoteCase(rg *rrabi.G, index, sends, cases int) {
	switch {
	case rg.Case != 0:
	case index < sends:
		rg.Case = index + 1
	default:
		rg.Case = index - cases
	}
}
