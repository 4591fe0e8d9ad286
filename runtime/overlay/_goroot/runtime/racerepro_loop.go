package runtime

// A goroutine that runs on and on without a scheduling point.
//
// It may only be computing, so time alone proves little. But each preemption leaves its registers on
// its stack, and a computation that gets anywhere never shows the same stack twice. One that keeps
// showing old ones loses its turn. It goes on running, Away, since another goroutine may yet end its loop.
//
// `for bad {}` has one state, and is set aside after a dozen looks. `for i := 0; bad; i++ {}` has a
// new one each time, and is set aside only after Shared.LongestStep, if the search has set that.

import (
	rrabi "internal/racerepro/abi"
	"internal/stringslite"
	"unsafe"
)

// rrRepeatsInLoop is how many looks in a row must find a state that was seen before.
const rrRepeatsInLoop = 12

type rrLoopWatch struct {
	// run and step identify the step that was first seen at the real time since.
	run   uint64
	step  int
	since int64
	// states holds the latest of the count that it has shown.
	states         [64]uint64
	count, repeats int
}

// look is called now and then while gp has the turn. The caller has the only P, so gp stands still.
func (w *rrLoopWatch) look(gp *g, now int64) {
	s := &rrabi.Shared
	if s.Rules < rrabi.Rules2 || s.Run == 0 {
		return
	}
	if w.run != s.Run || w.step != *s.Steps {
		*w = rrLoopWatch{run: s.Run, step: *s.Steps, since: now}
		return
	}
	mp := acquirem()
	rg := gp.rr
	endless := rg != nil && rrInOwnCode(gp) && (w.repeatsItself(gp) || s.LongestStep > 0 && now-w.since >= s.LongestStep)
	if endless {
		rg.State, rg.Loops, rr.holder = rrabi.Away, true, 0
		systemstack(func() { rrReadyDriver(rg) })
	}
	releasem(mp)
}

// rrInOwnCode reports whether gp was preempted where no hook relies on its having the turn.
func rrInOwnCode(gp *g) bool {
	if readgstatus(gp) != _Grunnable || gp.rr == rr.driver || gp.rr.Off > 0 || gp.rr.Quiet > 0 {
		return false
	}
	name := funcname(findfunc(gp.sched.pc))
	return gp.asyncSafePoint || !rrInRuntime(name) && !stringslite.HasPrefix(name, "internal/")
}

func (w *rrLoopWatch) repeatsItself(gp *g) bool {
	if !gp.asyncSafePoint { // its registers are not all on its stack
		return false
	}
	state := rrSumWords(0, gp.sched.sp, gp.stack.hi)
	if vectors := gp.xRegs.state; vectors != nil {
		start := uintptr(unsafe.Pointer(vectors))
		state = rrSumWords(state, start, start+unsafe.Sizeof(*vectors))
	}
	for _, seen := range w.states[:min(w.count, len(w.states))] {
		if seen == state {
			w.repeats++
			return w.repeats >= rrRepeatsInLoop
		}
	}
	w.states[w.count%len(w.states)] = state
	w.count++
	w.repeats = 0
	return false
}

func rrSumWords(sum uint64, from, to uintptr) uint64 {
	for ; from < to; from += 8 {
		sum = sum*0x100000001b3 + *(*uint64)(unsafe.Pointer(from))
	}
	return sum
}
