package checkers_test

import (
	"fmt"
	"regexp"
	"sync"
	"testing"

	"github.com/racerepro/racerepro/checkers"
)

// printingT stands in for the t that sched.Explore gives to its body, which an example cannot have.
// It prints failures, without the numbers of goroutines and lines.
type printingT struct {
	testing.TB
	cleanup func()
}

var numbers = regexp.MustCompile(`(goroutine |\.go:)\d+`)

func (t *printingT) Error(args ...any) {
	fmt.Println(numbers.ReplaceAllString(fmt.Sprint(args...), "${1}N"))
}
func (t *printingT) Cleanup(f func()) { t.cleanup = f }
func (t *printingT) Helper()          {}
func (t *printingT) Failed() bool     { return false }
func (t *printingT) Skipped() bool    { return false }
func (t *printingT) end()             { t.cleanup() }

func ExampleExclusion() {
	t := &printingT{} // in a test, the body's t
	table := checkers.NewExclusion(t, "table")

	defer table.EnterShared()()
	defer table.EnterShared()() // readers may overlap
	defer table.Enter()()       // a writer may not join them
	// Output:
	// table: goroutine N enters at example_test.go:N while goroutine N is inside (shared) since example_test.go:N
}

func ExampleExclusion_As() {
	t := &printingT{} // in a test, the body's t
	table := checkers.NewExclusion(t, "table")

	defer table.As("import").Enter()()
	defer table.As("import").Enter()() // a nested call
	defer table.As("export").Enter()()
	// Output:
	// table: goroutine N (for export) enters at example_test.go:N while goroutine N (for import) is inside since example_test.go:N
}

func ExampleAtMostOnce() {
	t := &printingT{} // in a test, the body's t
	dialled := checkers.NewAtMostOnce[string](t, "dial")

	dialled.Record("db")
	dialled.Record("cache")
	dialled.Record("db")
	// Output:
	// dial: "db" happens twice: by goroutine N at example_test.go:N, and before by goroutine N at example_test.go:N
}

func ExampleExactlyOnce() {
	t := &printingT{} // in a test, the body's t
	defer t.end()
	delivered := checkers.NewExactlyOnce[int](t, "delivery")

	delivered.Expect(1, 2)
	delivered.Record(1)
	// Output:
	// delivery: 2 never happens: expected by goroutine N at example_test.go:N
}

func ExamplePairing() {
	t := &printingT{} // in a test, the body's t
	defer t.end()
	tools := checkers.NewPairing[string](t, "tools")

	tools.Call("read")
	tools.Result("read")
	tools.Result("write")
	// Output:
	// tools: result "write" has no call before it: from goroutine N at example_test.go:N
}

func ExampleLockOrder() {
	t := &printingT{} // in a test, the body's t
	order := checkers.NewLockOrder(t, map[string]int{"table": 1, "row": 2})
	table, row := order.Wrap("table", new(sync.Mutex)), order.Wrap("row", new(sync.Mutex))

	row.Lock()
	defer row.Unlock()
	table.Lock()
	defer table.Unlock()
	// Output:
	// lock order: goroutine N takes "table" (rank 1) at example_test.go:N while it holds "row" (rank 2) since example_test.go:N
}

func ExampleRegister() {
	t := &printingT{} // in a test, the body's t
	defer t.end()
	history := checkers.NewRegister(t, "old")
	value := "old"
	cached := value

	stored := history.Store("new")
	value = "new"
	stored()

	loaded := history.Load()
	loaded(value)
	loaded = history.Load()
	loaded(cached)
	// Output:
	// not linearizable: no order of the operations explains Load() = "old", by goroutine N at example_test.go:N
	// time 1-2  goroutine N  example_test.go:N  Store("new")
	// time 3-4  goroutine N  example_test.go:N  Load() = "new"
	// time 5-6  goroutine N  example_test.go:N  Load() = "old"
}

func ExampleHistory() {
	t := &printingT{} // in a test, the body's t
	defer t.end()
	type withdraw struct{ amount int }
	account := checkers.NewHistory(t, checkers.Model[int, withdraw, bool]{
		Init: 100,
		Step: func(balance int, w withdraw) (next int, granted bool) {
			if w.amount > balance {
				return balance, false
			}
			return balance - w.amount, true
		},
	})

	first := account.Begin(withdraw{70})
	second := account.Begin(withdraw{60})
	first(true)
	second(true)
	// Output:
	// not linearizable: no order of the operations explains {amount:60} = true, by goroutine N at example_test.go:N
	// time 1-3  goroutine N  example_test.go:N  {amount:70} = true
	// time 2-4  goroutine N  example_test.go:N  {amount:60} = true
}
