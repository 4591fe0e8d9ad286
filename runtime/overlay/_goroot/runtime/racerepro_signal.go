//go:build unix

package runtime

// What the runtime knows about signals, for the engine to deliver those that the process sends to itself.

import (
	rrabi "internal/racerepro/abi"
	"internal/runtime/atomic"
	_ "unsafe" // for go:linkname
)

// rrRaise reports whether the engine has taken a signal. If not, the kernel gets it.
//
//go:linkname rrRaise
//go:noinline
func rrRaise(toSelf bool, signal int) bool {
	if rrNewer() == nil {
		return false
	}
	if toSelf && signal == 0 {
		return true
	}
	if toSelf && 0 < signal && signal < len(sigtable) && rrRevised() != nil {
		rrTouch(rrabi.OpSignal, 0)
		rrabi.Signals.Fate = rrFate
		if rrabi.Signals.Raise(signal) {
			return true
		}
	}
	rrOutside("a signal")
	return false
}

func rrFate(signal int) rrabi.Fate {
	const kill = 9
	flags := sigtable[signal].flags
	switch {
	case signal == kill:
		return rrabi.Kills
	case flags&(_SigNotify|_SigThrow|_SigPanic) == 0 || signal == _SIGPROF:
		return rrabi.Unmodelled
	case getsig(uint32(signal)) == _SIG_IGN:
		return rrabi.Ignored
	case atomic.Load(&handlingSig[signal]) == 0:
		return rrabi.Unmodelled
	case sig.wanted[signal/32]&(1<<(signal%32)) != 0:
		return rrabi.Notifies
	case flags&(_SigKill|_SigThrow|_SigPanic) != 0:
		return rrabi.Kills
	}
	return rrabi.Discarded
}

// rrDrainSignals reports whether no signal can be on its way through the runtime's own queue either.
func rrDrainSignals() bool {
	if rrRevised() == nil {
		return false
	}
	rrabi.Signals.Drain()
	return rrabi.Shared.Outside == ""
}

var rrEverEnabled [_NSIG]bool

// rrStillEnabled spares all but the first Notify a round trip to the thread that unblocks signals, which
// costs more than a whole run. Stop leaves them unblocked there.
func rrStillEnabled(signal uint32) bool {
	before := rrEverEnabled[signal]
	rrEverEnabled[signal] = true
	return before && rrabi.Shared.Rules >= rrabi.Rules2 && handlingSig[signal] != 0
}

// rrHandling is how the process handled signals before the run changed that.
var rrHandling struct {
	wanted, ignored    [len(sig.wanted)]uint32
	handling           [_NSIG]uint32
	handler, forwarded [_NSIG]uintptr
}

//go:linkname rrSaveHandling
func rrSaveHandling() {
	h := &rrHandling
	h.wanted, h.ignored, h.handling, h.forwarded = sig.wanted, sig.ignored, handlingSig, fwdSig
	for i := range sigtable {
		if sigtable[i].flags&_SigNotify != 0 && h.handling[i] == 0 {
			h.handler[i] = getsig(uint32(i))
		}
	}
}

//go:linkname rrRestoreHandling
func rrRestoreHandling() {
	h := &rrHandling
	for i := range uint32(len(sigtable)) {
		switch {
		case sigtable[i].flags&_SigNotify == 0:
		case h.handling[i] == 0:
			atomic.Store(&handlingSig[i], 0)
			setsig(i, h.handler[i])
		case handlingSig[i] == 0:
			sigenable(i)
		}
	}
	sig.wanted, sig.ignored, fwdSig = h.wanted, h.ignored, h.forwarded
}

// rrStartsChild is told of every new process, also of one that syscall.ForkExec starts.
//
//go:linkname rrStartsChild
func rrStartsChild() {
	if rrNewer() != nil {
		rrabi.Children++
		rrOutside("a child process")
	}
}
