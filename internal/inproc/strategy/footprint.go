package strategy

// What a step does to objects that other goroutines can reach. It is an allow-list: an operation that
// is not named here conflicts with every step, which costs runs and loses no schedule.

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// Objects that have no address.
const (
	theClock = model.Everything + 1 + iota
	theEnvironment
)

func everything() []model.Access { return []model.Access{{Object: model.Everything}} }

// footprint lists the accesses of t's next step.
func (g *Guide) footprint(t *Task) []model.Access {
	if g.Unreduced {
		return everything()
	}
	switch t.Op {
	case abi.OpStart, abi.OpSpawned, abi.OpYield, abi.OpSleep, abi.OpSetTimer:
		return nil
	case abi.OpResume:
		return resumeFootprint(t)
	case abi.OpSelect:
		return appendChannels(nil, t)
	case abi.OpRead, abi.OpLoad:
		return memoryFootprint(t, model.Read)
	case abi.OpWrite, abi.OpStore, abi.OpAdd, abi.OpCompareAndSwap:
		return memoryFootprint(t, model.Write)
	case abi.OpLen, abi.OpMapLoad, abi.OpGroupWait:
		return onObject(t, model.Read)
	case abi.OpLock, abi.OpOnce:
		return onObject(t, model.Acquire)
	case abi.OpTryLock:
		if (*abi.Mutex)(t.Sync).State&1 != 0 {
			return onObject(t, model.Read)
		}
		return onObject(t, model.TryAcquire)
	case abi.OpGroupAdd, abi.OpLog: // no test can see the order of its log, only that it has ended
		return onObject(t, model.Increment)
	case abi.OpGroupDone:
		return onObject(t, model.Decrement)
	case abi.OpSend, abi.OpRecv, abi.OpClose, abi.OpUnlock, abi.OpOnceDone, abi.OpCondWait, abi.OpCondSignal,
		abi.OpWriteLock, abi.OpTryWriteLock, abi.OpWriteUnlock, abi.OpReadLock, abi.OpTryReadLock, abi.OpReadUnlock,
		abi.OpMapStore, abi.OpTimer, abi.OpCheck, abi.OpPool, abi.OpCleanup:
		return onObject(t, model.Write)
	case abi.OpClock: // each reading moves it
		return []model.Access{{Object: theClock}}
	case abi.OpGetenv:
		return []model.Access{{Object: theEnvironment, Mode: model.Read}}
	case abi.OpSetenv:
		return []model.Access{{Object: theEnvironment}}
	}
	return everything()
}

func resumeFootprint(t *Task) []model.Access {
	switch t.Waited {
	case abi.OpSend, abi.OpRecv, abi.OpSelect, abi.OpCondWait: // whoever woke it finished the operation
		return nil
	case abi.OpGroupWait:
		return onObject(t, model.Read)
	case abi.OpWriteLock, abi.OpReadLock:
		return onObject(t, model.Write)
	}
	return everything()
}

func onObject(t *Task, mode model.Mode) []model.Access {
	if t.Object == 0 { // a nil channel
		return nil
	}
	return []model.Access{{Object: uint64(t.Object), Mode: mode}}
}

func appendChannels(accesses []model.Access, t *Task) []model.Access {
	for _, c := range t.Channels {
		accesses = append(accesses, model.Access{Object: uint64(c)})
	}
	return accesses
}

// memoryFootprint divides memory into words, so that a struct overlaps with its fields.
func memoryFootprint(t *Task, mode model.Mode) []model.Access {
	const word, largest, tag = 8, 512, 1 << 63
	size := uintptr(1)
	if t.Op == abi.OpRead || t.Op == abi.OpWrite {
		size = max(uintptr(t.Amount), 1)
	}
	if size > largest {
		return everything()
	}
	var accesses []model.Access
	for w := t.Object / word; w <= (t.Object+size-1)/word; w++ {
		accesses = append(accesses, model.Access{Object: uint64(w) | tag, Mode: mode})
	}
	return accesses
}
