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

// Only the 150th write brings a compaction, which removes the log before the snapshot is there.
func compaction(t *testing.T, c *sim.Cluster, fixed bool) {
	var acknowledged atomic.Int64
	c.Host("db", func(h *sim.Host) {
		path := filepath.Join(h.Dir(), "log")
		entries, _ := os.ReadFile(path)
		have := load(h, "snapshot") + len(entries)
		if have < int(acknowledged.Load()) {
			t.Errorf("%d of %d writes are left", have, acknowledged.Load())
		}
		for have++; have <= 160; have++ {
			f, _ := os.OpenFile(path, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
			f.WriteString("x")
			f.Close()
			acknowledged.Store(int64(have))
			if have == 150 {
				if !fixed {
					remove(h, "log")
				}
				store(h, "snapshot", have)
				remove(h, "log")
			}
			time.Sleep(10 * time.Millisecond)
		}
	})
	kit.Storm(c, 3*time.Second, sim.Kills(), sim.Pauses())
}

func TestBuggyCompaction(t *testing.T) { explore(t, compaction, false) }
func TestFixedCompaction(t *testing.T) { explore(t, compaction, true) }
