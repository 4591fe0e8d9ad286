package harder

import (
	"testing"

	"github.com/racerepro/racerepro/sched"
	"github.com/racerepro/racerepro/sched/sim"
)

// One of 50 messages must fail three times in a row to be dropped.
func retries(t *testing.T, _ *sim.Cluster, fixed bool) {
	for message := range 50 {
		sent := false
		for try := 0; !sent && (fixed || try < 3); try++ {
			sent = !sched.Maybe("send fails")
		}
		if !sent {
			t.Errorf("message %d was dropped", message)
		}
	}
}

func TestBuggyRetries(t *testing.T) { explore(t, retries, false) }
func TestFixedRetries(t *testing.T) { explore(t, retries, true) }
