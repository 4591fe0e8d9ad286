package differential

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/sched"
)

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
	// These three are guarded by mu, rw and once, and the next two by mu.
	guarded, shared, first int32
	entries                map[int32]bool
	signalled              bool
	cond                   sync.Cond

	pool   sync.Pool
	ctx    context.Context
	cancel context.CancelFunc
	// readings holds each goroutine's last of the clock.
	readings [4]time.Time
	dir      string
}

const (
	variable = "RACEREPRO_TEST_VARIABLE"
	// tick is short, since plain runs really wait for it.
	tick = 100 * time.Microsecond
)

func newWorld(t *testing.T, p program) *world {
	w := &world{buffered: make(chan int32, 1), direct: make(chan int32), closing: make(chan struct{}), entries: map[int32]bool{1: true, 2: true}}
	w.cond.L = &w.mu
	w.ctx, w.cancel = context.WithCancel(context.Background())
	if strings.HasSuffix(p[0][0], " file") {
		var err error
		w.dir, err = os.MkdirTemp("", "") //nolint:usetesting // plain runs would leave thousands until the test ends
		require.NoError(t, err)
	}
	return w
}

func (w *world) close() {
	_ = os.Unsetenv(variable) // its name is valid
	if w.dir != "" {
		_ = os.RemoveAll(w.dir) // a leftover harms nothing
	}
}

func (w *world) file() string { return filepath.Join(w.dir, "file") }

func (w *world) orderOfReadings() []bool {
	a, b := w.readings[1], w.readings[2]
	if a.IsZero() || b.IsZero() {
		return nil
	}
	return []bool{a.Before(b)}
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
		case <-time.After(tick):
			return 0
		}
	},
	"close": func(w *world, _ int32) int32 {
		w.once.Do(func() { close(w.closing) })
		return 0
	},
	"nap": func(*world, int32) int32 {
		time.Sleep(tick)
		return 0
	},
	"choose": func(w *world, _ int32) int32 {
		if sched.Choose(2) == 1 {
			return w.x.Swap(-1)
		}
		return -2
	},
	"cancel": func(w *world, _ int32) int32 {
		w.cancel()
		return 0
	},
	"is cancelled": func(w *world, _ int32) int32 { return number(w.ctx.Err() != nil) },
	"put": func(w *world, id int32) int32 {
		w.pool.Put(&id)
		return 0
	},
	"get": func(w *world, _ int32) int32 {
		if item, ok := w.pool.Get().(*int32); ok {
			return *item
		}
		return 0
	},
	"set variable": func(_ *world, id int32) int32 {
		return number(os.Setenv(variable, strings.Repeat("x", int(id))) == nil)
	},
	"get variable": func(*world, int32) int32 { return int32(len(os.Getenv(variable))) },
	"clock": func(w *world, id int32) int32 {
		w.readings[id] = time.Now()
		return 0
	},
	"stop at once": func(*world, int32) int32 { return number(time.AfterFunc(0, func() {}).Stop()) },
	"stop after a nap": func(*world, int32) int32 {
		timer := time.AfterFunc(tick, func() {})
		time.Sleep(tick)
		return number(timer.Stop())
	},
	"tied timers": func(*world, int32) int32 {
		a, b := time.After(tick), time.After(tick)
		select {
		case <-a:
			return 1
		case <-b:
			return 2
		}
	},
	"poll timer": func(*world, int32) int32 {
		select {
		case <-time.After(tick):
			return 1
		default:
			return 0
		}
	},
	"store key": func(w *world, id int32) int32 {
		w.table.Store(id, id)
		return 0
	},
	"delete key": func(w *world, id int32) int32 {
		_, found := w.table.LoadAndDelete(id%3 + 1)
		return number(found)
	},
	"range": func(w *world, _ int32) (order int32) {
		for key := range w.table.Range {
			order = digits(order, key.(int32))
		}
		return order
	},
	"range and store": func(w *world, id int32) (order int32) {
		w.table.Store(id, id)
		for key := range w.table.Range {
			order = digits(order, key.(int32))
			w.table.Store(int32(4), id)
		}
		return order
	},
	"walk and insert": func(w *world, id int32) (order int32) {
		w.mu.Lock()
		defer w.mu.Unlock()
		for key := range w.entries {
			order = digits(order, key)
			w.entries[2+id] = true
		}
		return order
	},
	"walk and replace": func(w *world, id int32) (order int32) {
		w.mu.Lock()
		defer w.mu.Unlock()
		for key := range w.entries {
			order = digits(order, key)
			delete(w.entries, id)
			w.entries[5+id] = true
		}
		return order
	},
	"signal": func(w *world, _ int32) int32 {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.signalled = true
		w.cond.Broadcast()
		return w.guarded
	},
	"wait for a signal": func(w *world, id int32) (waited int32) {
		w.mu.Lock()
		defer w.mu.Unlock()
		if id == 1 { // somebody must go on
			w.signalled = true
			w.cond.Broadcast()
		}
		for !w.signalled {
			waited = 1
			w.cond.Wait()
		}
		return digits(waited, exchange(&w.guarded, id))
	},
	"create file": func(w *world, _ int32) int32 {
		f, err := os.OpenFile(w.file(), os.O_CREATE|os.O_EXCL, 0o600)
		return number(err == nil && f.Close() == nil)
	},
	"stat file": func(w *world, _ int32) int32 {
		info, err := os.Stat(w.file())
		if err != nil {
			return -1
		}
		return int32(info.Size())
	},
	"remove file": func(w *world, _ int32) int32 { return number(os.Remove(w.file()) == nil) },
	"append to file": func(w *world, id int32) int32 {
		f, err := os.OpenFile(w.file(), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
		if err != nil {
			return -1
		}
		_, err = f.Write([]byte{byte(id)})
		return number(errors.Join(err, f.Close()) == nil)
	},
	"read file": func(w *world, _ int32) (order int32) {
		content, err := os.ReadFile(w.file())
		if err != nil {
			return -1
		}
		for _, id := range content {
			order = digits(order, int32(id))
		}
		return order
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

// digits keeps the order of a few small numbers in one.
func digits(sofar, next int32) int32 { return 10*sofar + next }
