//go:build linux

package sim_test

import (
	"fmt"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/sched"
	"github.com/racerepro/racerepro/sched/sim"
)

// observed returns what the runs of a body that must pass have observed.
func observed(t *testing.T, body func(t *testing.T, c *sim.Cluster)) []string {
	t.Helper()
	result := sched.Find(t, func(t *testing.T) { body(t, sim.New(t)) }, sched.Runs(300), sched.Seed(1), sched.Stall(0))
	require.Empty(t, result.Findings)
	return result.Observed
}

func TestChaosStrikesOnlyWhomAndWhenItMay(t *testing.T) {
	seen := observed(t, func(t *testing.T, c *sim.Cluster) {
		var starts, ticks [2]atomic.Int32
		count := func(i int) func(*sim.Host) {
			return func(*sim.Host) {
				starts[i].Add(1)
				for range time.Tick(100 * time.Millisecond) {
					ticks[i].Add(1)
				}
			}
		}
		exposed := c.Host("exposed", count(0))
		c.Host("spared", count(1))
		calm := c.Chaos(sim.Kills(exposed), sim.PowerCuts(exposed), sim.Pauses(exposed))
		time.Sleep(1050 * time.Millisecond)
		calm()
		settle()
		lives, before := starts[0].Load(), ticks[0].Load()
		time.Sleep(time.Minute + 10*time.Millisecond)
		assert.Equal(t, lives, starts[0].Load())
		assert.GreaterOrEqual(t, ticks[0].Load()-before, int32(600))
		assert.EqualValues(t, 1, starts[1].Load())
		assert.EqualValues(t, 610, ticks[1].Load())
		sched.Observe(fmt.Sprint("lives: ", min(lives, 3)))
	})
	require.Equal(t, []string{"lives: 1", "lives: 2", "lives: 3"}, seen)
}

func TestAnOutageEndsByItself(t *testing.T) {
	seen := observed(t, func(t *testing.T, c *sim.Cluster) {
		var lastSeen atomic.Int64
		c.Host("a", func(*sim.Host) {
			if last := lastSeen.Load(); last != 0 {
				down := time.Since(time.Unix(0, last))
				assert.GreaterOrEqual(t, down, time.Millisecond)
				sched.Observe(fmt.Sprint("over a second: ", down > time.Second))
			}
			lastSeen.Store(time.Now().UnixNano())
		})
		c.Chaos(sim.Kills())
		time.Sleep(time.Minute)
	})
	require.Equal(t, []string{"over a second: false", "over a second: true"}, seen)
}

func TestCalmLeavesWhatTheTestHasDone(t *testing.T) {
	holds(t, func(t *testing.T, c *sim.Cluster) {
		var ticks atomic.Int32
		tick := func(*sim.Host) {
			for range time.Tick(100 * time.Millisecond) {
				ticks.Add(1)
			}
		}
		dead, paused := c.Host("dead", tick), c.Host("paused", tick)
		calm := c.Chaos(sim.Kills(dead), sim.Pauses())
		time.Sleep(250 * time.Millisecond)
		dead.Kill()
		paused.Pause()
		before := ticks.Load()
		time.Sleep(time.Minute)
		calm()
		time.Sleep(time.Minute)
		assert.Equal(t, before, ticks.Load())
	})
}

func TestAHostKnowsItsName(t *testing.T) {
	seen := observed(t, func(_ *testing.T, c *sim.Cluster) {
		c.Host("db-1", func(*sim.Host) {
			name, err := os.Hostname()
			sched.Observe(fmt.Sprint(name, " ", err))
		})
		settle()
	})
	require.Equal(t, []string{"db-1 <nil>"}, seen)
}
