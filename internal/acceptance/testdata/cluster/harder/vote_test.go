package harder

import (
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"cluster/kit"

	"github.com/racerepro/racerepro/sched/sim"
)

// A voter keeps its vote in memory. It must die after the first request, and be back before the second.
func vote(t *testing.T, c *sim.Cluster, fixed bool) {
	var leaders atomic.Int32
	addr := c.Addr("voter", 80)
	c.Host("voter", func(h *sim.Host) {
		var mu sync.Mutex
		votedFor := load(h, "vote")
		http.ListenAndServe(addr, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			if votedFor != 0 {
				w.WriteHeader(http.StatusConflict)
				return
			}
			votedFor, _ = strconv.Atoi(r.URL.Path[1:])
			if fixed {
				store(h, "vote", votedFor)
			}
		}))
	})
	for n := 1; n <= 2; n++ {
		c.Host("candidate-"+strconv.Itoa(n), func(*sim.Host) {
			time.Sleep(500*time.Millisecond + time.Duration(n)*15*time.Millisecond)
			if _, err := kit.Post(addr, "/"+strconv.Itoa(n), 10*time.Millisecond); err == nil && leaders.Add(1) > 1 {
				t.Error("two leaders")
			}
		})
	}
	kit.Storm(c, 600*time.Millisecond, sim.Kills(), sim.Partitions(), sim.Resets())
}

func TestBuggyVote(t *testing.T) { explore(t, vote, false) }
func TestFixedVote(t *testing.T) { explore(t, vote, true) }
