package runtime

import (
	"internal/runtime/sys"
	"unsafe"
)

// rrExpectCrowd spends less memory on each goroutine, and fetches the next one's ahead of time:
// with thousands alive, waiting for memory costs more than their steps.
func rrExpectCrowd() {
	startingStackSize = 4 << 10
	mp := acquirem()
	if next := mp.p.ptr().gFree.head.ptr(); next != nil {
		for offset := uintptr(64); offset < unsafe.Sizeof(*next); offset += 64 {
			sys.Prefetch(uintptr(unsafe.Pointer(next)) + offset)
		}
		sys.Prefetch(next.stack.hi - 64)
	}
	releasem(mp)
}
