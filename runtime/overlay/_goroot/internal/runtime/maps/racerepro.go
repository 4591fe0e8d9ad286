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

//go:linkname rrMeets runtime.rrMeets
func rrMeets(kind rrabi.Unknown)

//go:linkname rrNoteKey runtime.rrNoteKey
func rrNoteKey(hash uintptr)

//go:linkname rrOrder runtime.rrOrder
func rrOrder(hashes []uintptr, byAge bool) []int

//go:linkname rrHide runtime.rrHide
func rrHide()

//go:linkname rrShow runtime.rrShow
func rrShow()

//go:linkname rrHashKey runtime.rrHashKey
func rrHashKey() uint64

// The compiler knows Iter's layout, so it can have no new field. These values of Iter.dirIdx stand in.
const (
	// rrListed says that Iter.group points to an rrKeyList.
	rrListed = -2
	// rrSmall says that Iter.dirOffset counts the steps from the first full slot to the last.
	rrSmall = -3
)

// Listing bounds the cost of starting a loop that may stop at the first key. A huge map is listed only
// while its run has listed few keys of such maps.
const rrHuge, rrMostHugeKeys = 1 << 14, 1 << 20

type rrKeyList struct {
	keys  unsafe.Pointer
	order []int
	// final says that no key which is added will be visited.
	final bool
}

func rrRevised() bool { return rrabi.Shared.Rules >= rrabi.Rules2 }

func rrMayHoldAddress(typ *abi.MapType) bool {
	return typ.Key.Pointers() && typ.Key.Kind() != abi.String
}

func rrStoring(typ *abi.MapType, key unsafe.Pointer) {
	if rrMayHoldAddress(typ) && rrControlled() {
		rrNoteKey(typ.Hasher(abi.NoEscape(key), 0))
	}
}

func (it *Iter) rrChooseOrder() {
	if it.m.used < 2 && !rrRevised() || !rrControlled() {
		return
	}
	if it.dirIdx < 0 {
		it.rrChooseSlot()
	} else if it.m.used <= rrHuge || rrAffordsHuge(it.m.used) {
		it.rrListKeys()
	} else {
		rrMeets(rrabi.WalksRawMap)
		it.entryOffset, it.dirOffset = uint64(rrChoose(rrabi.ChooseMapSample, rrHuge)), 0
	}
}

func rrAffordsHuge(keys uint64) bool {
	rrabi.Shared.ListedKeys += int(keys)
	return rrRevised() && rrabi.Shared.ListedKeys <= rrMostHugeKeys
}

func (it *Iter) rrChooseSlot() {
	skip := 0
	if it.m.used > 1 {
		skip = rrChoose(rrabi.ChooseMapOrder, int(it.m.used))
	}
	full := it.group.ctrls().matchFull()
	for ; skip > 0; skip-- {
		full = full.removeFirst()
	}
	it.entryOffset = uint64(full.first())
	if rrRevised() {
		it.dirIdx, it.dirOffset = rrSmall, abi.MapGroupSlots-1
		for !it.rrSlotIsFull(it.dirOffset) {
			it.dirOffset--
		}
	}
}

func (it *Iter) rrSlotIsFull(step uint64) bool {
	return it.group.ctrls().get(uintptr(step+it.entryOffset)%abi.MapGroupSlots)&ctrlEmpty != ctrlEmpty
}

// rrEndsHere decides about a new key in the slots that were empty just before the first. Go may have
// started at any of those, and then does not come to the rest again.
func (it *Iter) rrEndsHere() bool {
	step := it.entryIdx
	for step < abi.MapGroupSlots && !it.rrSlotIsFull(step) {
		step++
	}
	if step <= it.dirOffset || step == abi.MapGroupSlots || !rrControlled() || rrChoose(rrabi.ChooseNewKey, 2) == 0 {
		return false
	}
	it.entryIdx, it.key, it.elem = abi.MapGroupSlots, nil, nil
	return true
}

