package maps

// Map order is a choice of the engine. A small map starts at a chosen slot, as it does in Go. A
// larger one is walked from a list of its keys, since its layout depends on seeds and addresses.

import (
	"internal/abi"
	rrabi "internal/racerepro/abi"
	"unsafe"
)

//go:linkname rrControlled runtime.rrControlled
func rrControlled() bool

//go:linkname rrChoose runtime.rrChoose
func rrChoose(kind rrabi.Choice, n int) int

//go:linkname rrNoteKey runtime.rrNoteKey
func rrNoteKey(hash uintptr)

//go:linkname rrOrder runtime.rrOrder
func rrOrder(hashes []uintptr, byAge bool) []int

//go:linkname rrHashKey runtime.rrHashKey
func rrHashKey() uint64

// rrListed, as Iter.dirIdx, says that Iter.group points to an rrKeyList. The compiler knows Iter's
// layout, so it can have no new field.
const rrListed = -2

// rrMaxListed bounds the cost of starting a loop that may stop at the first key.
const rrMaxListed = 1 << 14

type rrKeyList struct {
	keys  unsafe.Pointer
	order []int
}

func rrMayHoldAddress(typ *abi.MapType) bool {
	return typ.Key.Pointers() && typ.Key.Kind() != abi.String
}

func rrStoring(typ *abi.MapType, key unsafe.Pointer) {
	if rrMayHoldAddress(typ) && rrControlled() {
		rrNoteKey(typ.Hasher(abi.NoEscape(key), 0))
	}
}

func (it *Iter) rrChooseOrder() {
	if it.m.used < 2 || !rrControlled() {
		return
	}
	if it.dirIdx < 0 {
		it.rrChooseSlot()
	} else if it.m.used <= rrMaxListed {
		it.rrListKeys()
	} else {
		it.entryOffset, it.dirOffset = uint64(rrChoose(rrabi.ChooseMapSample, rrMaxListed)), 0
	}
}

func (it *Iter) rrChooseSlot() {
	skip := rrChoose(rrabi.ChooseMapOrder, int(it.m.used))
	full := it.group.ctrls().matchFull()
	for ; skip > 0; skip-- {
		full = full.removeFirst()
	}
	it.entryOffset = uint64(full.first())
}

func (it *Iter) rrListKeys() {
	keyType := it.typ.Key
	keys := newarray(keyType, int(it.m.used))
	hashes := make([]uintptr, it.m.used)
	walk := *it
	for i := range hashes {
		walk.Next()
		if !keyType.Equal(walk.key, walk.key) {
			return // a NaN cannot be looked up again
		}
		typedmemmove(keyType, unsafe.Add(keys, uintptr(i)*keyType.Size_), walk.key)
		hashes[i] = it.typ.Hasher(walk.key, 0)
	}
	it.dirIdx = rrListed
	it.group.data = unsafe.Pointer(&rrKeyList{keys, rrOrder(hashes, rrMayHoldAddress(it.typ))})
}

func (it *Iter) rrNextListed() {
	list := (*rrKeyList)(it.group.data)
	for it.entryIdx < uint64(len(list.order)) {
		key := unsafe.Add(list.keys, uintptr(list.order[it.entryIdx])*it.typ.Key.Size_)
		it.entryIdx++
		var present bool
		if it.key, it.elem, present = it.m.getWithKey(it.typ, key); present {
			return
		}
	}
	it.key, it.elem = nil, nil
}
