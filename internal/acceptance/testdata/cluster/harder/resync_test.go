package harder

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"cluster/kit"

	"github.com/racerepro/racerepro/sched/sim"
)

// A failed sync is tried again, and that succeeds without saving anything. It shows only after a power cut.
func resync(t *testing.T, c *sim.Cluster, fixed bool) {
	var acknowledged atomic.Int64
	c.Host("db", func(h *sim.Host) {
		f, _ := os.OpenFile(filepath.Join(h.Dir(), "log"), os.O_CREATE|os.O_RDWR, 0o600)
		for kit.SyncDir(h.Dir()) != nil {
		}
		for n := range acknowledged.Load() {
			record := make([]byte, 1)
			if f.ReadAt(record, 512*n); record[0] != 'x' {
				t.Errorf("record %d is gone", n)
			}
		}
		for n := acknowledged.Load(); n < 6; {
			_, err := f.WriteAt([]byte("x"), 512*n)
			if err == nil && (f.Sync() == nil || !fixed && f.Sync() == nil) {
				n = acknowledged.Add(1)
			}
			time.Sleep(100 * time.Millisecond)
		}
	})
	kit.Storm(c, time.Second, sim.DiskErrors(), sim.PowerCuts(), sim.Kills(), sim.Pauses())
}

func TestBuggyResync(t *testing.T) { explore(t, resync, false) }
func TestFixedResync(t *testing.T) { explore(t, resync, true) }
