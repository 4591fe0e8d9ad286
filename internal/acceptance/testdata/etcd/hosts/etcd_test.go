// Three real etcd members on three hosts, with clients whose history must be linearizable.
package hosts

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/sched"
	"github.com/racerepro/racerepro/sched/sim"
)

var keys = []string{"a", "b", "c", "d"}

// nestedLocks allows for a member's backend, which keeps a lock of bbolt's from one batch to the next.
var nestedLocks = sched.Allow("lock-order")

// work keeps the clients busy while trouble runs, and then reads all keys. It returns how many writes were acknowledged.
func (c *cluster) work(trouble func()) int64 {
	var clients sync.WaitGroup
	var over atomic.Bool
	var acknowledged atomic.Int64
	for i, client := range c.clients {
		clients.Go(func() {
			for n := 0; !over.Load(); n++ {
				// To write only to a member that has just answered leaves few writes in doubt, and the history easy to check.
				key := keys[rand.N(len(keys))]
				if c.get(client, key) && c.put(client, key, fmt.Sprint(i, ".", n)) {
					acknowledged.Add(1)
				}
				time.Sleep(time.Duration(1+rand.N(4)) * 250 * time.Millisecond)
			}
		})
	}
	trouble()
	over.Store(true)
	clients.Wait()
	c.requireReads(keys...)
	return acknowledged.Load()
}

// TestChaos leaves it to the search to place a few faults, between any two steps.
func TestChaos(t *testing.T) {
	sched.Explore(t, func(t *testing.T) {
		c := start(t, withFsync)
		c.work(func() {
			defer c.Chaos(sim.Kills(), sim.PowerCuts(), sim.Partitions())()
			time.Sleep(10 * time.Second)
		})
	}, nestedLocks)
}

// TestTenMinutes adds an outage every few seconds, so that each recovery starts from what earlier ones have left.
func TestTenMinutes(t *testing.T) {
	sched.Explore(t, func(t *testing.T) {
		c := start(t, withFsync)
		outages := 0
		acknowledged := c.work(func() {
			defer c.Chaos(sim.Kills(), sim.PowerCuts(), sim.Partitions())()
			for began := time.Now(); time.Since(began) < 10*time.Minute; outages++ {
				c.outage(rand.N(5 * time.Second))
				time.Sleep(rand.N(10 * time.Second))
			}
		})
		t.Logf("%d outages, %d writes acknowledged", outages, acknowledged)
		require.Greater(t, acknowledged, int64(outages), "too little was written to tell")
	}, sched.Runs(1), nestedLocks)
}

// outage kills, powers off or cuts off one or two members.
func (c *cluster) outage(length time.Duration) {
	var victims []*sim.Host
	for _, i := range rand.Perm(len(c.members))[:1+rand.N(2)] {
		victims = append(victims, c.members[i])
	}
	switch rand.N(3) {
	case 0:
		takeDown(victims, (*sim.Host).Kill, length)
	case 1:
		takeDown(victims, (*sim.Host).PowerOff, length)
	default:
		c.Partition(victims...)
		time.Sleep(length)
		c.Heal()
	}
}

func takeDown(victims []*sim.Host, how func(*sim.Host), length time.Duration) {
	for _, h := range victims {
		how(h)
	}
	time.Sleep(length)
	for _, h := range victims {
		h.Restart()
	}
}

func TestBlackout(t *testing.T) { sched.Explore(t, blackout(withFsync), nestedLocks) }

// TestBlackoutWithoutFsync fails.
func TestBlackoutWithoutFsync(t *testing.T) { sched.Explore(t, blackout(withoutFsync), nestedLocks) }

// blackout cuts the power of all members once a write has been acknowledged.
func blackout(d durability) func(*testing.T) {
	return func(t *testing.T) {
		c := start(t, d)
		require.True(t, c.put(c.clients[0], "a", "acknowledged"))
		takeDown(c.members, (*sim.Host).PowerOff, time.Second)
		c.requireReads("a")
	}
}
