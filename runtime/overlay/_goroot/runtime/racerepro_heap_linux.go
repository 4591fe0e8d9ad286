package runtime

import (
	rrabi "internal/racerepro/abi"
	"unsafe"
)

// rrPreferHugePages is told of memory that has just been mapped. A worker changes goroutines at nearly every
// step, so with a large heap it spends a tenth of its time on finding pages. A small heap stays as it is, and small.
func rrPreferHugePages(v unsafe.Pointer, n uintptr, purpose string) {
	const large = 16 << 20
	if rrabi.Shared.Rules != 0 && purpose == "heap" && gcController.heapInUse.load() >= large {
		sysHugePageOS(v, n)
	}
}