func (it *Iter) rrListKeys() {
	keyType := it.typ.Key
	list, hashes := rrNewKeyList(keyType, int(it.m.used))
	walk := *it
	for i := range hashes {
		walk.Next()
		if !keyType.Equal(walk.key, walk.key) { // a NaN cannot be looked up again
			rrMeets(rrabi.WalksRawMap)
			return
		}
		typedmemmove(keyType, unsafe.Add(list.keys, uintptr(i)*keyType.Size_), walk.key)
		hashes[i] = rrRankKey(it.typ, walk.key)
	}
	list.order = rrOrder(hashes, rrMayHoldAddress(it.typ))
	it.dirIdx, it.group.data = rrListed, unsafe.Pointer(list)
}

// rrNewKeyList keeps its allocations out of the count of testing.AllocsPerRun.
func rrNewKeyList(keyType *abi.Type, n int) (list *rrKeyList, hashes []uintptr) {
	rrHide()
	list, hashes = &rrKeyList{keys: newarray(keyType, n), final: !rrRevised()}, make([]uintptr, n)
	rrShow()
	return list, hashes
}

func (it *Iter) rrNextListed() {
	list := (*rrKeyList)(it.group.data)
	for it.entryIdx < uint64(len(list.order)) || !list.final && it.rrListNewKeys(list) {
		key := unsafe.Add(list.keys, uintptr(list.order[it.entryIdx])*it.typ.Key.Size_)
		it.entryIdx++
		var present bool
		if it.key, it.elem, present = it.m.getWithKey(it.typ, key); present {
			return
		}
	}
	it.key, it.elem = nil, nil
}

// rrListNewKeys replaces a list that has been walked by some of the keys that were added meanwhile, and
// reports whether there are any.
func (it *Iter) rrListNewKeys(list *rrKeyList) bool {
	list.final = true
	keyType := it.typ.Key
	listed := func(i int) unsafe.Pointer { return unsafe.Add(list.keys, uintptr(i)*keyType.Size_) }
	added := int(it.m.used)
	for _, i := range list.order {
		if _, present := it.m.Get(it.typ, listed(i)); present {
			added--
		}
	}
	if added == 0 || !rrControlled() {
		return false
	}
	rrMeets(rrabi.ManyNewKeys)
	visits := rrChoose(rrabi.ChooseNewKey, added+1)
	if visits == 0 {
		return false
	}
	fresh := it.m.Clone(it.typ)
	for _, i := range list.order {
		fresh.Delete(it.typ, listed(i))
	}
	var walk Iter
	walk.Init(it.typ, fresh)
	if walk.dirIdx != rrListed {
		return false
	}
	*list = *(*rrKeyList)(walk.group.data)
	list.order, list.final = list.order[:visits], true
	it.entryIdx = 0
	return true
}

// rrRankKey returns the number by which the engine sorts a key. Go's own hash differs between releases
// and processors. It will do for keys that may hold addresses, which the engine sorts by age.
func rrRankKey(typ *abi.MapType, key unsafe.Pointer) uintptr {
	if !rrRevised() || rrMayHoldAddress(typ) {
		return typ.Hasher(key, 0)
	}
	return rrSumValue(0, typ.Key, key)
}

// rrSumValue hashes a string, or a value with no pointers. It leaves out padding.
func rrSumValue(sum uintptr, typ *abi.Type, value unsafe.Pointer) uintptr {
	bytes := unsafe.String((*byte)(value), typ.Size_)
	switch typ.Kind() {
	case abi.Struct:
		for _, field := range typ.StructType().Fields {
			sum = rrSumValue(sum, field.Typ, unsafe.Add(value, field.Offset))
		}
		return sum
	case abi.Array:
		array := typ.ArrayType()
		for i := range array.Len {
			sum = rrSumValue(sum, array.Elem, unsafe.Add(value, i*array.Elem.Size_))
		}
		return sum
	case abi.String:
		bytes = *(*string)(value)
		if dir := rrabi.Shared.TempDir; len(bytes) >= len(dir) && bytes[:len(dir)] == dir { // it differs between processes
			bytes = bytes[len(dir):]
		}
	}
	for i := range len(bytes) {
		sum = (sum + uintptr(bytes[i]) + 1) * 0x9e3779b97f4a7c15
		sum ^= sum >> 32
	}
	return sum
}
