package runtime

// What in-memory sockets need in order to be as unseen as the kernel.

import "unsafe"

func rrBlind() {
	if raceenabled {
		gp := getg()
		gp.rrBlind++
		gp.raceignore++
	}
}

func rrUnblind() {
	if raceenabled {
		gp := getg()
		gp.rrBlind--
		gp.raceignore--
	}
}

func rrSwapBubble(bubble unsafe.Pointer) unsafe.Pointer {
	gp := getg()
	old := gp.bubble
	gp.bubble = (*synctestBubble)(bubble)
	return unsafe.Pointer(old)
}
