// Waits that the kernel would keep to itself, and orders that differ between file systems.
package waits

import (
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"
	"unsafe"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func both(a, b func()) { var wg sync.WaitGroup; wg.Go(a); wg.Go(b); wg.Wait() }

func lock(path string) *os.File {
	f := must(os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600))
	syscall.Flock(int(f.Fd()), syscall.LOCK_EX)
	return f
}

func TestFileLocksInTwoOrders(t *testing.T) {
	a, b := filepath.Join(t.TempDir(), "a"), filepath.Join(t.TempDir(), "b")
	nest := func(outer, inner string) {
		defer lock(outer).Close()
		lock(inner).Close()
	}
	both(func() { nest(a, b) }, func() { nest(b, a) })
}

func TestFileLockExcludes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "count")
	add := func() {
		defer lock(path).Close()
		os.WriteFile(path, append(must(os.ReadFile(path)), 1), 0o600)
	}
	both(add, add)
	if len(must(os.ReadFile(path))) != 2 {
		t.Error("lost update")
	}
}

func TestBlockingPipe(t *testing.T) {
	var ends [2]int
	syscall.Pipe(ends[:])
	defer syscall.Close(ends[0])
	const size = 100_000
	go func() {
		defer syscall.Close(ends[1])
		if n, err := syscall.Write(ends[1], make([]byte, size)); n != size {
			t.Error(n, err)
		}
	}()
	got := 0
	for n := 1; n > 0; got += n {
		n = must(syscall.Read(ends[0], make([]byte, 30_000)))
	}
	if got != size {
		t.Error(got)
	}
}

func TestPipeDeadlineIsVirtual(t *testing.T) {
	r, w, _ := os.Pipe()
	defer r.Close()
	defer w.Close()
	go r.SetReadDeadline(time.Now().Add(time.Hour))
	if _, err := r.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error(err)
	}
}

func TestUnixClientsAreServedInOrder(t *testing.T) {
	l := must(net.Listen("unix", filepath.Join(t.TempDir(), "s")))
	defer l.Close()
	for _, name := range []string{"a", "b"} {
		go func() {
			c := must(net.Dial("unix", l.Addr().String()))
			io.WriteString(c, name)
			c.Close()
		}()
	}
	order := ""
	for range 2 {
		c := must(l.Accept())
		order += string(must(io.ReadAll(c)))
		c.Close()
	}
	if order != "ab" {
		t.Error(order)
	}
}

func TestWatchIsAddedTooLate(t *testing.T) {
	dir := t.TempDir()
	fd := must(syscall.InotifyInit1(syscall.IN_NONBLOCK))
	events := os.NewFile(uintptr(fd), "inotify")
	defer events.Close()
	done := make(chan error)
	go func() { done <- os.WriteFile(filepath.Join(dir, "f"), nil, 0o600) }()
	must(syscall.InotifyAddWatch(fd, dir, syscall.IN_CREATE))
	events.SetDeadline(time.Now().Add(time.Minute))
	_, err := events.Read(make([]byte, 100))
	if <-done; err != nil {
		t.Error(err)
	}
}

// This is how x/sys/unix makes its calls, here with a path that lies on the stack.
func TestRawCallsHaveTheirPoints(t *testing.T) {
	t.Chdir(t.TempDir())
	made := make(chan bool, 2)
	mkdir := func() {
		name, cwd := [2]byte{'d'}, -100
		_, _, errno := syscall.Syscall(syscall.SYS_FACCESSAT, uintptr(cwd), uintptr(unsafe.Pointer(&name)), 0)
		if errno == syscall.ENOENT {
			_, _, errno = syscall.Syscall(syscall.SYS_MKDIRAT, uintptr(cwd), uintptr(unsafe.Pointer(&name)), 0o700)
		}
		made <- errno == 0
	}
	both(mkdir, mkdir)
	if !<-made || !<-made {
		t.Error("it was made meanwhile")
	}
}

func TestListingIsNotSorted(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a", "b"} {
		os.WriteFile(filepath.Join(dir, name), nil, 0o600)
	}
	f := must(os.Open(dir))
	defer f.Close()
	if names := must(f.Readdirnames(0)); names[0] != "a" {
		t.Error(names)
	}
}

func TestListingsOfOneFolderAgree(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a", "b", "c"} {
		os.WriteFile(filepath.Join(dir, name), nil, 0o600)
	}
	first := func() string {
		f := must(os.Open(dir))
		defer f.Close()
		return must(f.Readdirnames(1))[0]
	}
	if a, b := first(), first(); a != b {
		t.Error(a, b)
	}
}

func TestWritersOfTwoFilesCommute(t *testing.T) {
	dir := t.TempDir()
	write := func(name string) func() {
		return func() { os.WriteFile(filepath.Join(dir, name), []byte(name), 0o600) }
	}
	both(write("a"), write("b"))
}

func TestTemporaryFolderStartsEmpty(t *testing.T) {
	if left := must(os.ReadDir(os.TempDir())); len(left) > 0 {
		t.Fatal(left)
	}
	both(func() { os.MkdirTemp("", "forgotten") }, func() {})
}

func TestDiskWorkStarvesNobody(t *testing.T) {
	f := must(os.Create(filepath.Join(t.TempDir(), "log")))
	defer f.Close()
	done := make(chan struct{})
	go close(done)
	for timeout := time.After(time.Second); ; f.Sync() {
		select {
		case <-done:
			return
		case <-timeout:
			t.Fatal("starved")
		default:
		}
	}
}
