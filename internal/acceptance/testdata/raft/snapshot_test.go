package raft

import (
	"errors"
	"testing"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"

	"github.com/racerepro/racerepro/sched/sim"
)

// outlastsAPowerCut checks a snapshot that has been closed. Raft then drops the entries that it covers.
func outlastsAPowerCut(t *testing.T, wrap func(files *raft.FileSnapshotStore, dir string) raft.SnapshotStore) {
	saved, done := false, make(chan error)
	run := func(dir string) error {
		files, err := raft.NewFileSnapshotStoreWithLogger(dir, 2, hclog.NewNullLogger())
		if err != nil {
			return err
		}
		if saved {
			list, err := files.List()
			if len(list) == 0 {
				return errors.Join(errors.New("the snapshot is gone"), err)
			}
			_, _, err = files.Open(list[0].ID)
			return err
		}
		_, transport := raft.NewInmemTransport("")
		sink, err := wrap(files, dir).Create(1, 10, 1, raft.Configuration{}, 0, transport)
		if err != nil {
			return err
		}
		saved = true
		return errors.Join(table{1: 1}.Persist(sink), syncFolder(dir))
	}
	host := sim.New(t).Host("a", func(h *sim.Host) { done <- run(h.Dir()) })
	if err := <-done; err != nil {
		t.Fatal(err)
	}
	host.PowerOff()
	host.Restart()
	if err := <-done; err != nil {
		t.Errorf("after a power cut: %v", err)
	}
}

func TestSnapshotAsReleased(t *testing.T) {
	outlastsAPowerCut(t, func(files *raft.FileSnapshotStore, _ string) raft.SnapshotStore { return files })
}

func TestSnapshotWithItsFolderSynced(t *testing.T) {
	outlastsAPowerCut(t, func(files *raft.FileSnapshotStore, dir string) raft.SnapshotStore { return snapshotStore{files, dir} })
}
