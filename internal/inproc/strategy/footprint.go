package strategy

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// footprint lists what t's next step does to objects that other goroutines can reach.
func (g *Guide) footprint(t *Task) []model.Access {
	if g.Unreduced {
		return []model.Access{{Object: model.Everything}}
	}
	mode := model.Write
	switch t.Op {
	case abi.OpStart, abi.OpSpawned, abi.OpYield, abi.OpSleep:
		return nil
	case abi.OpSelect:
		return appendChannels(nil, t)
	case abi.OpRead, abi.OpLoad:
		return memoryFootprint(t, model.Read)
	case abi.OpWrite, abi.OpStore, abi.OpAdd, abi.OpCompareAndSwap:
		return memoryFootprint(t, model.Write)
	case abi.OpNet, abi.OpSemaphore: // these reach further than their object
		return []model.Access{{Object: model.Everything}}
	case abi.OpLen, abi.OpMapLoad, abi.OpGroupWait:
		mode = model.Read
	case abi.OpLock, abi.OpOnce:
		mode = model.Acquire
	case abi.OpTryLock:
		mode = model.TryAcquire
		if (*abi.Mutex)(t.Sync).State&1 != 0 {
			mode = model.Read
		}
	case abi.OpGroupAdd:
		mode = model.Increment
	case abi.OpGroupDone:
		mode = model.Decrement
	case abi.OpResume:
		switch t.Waited {
		case abi.OpSend, abi.OpRecv, abi.OpSelect, abi.OpCondWait: // whoever woke it finished the operation
			return nil
		case abi.OpGroupWait:
			mode = model.Read
		case abi.OpNet, abi.OpSemaphore:
			return []model.Access{{Object: model.Everything}}
		}
	}
	if t.Object == 0 {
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
		return []model.Access{{Object: model.Everything}}
	}
	var accesses []model.Access
	for w := t.Object / word; w <= (t.Object+size-1)/word; w++ {
		accesses = append(accesses, model.Access{Object: uint64(w) | tag, Mode: mode})
	}
	return accesses
}
