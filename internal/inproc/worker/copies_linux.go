package worker

// Copies of a worker, for a test whose every run takes a process.
//
// The original goes through init and TestMain once, and makes no run. It forks, and waits while the copy
// reads jobs from the same pipe. A copy that is used up ends, and the original forks again.
//
// A copy must be as good as a new process. So there are none if init or TestMain has done anything beyond the
// process's own memory, such as opening a log, whose position all copies would share. And a copy whose run
// has done so does not give way: it stays to finish TestMain, and the search replaces the whole worker.

import (
	"bytes"
	"os"
	"slices"
	"syscall"
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/callsite"
	"github.com/racerepro/racerepro/internal/inproc/engine"
)

type copier struct {
	// descriptors are those that were open before the first init.
	descriptors []string
	// done and journal are in memory that the original shares with its copies.
	done    *uintptr
	journal callsite.Journal
}

func (c *copier) noteStart() { c.descriptors = listOwn("fd") }

// serve returns true in each copy. In the original it returns only if it cannot make one.
func (c *copier) serve() (isCopy bool) {
	if !engine.Contained() || c.sharesAnything() || !c.mapShared() {
		return false
	}
	threads := len(listOwn("task"))
	const patience, pause = 1000, 200_000
	for refusals := 0; refusals < patience; {
		engine.PrepareCopy(c.journal)
		*c.done = 0
		switch abi.Runtime.Fork(threads, c.done) {
		case abi.InCopy:
			engine.BeginCopy(c.journal)
			return true
		case abi.CopyDone:
			refusals = 0
		case abi.CannotFork:
			return false
		case abi.NotYet:
			refusals++
			_ = syscall.Nanosleep(&syscall.Timespec{Nsec: pause}, nil) // a shorter one will do
			threads = len(listOwn("task"))
		}
	}
	return false
}

// sharesAnything reports whether copies would have a descriptor or writable memory in common.
func (c *copier) sharesAnything() bool {
	mappings, err := os.ReadFile("/proc/self/maps")
	writable := bytes.Contains(mappings, []byte("w-s ")) || bytes.Contains(mappings, []byte("wxs "))
	return err != nil || writable || !slices.Equal(listOwn("fd"), c.descriptors)
}

func (c *copier) mapShared() bool {
	const words = 1 << 15
	memory, err := syscall.Mmap(-1, 0, words*int(unsafe.Sizeof(*c.done)), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED|syscall.MAP_ANON)
	if err != nil {
		return false
	}
	shared := unsafe.Slice((*uintptr)(unsafe.Pointer(&memory[0])), words)
	c.done, c.journal = &shared[0], shared[1:]
	return true
}

// giveWay ends this copy, so that the original makes another.
func (c *copier) giveWay() {
	*c.done = 1
	syscall.Exit(0)
}

// listOwn returns the names in a folder of /proc/self. Without /proc, sharesAnything has already said yes.
func listOwn(folder string) (names []string) {
	entries, _ := os.ReadDir("/proc/self/" + folder)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
