//go:build linux

package store

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/racerepro/racerepro/sched"
	"github.com/racerepro/racerepro/sched/sim"
)

// ways change a folder that holds the files a and b. The first is open for reading and writing.
var ways = []struct {
	name   string
	change func(dir string, a *os.File) error
}{
	{"os.WriteFile", func(_ string, a *os.File) error { return os.WriteFile(a.Name(), []byte("new"), 0o600) }},
	{"os.Truncate", func(_ string, a *os.File) error { return os.Truncate(a.Name(), 1) }},
	{"os.Link", func(dir string, a *os.File) error { return os.Link(a.Name(), dir+"/c") }},
	{"os.Symlink", func(dir string, _ *os.File) error { return os.Symlink("a", dir+"/c") }},
	{"os.RemoveAll", func(dir string, _ *os.File) error { return os.RemoveAll(dir + "/b") }},
	{"Root.Rename", func(dir string, _ *os.File) error { return must(os.OpenRoot(dir)).Rename("a", "b") }},
	{"io.Copy", func(dir string, a *os.File) error { return errorOf(io.Copy(a, must(os.Open(dir+"/b")))) }},
	{"syscall.Pwrite", func(_ string, a *os.File) error { return errorOf(syscall.Pwrite(int(a.Fd()), []byte("x"), 600)) }},
	{"syscall.Fallocate", func(_ string, a *os.File) error { return syscall.Fallocate(int(a.Fd()), 0, 0, 4096) }},
	{"syscall.Mmap", func(_ string, a *os.File) error {
		must(syscall.Mmap(int(a.Fd()), 0, 1, syscall.PROT_WRITE, syscall.MAP_SHARED))[0]++
		return nil
	}},
	{"unix.Pwritev", func(_ string, a *os.File) error { return errorOf(unix.Pwritev(int(a.Fd()), [][]byte{{1}, {2}}, 1)) }},
	{"unix.Renameat2", func(dir string, a *os.File) error {
		return unix.Renameat2(unix.AT_FDCWD, a.Name(), unix.AT_FDCWD, dir+"/b", unix.RENAME_EXCHANGE)
	}},
}

func errorOf[T any](_ T, err error) error { return err }

func contents(dir string) map[string]string {
	files := map[string]string{}
	for _, name := range must(fs.Glob(os.DirFS(dir), "*")) {
		files[name] = string(must(os.ReadFile(filepath.Join(dir, name))))
	}
	return files
}

// survives makes a change on a new host, and reports whether a power cut leaves all of it.
func survives(t *testing.T, change func(dir string, a *os.File) error, syncs bool) bool {
	done := make(chan map[string]string)
	db := sim.New(t).Host("db", func(h *sim.Host) {
		dir := h.Dir()
		if !filepath.IsAbs(dir) || len(contents(dir)) > 0 {
			panic("the host has no empty folder of its own: " + dir)
		}
		err := errors.Join(os.WriteFile(dir+"/a", record(1), 0o600), os.WriteFile(dir+"/b", record(2), 0o600))
		syscall.Sync()
		a := must(os.OpenFile(dir+"/a", os.O_RDWR, 0))
		must(0, errors.Join(err, change(dir, a)))
		if syncs {
			must(0, errors.Join(a.Sync(), syncFolder(dir)))
		}
		done <- contents(dir)
	})
	before := <-done
	db.PowerOff()
	return maps.Equal(before, contents(db.Dir()))
}

// Each subtest has a cluster of its own, with a host of the same name.
func TestEachWayIsLostUnlessSynced(t *testing.T) {
	for _, way := range ways {
		t.Run(way.name, func(t *testing.T) { sched.Sometimes(way.name+" is lost", !survives(t, way.change, false)) })
		t.Run(way.name+" and sync", func(t *testing.T) {
			if !survives(t, way.change, true) {
				t.Error("it is lost")
			}
		})
	}
}
