package differential

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// A program lists each goroutine's operations. None can wait for ever, and none races.
type program [][]string

// families keeps a program's operations on few objects, so that they meet.
var families = [][]string{
	{"load x", "load y", "swap x", "add y", "claim x"},
	{"lock", "try lock", "load x", "swap x"},
	{"write", "read", "try read"},
	{"once", "map", "close", "poll", "cancel", "is cancelled"},
	{"offer", "poll", "await", "length"},
	{"nap", "swap x", "offer", "await"},
	{"put", "get"},
	{"set variable", "get variable", "swap x"},
	{"clock", "swap x", "nap"},
	{"stop at once", "stop after a nap", "load x", "tied timers", "poll timer"},
	{"store key", "delete key", "range", "range and store"},
	{"walk and insert", "walk and replace", "lock"},
	{"signal", "wait for a signal"},
	{"create file", "stat file", "remove file", "append to file", "read file"},
}

func programs(families [][]string) *rapid.Generator[program] {
	return rapid.Custom(func(t *rapid.T) program {
		operation := rapid.SampledFrom(rapid.SampledFrom(families).Draw(t, "family"))
		goroutines := rapid.IntRange(2, 3).Draw(t, "goroutines")
		return rapid.SliceOfN(rapid.SliceOfN(operation, 1, 5-goroutines), goroutines, goroutines).Draw(t, "operations")
	})
}

func runControlled(t *testing.T, p program) string { return p.run(t, nil) }

// run returns all that each goroutine saw. With no pause it is under control, where an hour's sleep is a
// way to wait for the others that leaves fewer orders to list. So does making the caller the first of them.
func (p program) run(t *testing.T, pause func()) string {
	w := newWorld(t, p)
	defer w.close()
	seen := make([][]int32, len(p))
	perform := func(i int) {
		for _, name := range p[i] {
			if pause != nil {
				pause()
			}
			seen[i] = append(seen[i], operations[name](w, int32(i+1)))
		}
	}
	var others sync.WaitGroup
	for i := 1; i < len(p); i++ {
		if pause == nil {
			go perform(i)
		} else {
			others.Go(func() { perform(i) })
		}
	}
	perform(0)
	if pause == nil {
		time.Sleep(time.Hour)
	}
	others.Wait()
	return fmt.Sprint(seen, w.orderOfReadings())
}
