// BuntDB rolls back a commit whose write failed part way, but leaves the bytes in the file. Later commits land
// behind them, and the file no longer loads. Buggy in v1.2.0, fixed in v1.2.3.
package buntshortwrite

import (
	"fmt"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/racerepro/racerepro/sched/sim"
	"github.com/tidwall/buntdb"
)

func run(t *testing.T) {
	var acknowledged atomic.Int64
	value := fmt.Sprintf("%0700d", 1) // longer than a sector
	c := sim.New(t)
	host := c.Host("db", func(h *sim.Host) {
		db, err := buntdb.Open(filepath.Join(h.Dir(), "data"))
		if err != nil {
			t.Errorf("the store does not open: %v", err)
			return
		}
		defer db.Close()
		_ = db.View(func(tx *buntdb.Tx) error {
			for n := range acknowledged.Load() {
				if got, err := tx.Get(fmt.Sprint("k", n)); got != value {
					t.Errorf("k%d was acknowledged, and reads %.20q, %v", n, got, err)
				}
			}
			return nil
		})
		for ; acknowledged.Load() < 4; time.Sleep(100 * time.Millisecond) {
			if db.Update(func(tx *buntdb.Tx) error {
				_, _, err := tx.Set(fmt.Sprint("k", acknowledged.Load()), value, nil)
				return err
			}) == nil {
				acknowledged.Add(1)
			}
		}
	})
	calm := c.Chaos(sim.DiskErrors())
	time.Sleep(300 * time.Millisecond) // ends before the store's first sync, so only writes fail
	calm()
	time.Sleep(2 * time.Second)
	host.Restart()
	time.Sleep(2 * time.Second)
}

func TestBuggy(t *testing.T) { run(t) }
