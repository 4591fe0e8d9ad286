package runtime

import (
	"internal/runtime/sys"
	"unsafe"
)

// rrCrowd is about as many goroutines as fit in a processor's nearer caches.
const rrCrowd = 1000

// rrFetch asks at once for the memory that gp is about to use, which would otherwise come line by line.
func rrFetch(gp *g) {
	const line, frames = 64, 8 * 64
	for offset := uintptr(0); offset < unsafe.Sizeof(*gp); offset += line {
		sys.Prefetch(uintptr(unsafe.Pointer(gp)) + offset)
	}
	for at := gp.sched.sp - frames; at < gp.sched.sp+frames; at += line {
		sys.Prefetch(at)
	}
}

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
