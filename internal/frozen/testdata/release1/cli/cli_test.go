package cli

import (
	"flag"
	"fmt"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var word = flag.String("word", "", "what TestLogs logs")

func twice(f func()) {
	var wg sync.WaitGroup
	wg.Go(f)
	wg.Go(f)
	wg.Wait()
}

func TestIncrement(t *testing.T) {
	var n atomic.Int32
	twice(func() { increment(&n) })
	if n.Load() != 2 {
		t.Error("an increment was lost")
	}
}

func TestDecrement(t *testing.T) {
	var n atomic.Int32
	twice(func() { decrement(&n) })
	if n.Load() != -2 {
		t.Error("a decrement was lost")
	}
}

func TestLogs(t *testing.T) { t.Logf("word=%s short=%t", *word, testing.Short()) }

func TestSkips(t *testing.T) { t.Skip("always") }

func TestSleepsToSynchronise(t *testing.T) {
	var done atomic.Bool
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() { done.Store(true) })
	time.Sleep(10 * time.Millisecond)
	if !done.Load() {
		t.Error("not done")
	}
}

func TestPlainMemory(t *testing.T) {
	count := new(int)
	twice(func() { *count++ })
	if *count != 2 {
		t.Error("an update was lost")
	}
}

// Its steps follow the number of a child process, so no two runs are alike.
func TestChildProcess(t *testing.T) {
	child := exec.Command("sleep", "0")
	if err := child.Run(); err != nil {
		t.Fatal(err)
	}
	var n atomic.Int32
	for range child.Process.Pid % 4096 {
		n.Add(1)
	}
	t.Error("it always fails")
}

// It takes real time, in a child process.
func TestSlow(t *testing.T) {
	if err := exec.Command("sleep", "1.5").Run(); err != nil {
		t.Fatal(err)
	}
}

func TestNeverEnds(*testing.T) {
	for {
	}
}

func Example() {
	fmt.Println(greeting())
	// Output: hello
}
