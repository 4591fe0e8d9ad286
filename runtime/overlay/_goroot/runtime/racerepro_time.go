package runtime

// The virtual clock. The engine keeps the timers; inside a testing/synctest bubble the bubble does.

import (
	"internal/abi"
	rrabi "internal/racerepro/abi"
	"internal/runtime/sys"
	"unsafe"
)

// rrMonoBase is the monotonic reading at virtual time zero.
var rrMonoBase int64

func rrTimed() *rrabi.G {
	if getg().bubble != nil {
		return nil
	}
	return rrCurrent()
}

// rrReadClock moves the clock on by about what a reading costs, so that no two are equal and a
// loop that watches the clock ends.
func rrReadClock() bool {
	rg := rrTimed()
	if rg == nil || rg.Quiet > 0 || rg.Checking {
		return rg != nil
	}
	s := &rrabi.Shared
	s.ClockReads++
	if s.ClockReads%256 == 0 {
		rrPoint(rg, rrabi.OpYield, 0)
	}
	// The first readings usually time a piece of work; a great many mean a spin.
	if s.ClockReads <= 32 || s.ClockReads > 100_000 {
		s.Now += 1000
	} else {
		s.Now += 50
	}
	return true
}

// rrConsultClock is the point before the program reads the clock or sets a timer, as op says.
//
//go:linkname rrConsultClock
//go:noinline
func rrConsultClock(op rrabi.Op) {
	if getg().bubble != nil || !rrTouch(op, 0) {
		return
	}
	rrHide()
	rrabi.Engine.Delay(getg().rr)
	rrShow()
}

// rrMutexTime is the clock by which a mutex decides that a waiter starves. It must not be 0.
func rrMutexTime() int64 {
	if rrabi.Shared.Rules < rrabi.Rules2 {
		return 1
	}
	return 1 + rrabi.Shared.Now
}

func rrNow() (sec int64, nsec int32, mono int64) {
	wall := rrabi.Shared.Epoch + rrabi.Shared.Now
	if life := getg().rr.Life; life != nil {
		wall += life.Skew
	}
	return wall / 1e9, int32(wall % 1e9), rrMono()
}

func rrMono() int64 { return rrMonoBase + rrabi.Shared.Now }

// rrSawFileTime keeps the wall clock from lagging behind a file that was just written. Where files have
// virtual times, that can only be another process's doing.
//
//go:linkname rrSawFileTime
func rrSawFileTime(unixNano int64) {
	s := &rrabi.Shared
	virtual := GOOS == "linux" && s.Rules >= rrabi.Rules2 && s.Outside == ""
	if rrTimed() == nil || virtual || unixNano <= s.Epoch+s.Now {
		return
	}
	if sec, nsec, _ := time_now(); unixNano <= sec*1e9+int64(nsec) {
		s.Epoch = unixNano - s.Now
	}
}

func rrSleep(ns int64) bool {
	rg := rrTimed()
	if rg == nil {
		return false
	}
	if ns <= 0 {
		rrPoint(rg, rrabi.OpYield, 0)
	} else {
		rg.Amount = ns
		rrPoint(rg, rrabi.OpSleep, 0)
	}
	return true
}

func rrNewTimer(t *timeTimer, when, period int64, f func(any, uintptr, int64), arg any) bool {
	rg := rrTimed()
	if rg == nil {
		return false
	}
	t.f, t.arg, t.init = f, arg, true
	rrArm(rg, &t.timer, when, period)
	return true
}

func rrArm(rg *rrabi.G, t *timer, when, period int64) {
	rrUnwind(getg(), getfp(), rrabi.FullDepth)
	rrHide()
	t.rr = rrabi.Engine.ArmTimer(rg, unsafe.Pointer(t), t.rr, when-rrMonoBase, period)
	rrShow()
}

// rrDisarm is the point before Stop or Reset, and stops t. If virtual is false, t is left to the
// runtime: it belongs to a bubble, or an uncontrolled goroutine has taken it over.
func rrDisarm(t *timer) (pending, virtual bool) {
	object := unsafe.Pointer(t)
	if t.isChan {
		object = unsafe.Pointer(t.hchan())
	}
	rrPlainPoint(rrabi.OpTimer, uintptr(object))
	if t.isFake || !rrControlled() {
		t.rr = nil
		return false, false
	}
	if t.rr == nil {
		return t.stop(), true
	}
	rrHide()
	pending = rrabi.Engine.StopTimer(t.rr)
	rrShow()
	// A value that nobody has received counts as not yet sent.
	if t.isChan && timerchandrain(t.hchan()) {
		pending = true
	}
	return pending, true
}

func rrResetTimer(t *timer, when, period int64) (pending, virtual bool) {
	if pending, virtual = rrDisarm(t); virtual {
		if raceenabled {
			racerelease(unsafe.Pointer(t))
		}
		rrArm(getg().rr, t, when, period)
	}
	return pending, virtual
}

// rrFireTimer runs on the driver, which the race detector takes for a goroutine that follows only
// the one that set the timer.
func rrFireTimer(p, record unsafe.Pointer, delay int64) bool {
	t, gp := (*timer)(p), getg()
	if t.rr != record {
		return false
	}
	rrShow()
	gp.rr.Quiet++
	own := gp.racectx
	if raceenabled {
		gp.racectx = racegostart(abi.FuncPCABIInternal((*timers).run) + sys.PCQuantum)
		raceacquire(p)
		racemalloc(unsafe.Pointer(gp.stack.lo), gp.stack.hi-gp.stack.lo) // earlier timers used this stack
	}
	t.f(t.arg, t.seq, delay)
	if raceenabled {
		racegoend()
		gp.racectx = own
	}
	gp.rr.Quiet--
	rrHide()
	return true
}

func rrTimerChannel(p unsafe.Pointer) (uintptr, *rrabi.G) {
	t := (*timer)(p)
	if !t.isChan {
		return 0, nil
	}
	return uintptr(unsafe.Pointer(t.hchan())), rrTimerWaiter(t)
}

//go:linkname rrOnRunClock
func rrOnRunClock() bool { return rrTimed() != nil }
