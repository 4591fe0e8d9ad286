package runtime

// Ending a suspended goroutine where it stands, as the death of its process would.
//
// It first leaves every queue that it waits in, so that it takes no value or signal that a living one
// should get. Then the runtime reclaims it as if it had returned, and none of its deferred calls run.

import rrabi "internal/racerepro/abi"

// rrDiscard reports whether the goroutine is gone. One that has a thread or a bubble stays suspended for ever.
func rrDiscard(rg *rrabi.G) (gone bool) {
	gp := (*g)(rg.Handle)
	rrPublish(gp)
	mp := acquirem()
	rrLeaveQueues(gp, rg.State == rrabi.Blocked)
	gone = gp.lockedm == 0 && gp.bubble == nil && !traceEnabled()
	if gone {
		if raceenabled {
			racectxend(gp.racectx)
		}
		gp.rr, gp.rrBlind, gp.rrSema, gp.raceignore = nil, 0, false, 0
		rg.Handle, rg.State = nil, rrabi.Ended
		systemstack(func() { rrDestroy(gp) })
	}
	releasem(mp)
	return gone
}

// rrDestroy lends gp this thread, since gdestroy expects the goroutine that has just run.
func rrDestroy(gp *g) {
	mp := getg().m
	caller, locked := mp.curg, mp.lockedg
	casgstatus(gp, readgstatus(gp)&^_Gscan, _Grunning)
	setGNoWB(&mp.curg, gp)
	setMNoWB(&gp.m, mp)
	gdestroy(gp)
	setGNoWB(&mp.curg, caller)
	mp.lockedg = locked
}

// rrLeaveQueues also applies to one that has been woken and has not run since: a select is then still
// queued for its other channels.
func rrLeaveQueues(gp *g, blocked bool) {
	first := gp.waiting
	switch {
	case first == nil:
	case first.c.get() != nil:
		for sg := first; sg != nil; sg = sg.waitlink {
			rrLeaveChannel(sg)
		}
	case !blocked:
	case gp.waitreason == waitReasonSyncCondWait:
		rrLeaveCond(first)
	default:
		rrLeaveSemaphore(first)
	}
	gp.waiting, gp.activeStackChans = nil, false
	gp.selectDone.Store(0)
}

func rrLeaveChannel(sg *sudog) {
	c := sg.c.get()
	rrLockChan(&c.lock)
	for _, q := range [...]*waitq{&c.recvq, &c.sendq} {
		if rrIsQueued(q, sg) {
			q.dequeueSudoG(sg)
		}
	}
	sg.elem.set(nil) // it points into the stack
	rrUnlockChan(&c.lock)
	if c.timer != nil {
		unblockTimerChan(c)
	}
}

func rrIsQueued(q *waitq, sg *sudog) bool {
	for other := q.first; other != nil; other = other.next {
		if other == sg {
			return true
		}
	}
	return false
}

// rrLeaveCond gives back the waiter's ticket, or a Signal would be spent on it. That takes renumbering
// the later ones, which is possible only if they have all joined the list.
func rrLeaveCond(sg *sudog) {
	l := (*notifyList)(sg.elem.get())
	lock(&l.lock)
	later := uint32(0)
	l.tail = nil
	for link := &l.head; *link != nil; {
		if *link == sg {
			*link = sg.next
			continue
		}
		if less(sg.ticket, (*link).ticket) {
			later++
		}
		l.tail, link = *link, &(*link).next
	}
	if l.wait.Load() == sg.ticket+later+1 {
		l.wait.Add(-1)
		for other := l.head; other != nil; other = other.next {
			if less(sg.ticket, other.ticket) {
				other.ticket--
			}
		}
	}
	unlock(&l.lock)
}

// rrLeaveSemaphore finds the first waiter for the same address in the root's tree. The others hang from that.
func rrLeaveSemaphore(sg *sudog) {
	address := sg.elem.get()
	root := semtable.rootFor((*uint32)(address))
	lock(&root.lock)
	head := root.treap
	for head.elem.get() != address {
		if uintptr(address) < head.elem.uintptr() {
			head = head.prev
		} else {
			head = head.next
		}
	}
	if head == sg {
		root.dequeue((*uint32)(address))
	} else {
		rrUnlinkWaiter(head, sg)
	}
	root.nwait.Add(-1)
	unlock(&root.lock)
}

func rrUnlinkWaiter(head, sg *sudog) {
	before := head
	for before.waitlink != sg {
		before = before.waitlink
	}
	before.waitlink = sg.waitlink
	if head.waitlink == nil {
		head.waittail = nil
	} else if head.waittail == sg {
		head.waittail = before
	}
}
