//go:build linux

// Ways to keep a number on disk, under power cuts and disk errors.
package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/racerepro/racerepro/sched/sim"
)

// record spans two sectors.
func record(n byte) []byte { return bytes.Repeat([]byte{n}, 1000) }

func syncFolder(dir string) error {
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(d.Sync(), d.Close())
}

// store is one way to keep the number.
type store struct {
	save func(path string, data []byte) error
	// whole says that a save which was cut short must not show in part.
	whole  bool
	faults []sim.Fault
}

// check saves 1, 2 and 3 under the faults, and then cuts the power. No acknowledged save may ever be lost.
func (s store) check(t *testing.T) {
	var acknowledged atomic.Int32
	c := sim.New(t)
	ready := make(chan struct{}, 1)
	db := c.Host("db", func(h *sim.Host) {
		path := filepath.Join(h.Dir(), "number")
		data, err := os.ReadFile(path)
		if errors.Is(err, os.ErrNotExist) && len(ready) == 0 {
			data, err = record(0), os.WriteFile(path, record(0), 0o600)
			syscall.Sync()
			ready <- struct{}{}
		}
		if err != nil || len(data) != len(record(0)) || int32(min(data[0], data[999])) < acknowledged.Load() {
			t.Errorf("%d was acknowledged, and the file has %d bytes: %v..., %v", acknowledged.Load(), len(data), data[:min(len(data), 4)], err)
		} else if s.whole && data[0] != data[999] {
			t.Errorf("the file is torn between %d and %d", data[0], data[999])
		}
		for ; acknowledged.Load() < 3; time.Sleep(100 * time.Millisecond) {
			if s.save(path, record(byte(acknowledged.Load()+1))) == nil {
				acknowledged.Add(1)
			}
		}
	})
	ready <- <-ready
	calm := c.Chaos(s.faults...)
	time.Sleep(500 * time.Millisecond)
	calm()
	time.Sleep(time.Second)
	db.PowerOff()
	db.Restart()
	time.Sleep(time.Second)
}

var (
	cuts   = []sim.Fault{sim.PowerCuts()}
	errs   = []sim.Fault{sim.DiskErrors()}
	anyOne = []sim.Fault{sim.PowerCuts(), sim.DiskErrors(), sim.Kills()}
)

func withFile(path string, flags int, use func(*os.File) error) error {
	f, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(use(f), f.Close())
}

func replace(syncsFile, syncsFolder bool) func(string, []byte) error {
	return func(path string, data []byte) error {
		err := withFile(path+".new", os.O_CREATE|os.O_TRUNC|os.O_WRONLY, func(f *os.File) error {
			_, err := f.Write(data)
			if err == nil && syncsFile {
				err = f.Sync()
			}
			return err
		})
		if err == nil {
			err = os.Rename(path+".new", path)
		}
		if err == nil && syncsFolder {
			err = syncFolder(filepath.Dir(path))
		}
		return err
	}
}

func TestRenameBeforeItsData(t *testing.T)      { store{replace(false, true), true, cuts}.check(t) }
func TestRenameWithoutAFolderSync(t *testing.T) { store{replace(true, false), true, cuts}.check(t) }
func TestSafeReplace(t *testing.T)              { store{replace(true, true), true, anyOne}.check(t) }

func overwrite(retriesSync bool) func(string, []byte) error {
	return func(path string, data []byte) error {
		return withFile(path, os.O_WRONLY, func(f *os.File) error {
			if _, err := f.Write(data); err != nil {
				return err
			}
			err := unix.Fdatasync(int(f.Fd()))
			if err != nil && retriesSync {
				err = f.Sync()
			}
			return err
		})
	}
}

func TestSyncRetried(t *testing.T)         { store{overwrite(true), false, errs}.check(t) }
func TestWriteAndSyncRetried(t *testing.T) { store{overwrite(false), false, anyOne}.check(t) }

func throughMapping(how int) func(string, []byte) error {
	return func(path string, data []byte) error {
		return withFile(path, os.O_RDWR, func(f *os.File) error {
			mapped, err := unix.Mmap(int(f.Fd()), 0, len(data), unix.PROT_WRITE, unix.MAP_SHARED)
			if err != nil {
				return err
			}
			copy(mapped, data)
			return errors.Join(unix.Msync(mapped, how), unix.Munmap(mapped))
		})
	}
}

func TestMappingNotSynced(t *testing.T) { store{throughMapping(unix.MS_ASYNC), false, cuts}.check(t) }
func TestMappingSynced(t *testing.T)    { store{throughMapping(unix.MS_SYNC), false, anyOne}.check(t) }

func syncedWrite(path string, data []byte) error {
	return withFile(path, os.O_WRONLY|os.O_SYNC, func(f *os.File) error {
		_, err := f.Write(data)
		return err
	})
}

func TestSyncedWriteIsTorn(t *testing.T) { store{syncedWrite, true, cuts}.check(t) }
func TestSyncedWriteIsKept(t *testing.T) { store{syncedWrite, false, anyOne}.check(t) }
