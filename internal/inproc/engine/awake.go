package engine

import "math/bits"

// awake spares a look at each of a server's hundreds of blocked goroutines. It has a bit for the slot of
// every goroutine that is ready or queued, and for some that have been since the last look.
type awake struct {
	slots []uint64
	found goroutines
}

func (a *awake) makeRoom(slot int) {
	if slot/64 == len(a.slots) {
		a.slots = append(a.slots, 0)
	}
}

func (a *awake) add(slot int) { a.slots[slot>>6] |= 1 << (slot & 63) }

func (a *awake) reset() { a.slots = a.slots[:0] }

// among returns the goroutines that are ready or queued, in order of slot. The list is valid until the next call.
func (a *awake) among(all goroutines) goroutines {
	a.found = a.found[:0]
	for word, set := range a.slots {
		for ; set != 0; set &= set - 1 {
			bit := bits.TrailingZeros64(set)
			if g := all[64*word+bit]; g.status == ready || g.status == queued {
				a.found = append(a.found, g)
			} else {
				a.slots[word] &^= 1 << bit
			}
		}
	}
	return a.found
}
