// Correct tests that keep state from one run to the next, or look at the runtime's.
package state

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"expvar"
	"flag"
	"hash/maphash"
	"iter"
	"net/http"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"unique"
	"weak"
)

type nothing struct{}

func (nothing) Open(string) (driver.Conn, error) { return nil, errors.ErrUnsupported }

// Each of these panics if it is called twice in one process.
func TestRegistersDriver(t *testing.T)  { sql.Register("nothing", nothing{}) }
func TestRegistersHandler(t *testing.T) { http.Handle("/once", http.NotFoundHandler()) }
func TestRegistersVar(t *testing.T)     { expvar.NewInt("requests").Add(1) }
func TestRegistersFlag(t *testing.T)    { flag.Bool("extra", false, "") }

var started = make(chan struct{})

func TestClosesGlobal(t *testing.T) {
	go close(started)
	<-started
}

var counted atomic.Int32

func TestCountsInGlobal(t *testing.T) {
	var wg sync.WaitGroup
	for range 3 {
		wg.Go(func() { counted.Add(1) })
	}
	wg.Wait()
	if got := counted.Load(); got != 3 {
		t.Errorf("counted %d", got)
	}
}

var quota = make(chan struct{}, 50)

// It would block in its 51st run.
func TestUsesUpGlobalQuota(t *testing.T) {
	done := make(chan struct{})
	go func() { quota <- struct{}{}; close(done) }()
	<-done
}

func TestHashesAndInterns(t *testing.T) {
	type key struct {
		name string
		at   *int
	}
	seed, k := maphash.MakeSeed(), key{"a", new(int)}
	if maphash.Comparable(seed, k) != maphash.Comparable(seed, k) || unique.Make(k) != unique.Make(k) {
		t.Error("equal keys differ")
	}
}

func TestWeakPointerIsCleared(t *testing.T) {
	p := weak.Make(new([64]int))
	runtime.GC()
	if p.Value() != nil {
		t.Error("it is still there")
	}
}

func TestProfilesGoroutines(t *testing.T) {
	stop := make(chan struct{})
	var wg sync.WaitGroup
	pprof.Do(t.Context(), pprof.Labels("job", "wait"), func(context.Context) { wg.Go(func() { <-stop }) })
	var text strings.Builder
	if err := pprof.Lookup("goroutine").WriteTo(&text, 1); err != nil || !strings.Contains(text.String(), `"job":"wait"`) {
		t.Errorf("%v\n%s", err, &text)
	}
	close(stop)
	wg.Wait()
}

func TestTunesTheCollector(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	var wg sync.WaitGroup
	var pool sync.Pool
	for range 3 {
		wg.Go(func() { pool.Put(new([1 << 16]byte)) })
	}
	debug.FreeOSMemory()
	wg.Wait()
}

func TestRunsABenchmark(t *testing.T) {
	defer flag.Set("test.benchtime", flag.Lookup("test.benchtime").Value.String())
	flag.Set("test.benchtime", "5x")
	var n atomic.Int32
	testing.Benchmark(func(b *testing.B) {
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				n.Add(1)
			}
		})
	})
	if n.Load() < 5 {
		t.Errorf("%d iterations", n.Load())
	}
}

func TestUsesMutexAsSignal(t *testing.T) {
	var mu sync.Mutex
	mu.Lock()
	go mu.Unlock()
	mu.Lock()
	defer mu.Unlock()
}

func TestOnceFuncPanicsForAll(t *testing.T) {
	f := sync.OnceFunc(func() { panic("boom") })
	var wg sync.WaitGroup
	for range 2 {
		wg.Go(func() {
			defer func() {
				if recover() != "boom" {
					t.Error("no panic")
				}
			}()
			f()
		})
	}
	wg.Wait()
}

func TestRunsATestThatIsMeantToFail(t *testing.T) {
	all := func(_, _ string) (bool, error) { return true, nil }
	inner := testing.InternalTest{Name: t.Name(), F: func(t *testing.T) { t.Fatal("on purpose") }}
	if testing.RunTests(all, []testing.InternalTest{inner}) {
		t.Error("it passed")
	}
}

func TestCountsACoroutine(t *testing.T) {
	before := runtime.NumGoroutine()
	_, stop := iter.Pull(func(func(int) bool) {})
	during := runtime.NumGoroutine()
	if stop(); during != before+1 || runtime.NumGoroutine() != before {
		t.Error(before, during, runtime.NumGoroutine())
	}
}
