// BuntDB will not open a file whose last append was cut short by a power cut. Buggy in v1.2.0, fixed in v1.2.3.
// The records all fit in the first sector: one that is torn across two sectors defeats the fixed version too.
package bunttorntail

import (
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/racerepro/racerepro/sched/sim"
	"github.com/tidwall/buntdb"
)

func run(t *testing.T) {
	var acknowledged atomic.Int64
	c := sim.New(t)
	c.Host("db", func(h *sim.Host) {
		db, err := buntdb.Open(filepath.Join(h.Dir(), "data"))
		if err != nil {
			t.Errorf("the store does not open: %v", err)
			return
		}
		_ = db.SetConfig(buntdb.Config{SyncPolicy: buntdb.Always, AutoShrinkDisabled: true})
		if dir, err := os.Open(h.Dir()); err == nil { // BuntDB never syncs the folder, which is another matter
			_ = dir.Sync()
			_ = dir.Close()
		}
		_ = db.View(func(tx *buntdb.Tx) error {
			for n := range acknowledged.Load() {
				if got, err := tx.Get(fmt.Sprint("k", n)); got != "v" {
					t.Errorf("k%d was acknowledged, and reads %q, %v", n, got, err)
				}
			}
			return nil
		})
		for n := acknowledged.Load(); n < 5; n++ {
			if err := db.Update(func(tx *buntdb.Tx) error {
				_, _, err := tx.Set(fmt.Sprint("k", n), "v", nil)
				return err
			}); err != nil {
				t.Error(err)
			}
			acknowledged.Store(n + 1)
			time.Sleep(150 * time.Millisecond)
		}
	})
	calm := c.Chaos(sim.PowerCuts())
	time.Sleep(time.Second)
	calm()
	time.Sleep(5 * time.Second)
}

func TestBuggy(t *testing.T) { run(t) }
