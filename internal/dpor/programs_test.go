package dpor_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"pgregory.net/rapid"

	"github.com/racerepro/racerepro/sched"
)

// A program lists each goroutine's operations. None can wait for ever, and none races.
type program [][]string

// world is what a program's goroutines share.
type world struct {
	x, y     atomic.Int32
	mu       sync.Mutex
	rw       sync.RWMutex
	once     sync.Once
	table    sync.Map
	buffered chan int32
	direct   chan int32
	closing  chan struct{}
	// These are guarded by mu, rw and once.
	guarded, shared, first int32
}

// operations return what the goroutine numbered id has seen.
var operations = map[string]func(w *world, id int32) int32{
	"load x":  func(w *world, _ int32) int32 { return w.x.Load() },
	"load y":  func(w *world, _ int32) int32 { return w.y.Load() },
	"swap x":  func(w *world, id int32) int32 { return w.x.Swap(id) },
	"add y":   func(w *world, id int32) int32 { return w.y.Add(id) },
	"claim x": func(w *world, id int32) int32 { return number(w.x.CompareAndSwap(0, id)) },
	"lock": func(w *world, id int32) int32 {
		w.mu.Lock()
		defer w.mu.Unlock()
		return exchange(&w.guarded, id)
	},
	"try lock": func(w *world, id int32) int32 {
		if !w.mu.TryLock() {
			return -1
		}
		defer w.mu.Unlock()
		return exchange(&w.guarded, id)
	},
	"write": func(w *world, id int32) int32 {
		w.rw.Lock()
		defer w.rw.Unlock()
		return exchange(&w.shared, id)
	},
	"read": func(w *world, _ int32) int32 {
		w.rw.RLock()
		defer w.rw.RUnlock()
		return w.shared
	},
	"try read": func(w *world, _ int32) int32 {
		if !w.rw.TryRLock() {
			return -1
		}
		defer w.rw.RUnlock()
		return w.shared
	},
	"once": func(w *world, id int32) int32 {
		w.once.Do(func() { w.first = id })
		return w.first
	},
	"map": func(w *world, id int32) int32 {
		actual, _ := w.table.LoadOrStore("key", id)
		return actual.(int32)
	},
	"length": func(w *world, _ int32) int32 { return int32(len(w.buffered)) },
	"offer": func(w *world, id int32) int32 {
		select {
		case w.buffered <- id:
			return 1
		case w.direct <- id:
			return 2
		default:
			return 0
		}
	},
	"poll": func(w *world, _ int32) int32 {
		select {
		case v := <-w.buffered:
			return v
		case <-w.closing:
			return -1
		default:
			return 0
		}
	},
	"await": func(w *world, _ int32) int32 {
		select {
		case v := <-w.direct:
			return v
		case v := <-w.buffered:
			return -v
		case <-time.After(time.Minute):
			return 0
		}
	},
	"close": func(w *world, _ int32) int32 {
		w.once.Do(func() { close(w.closing) })
		return 0
	},
	"nap": func(*world, int32) int32 {
		time.Sleep(time.Millisecond)
		return 0
	},
	"choose": func(w *world, _ int32) int32 {
		if sched.Choose(2) == 1 {
			return w.x.Swap(-1)
		}
		return -2
	},
}

func number(b bool) int32 {
	if b {
		return 1
	}
	return 0
}

func exchange(variable *int32, value int32) (old int32) {
	old, *variable = *variable, value
	return old
}

// families keeps a program's operations on few objects, so that they meet.
var families = [][]string{
	{"load x", "load y", "swap x", "add y", "claim x", "choose"},
	{"lock", "try lock", "load x", "swap x"},
	{"write", "read", "try read"},
	{"once", "map", "close", "poll"},
	{"offer", "poll", "await", "length"},
	{"nap", "swap x", "offer", "await"},
}

var programs = rapid.Custom(func(t *rapid.T) program {
	operation := rapid.SampledFrom(rapid.SampledFrom(families).Draw(t, "family"))
	goroutines := rapid.IntRange(2, 3).Draw(t, "goroutines")
	return rapid.SliceOfN(rapid.SliceOfN(operation, 1, 5-goroutines), goroutines, goroutines).Draw(t, "operations")
})

// run returns all that each goroutine saw. The first is the caller, which leaves fewer orders to list.
func (p program) run() string {
	w := &world{buffered: make(chan int32, 1), direct: make(chan int32), closing: make(chan struct{})}
	seen := make([][]int32, len(p))
	perform := func(i int) {
		for _, name := range p[i] {
			seen[i] = append(seen[i], operations[name](w, int32(i+1)))
		}
	}
	for i := 1; i < len(p); i++ {
		go perform(i)
	}
	perform(0)
	time.Sleep(time.Hour) // it passes once the others have ended
	return fmt.Sprint(seen)
}
