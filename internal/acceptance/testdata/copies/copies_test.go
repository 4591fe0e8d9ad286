// Package copies has tests for workers that make their runs in copies of themselves. Each fails if
// its process has made a run before.
package copies

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"
)

var (
	// notes is a folder outside the process's own.
	notes  = os.Getenv("NOTES")
	hasRun bool
	kept   *os.File
)

func TestMain(m *testing.M) {
	switch os.Getenv("SETUP") {
	case "opens a file":
		kept, _ = os.Open("go.mod")
	case "writes a file":
		_ = os.WriteFile(filepath.Join(os.TempDir(), "fixture"), nil, 0o600)
	case "shares memory":
		_, _ = syscall.Mmap(-1, 0, 4096, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED|syscall.MAP_ANON)
	case "awaits a signal":
		signal.Notify(make(chan os.Signal, 1), syscall.SIGUSR1)
	case "starts a child":
		_ = exec.Command("true").Run()
	case "locks a thread":
		runtime.LockOSThread()
	}
	m.Run()
	_ = os.Remove(filepath.Join(notes, "left"))
}

func first(t *testing.T) {
	if hasRun {
		t.Fatal("it has run before")
	}
	hasRun = true
}

func TestMemory(t *testing.T) { first(t) }

func TestTemporaryFiles(t *testing.T) {
	first(t)
	if err := os.Mkdir(filepath.Join(os.TempDir(), "once"), 0o700); err != nil {
		t.Fatal(err)
	}
}

func TestCollects(t *testing.T) {
	first(t)
	finalized := make(chan bool, 1)
	runtime.SetFinalizer(new([64]byte), func(*[64]byte) { finalized <- true })
	var heap [][]byte
	for range 200 {
		heap = append(heap, make([]byte, 64<<10))
	}
	runtime.GC()
	<-finalized
	runtime.KeepAlive(heap)
}

func TestEndsThreads(t *testing.T) {
	first(t)
	for range 3 {
		done := make(chan bool)
		go func() {
			runtime.LockOSThread()
			close(done)
		}()
		<-done
		time.Sleep(time.Millisecond)
	}
	if _, err := os.Executable(); err != nil {
		t.Fatal(err)
	}
}

func TestSignalsItself(t *testing.T) {
	first(t)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGUSR2)
	defer signal.Stop(signals)
	if err := syscall.Kill(os.Getpid(), syscall.SIGUSR2); err != nil {
		t.Fatal(err)
	}
	<-signals
}

func TestLeavesAFile(t *testing.T) {
	first(t)
	if _, err := os.OpenFile(filepath.Join(notes, "left"), os.O_CREATE|os.O_EXCL, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestStartsAChild(t *testing.T) {
	first(t)
	if err := exec.Command("true").Run(); err != nil {
		t.Fatal(err)
	}
}

func TestDeadlocks(t *testing.T) {
	first(t)
	select {}
}

func TestExits(*testing.T) {
	fmt.Println("last words")
	syscall.Exit(7)
}

func TestIsKilled(*testing.T) {
	_, _, _ = syscall.RawSyscall6(syscall.SYS_KILL, uintptr(os.Getpid()), uintptr(syscall.SIGKILL), 0, 0, 0, 0)
}

// TestHangs keeps its thread, and with it the whole process.
func TestHangs(*testing.T) {
	for {
		_, _, _ = syscall.RawSyscall6(syscall.SYS_PPOLL, 0, 0, 0, 0, 0, 0)
	}
}
