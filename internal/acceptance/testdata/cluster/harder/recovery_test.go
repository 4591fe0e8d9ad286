package harder

import (
	"testing"
	"time"

	"cluster/kit"

	"github.com/racerepro/racerepro/sched/sim"
)

// Recovery drops the journal before it has applied it. That takes a kill in a transfer, and another in the recovery.
func recovery(t *testing.T, c *sim.Cluster, fixed bool) {
	c.Host("bank", func(h *sim.Host) {
		apply := func(n int) {
			store(h, "debit", n)
			store(h, "credit", n)
		}
		if n := load(h, "journal"); n > 0 {
			if !fixed {
				remove(h, "journal")
			}
			apply(n)
			remove(h, "journal")
		}
		if debit, credit := load(h, "debit"), load(h, "credit"); debit != credit {
			t.Errorf("debit %d, credit %d", debit, credit)
		}
		for n := load(h, "debit") + 1; n <= 5; n++ {
			store(h, "journal", n)
			apply(n)
			remove(h, "journal")
			time.Sleep(100 * time.Millisecond)
		}
	})
	kit.Storm(c, 2*time.Second, sim.Kills())
}

func TestBuggyRecovery(t *testing.T) { explore(t, recovery, false) }
func TestFixedRecovery(t *testing.T) { explore(t, recovery, true) }
