//go:build linux && (amd64 || arm64)

package sockets

// -split: a TCP read may return fewer bytes than have been written, as if the rest were still on their way.
//
// That is a choice at each read of two bytes or more. A short read may end after any byte. For a long one, a few
// places near both ends and in between stand for all, and the search then claims no coverage.

import (
	"syscall"

	"github.com/racerepro/racerepro/internal/inproc/abi"
)

// splits is read before the program runs, so it does not count as the program's use of its environment.
var splits = func() bool {
	value, _ := syscall.Getenv(abi.SplitVariable)
	return value == "1"
}()

const mostCuts = 8

// cut returns how many bytes a read with this much room is to ask for.
func (f *file) cut(room int) int {
	whole := min(room, f.Unread())
	if !splits || whole < 2 || whole <= f.shown {
		return room
	}
	g := rt.Current()
	if g == nil {
		return room
	}
	least := max(f.shown, 1) // what has been seen to arrive is there
	count := whole - least + 1
	if count > mostCuts {
		meets(abi.ManyCuts)
	}
	rt.Hide()
	pick := abi.Engine.Choose(g, abi.ChooseCut, min(count, mostCuts))
	rt.Show()
	return least + cutAt(pick, count)
}

// cutAt maps a pick to one of count places. A pick of 0 is the last, where nothing is cut off.
func cutAt(pick, count int) int {
	switch {
	case pick == 0:
		return count - 1
	case count <= mostCuts:
		return pick - 1
	}
	return [mostCuts - 1]int{0, 1, 2, count / 3, count / 2, count - 3, count - 2}[pick-1]
}
