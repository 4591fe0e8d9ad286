package runtime

// With thousands of goroutines alive, waiting for their memory costs more than their steps.

import (
	rrabi "internal/racerepro/abi"
	"internal/runtime/sys"
	"unsafe"
)

// rrExpected holds the last two goroutines whose memory was asked for: mostly the next to run, and the one after.
var rrExpected [2]uintptr

func rrFetch(start unsafe.Pointer, size uintptr) { rrFetchAt(uintptr(start), size) }

func rrFetchAt(start, size uintptr) {
	const line = 64
	for at := start &^ (line - 1); at < start+size; at += line {
		sys.Prefetch(at)
	}
}

func rrExpect(rg *rrabi.G) {
	// The engine's frames will lie below where it goes on, and its own lie above.
	const below, above = 192, 256
	handle := uintptr(rg.Handle)
	if handle == rrExpected[0] || handle == rrExpected[1] {
		return
	}
	rrExpected[0], rrExpected[1] = rrExpected[1], handle
	rrFetchAt(rg.Frame-below, below+above)
	rrFetchAt(handle, unsafe.Sizeof(g{}))
}

// rrExpectCrowd spends less memory on each goroutine, and fetches the next new one's ahead of time.
func rrExpectCrowd() {
	startingStackSize = 4 << 10
	mp := acquirem()
	if next := mp.p.ptr().gFree.head.ptr(); next != nil {
		rrFetch(unsafe.Pointer(next), unsafe.Sizeof(*next))
		sys.Prefetch(next.stack.hi - 64)
	}
	releasem(mp)
}
