package sync

// Walking a Map. Its real order follows from a random seed, so a key may lie anywhere: one that is added
// during a walk is visited at a place that the engine chooses, or not at all.

import (
	rrabi "internal/racerepro/abi"
	"unsafe"
)

// rrWalk is a call of Range in progress.
type rrWalk struct {
	m   *Map
	run uint64
	// known holds the keys that have, or have had, their place in it, and added those that need one.
	known map[any]bool
	added []any
	// spare is how many more new keys it may visit. A real walk ends even if each visit adds some.
	spare int
}

// rrWalks holds those of all Maps. It is nearly always empty.
var rrWalks []*rrWalk

func (m *Map) rrStore(key any) bool {
	if !rrControlled() {
		return false
	}
	rrNoteKey(rrHashAny(key))
	if !rrEnter(rrabi.OpMapStore, unsafe.Pointer(m)) {
		return false
	}
	rrHide()
	for _, w := range rrWalks {
		if w.m == m && !w.known[key] {
			w.known[key] = true
			w.added = append(w.added, key)
		}
	}
	rrShow()
	return true
}

// rrRange visits the keys present at its start, in an order that the engine chooses.
func (m *Map) rrRange(f func(key, value any) bool) bool {
	if !rrEnter(rrabi.OpMapLoad, unsafe.Pointer(m)) {
		return false
	}
	var keys []any
	var hashes []uintptr
	for key := range m.m.All() {
		keys, hashes = append(keys, key), append(hashes, rrHashAny(key))
	}
	rrLeave()
	order := rrOrder(hashes, true)
	if rrabi.Shared.Rules >= rrabi.Rules2 {
		m.rrWalk(keys, order, f)
		return true
	}
	for _, i := range order {
		if value, ok := m.Load(keys[i]); ok && !f(keys[i], value) {
			break
		}
	}
	return true
}

func (m *Map) rrWalk(keys []any, order []int, f func(key, value any) bool) {
	const fewestNewKeys = 8
	w := &rrWalk{m: m, run: rrabi.Shared.Run, known: map[any]bool{}, spare: fewestNewKeys + len(keys)}
	left := make([]any, len(keys))
	rrHide()
	for at, i := range order {
		left[at] = keys[i]
		w.known[keys[i]] = true
	}
	rrShow()
	rrSetWalks(w, true)
	defer rrSetWalks(w, false)
	for len(left) > 0 {
		key := left[0]
		rrHush()
		value, present := m.Load(key)
		rrLeave()
		if present && !f(key, value) {
			return
		}
		rrTouch(rrabi.OpMapLoad, uintptr(unsafe.Pointer(m)))
		left = w.place(left[1:])
	}
}

// place gives each added key a place among those that are left, or none.
func (w *rrWalk) place(left []any) []any {
	rrHide()
	added := w.added
	w.added = nil
	rrShow()
	for i := range added {
		if w.spare == 0 {
			rrMeets(rrabi.ManyNewKeys)
			break
		}
		at := rrChoose(rrabi.ChooseNewKey, len(left)+2) - 1
		if at < 0 {
			continue
		}
		w.spare--
		rrHide()
		left = append(left, nil)
		copy(left[at+1:], left[at:])
		left[at] = added[i]
		rrShow()
	}
	return left
}

// rrSetWalks adds w or takes it away. It also drops the walks that earlier runs left unfinished.
func rrSetWalks(w *rrWalk, active bool) {
	rrHide()
	var kept []*rrWalk
	for _, other := range rrWalks {
		if other != w && other.run == rrabi.Shared.Run {
			kept = append(kept, other)
		}
	}
	if active {
		kept = append(kept, w)
	}
	rrWalks = kept
	rrShow()
}
