//go:build linux

package store

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/racerepro/racerepro/sched/sim"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// held counts the descriptors that a host might leave. The runtime opens its poller's when it first needs them.
func held() (n int) {
	for _, entry := range must(os.ReadDir("/proc/self/fd")) {
		kind, err := os.Readlink("/proc/self/fd/" + entry.Name())
		if err == nil && !strings.HasPrefix(kind, "anon_inode:[event") {
			n++
		}
	}
	return n
}

func TestAKillLeavesNothingOpen(t *testing.T) {
	before := held()
	c := sim.New(t)
	opened := make(chan *os.File)
	db := c.Host("db", func(h *sim.Host) {
		f := must(os.Create(filepath.Join(h.Dir(), "lock")))
		if err := unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
			t.Errorf("the dead host's lock is still held: %v", err)
		}
		must(f.WriteString("x"))
		must(unix.Mmap(int(f.Fd()), 0, 1, unix.PROT_WRITE, unix.MAP_SHARED))
		must(unix.Open(h.Dir(), unix.O_RDONLY, 0))
		must(os.OpenRoot(h.Dir()))
		os.NewFile(uintptr(must(unix.InotifyInit1(unix.IN_NONBLOCK))), "inotify")
		_ = os.Remove(filepath.Join(h.Dir(), "socket")) // there is none at first
		must(net.Listen("unix", filepath.Join(h.Dir(), "socket")))
		r, w, err := os.Pipe()
		must(r, err)
		opened <- f
		must(r.Read(make([]byte, 1)))
		must(w.WriteString("unreached"))
	})
	stale := <-opened
	db.Restart()
	<-opened
	if _, err := stale.WriteString("y"); err == nil {
		t.Error("a dead host's file writes to the next owner of its number")
	}
	db.PowerOff()
	if after := held(); after != before {
		t.Errorf("%d descriptors before the host, and %d after it", before, after)
	}
	if strings.Contains(string(must(os.ReadFile("/proc/self/maps"))), db.Dir()) {
		t.Error("a dead host's file is still mapped")
	}
}
