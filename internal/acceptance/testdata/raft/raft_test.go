// Three nodes of hashicorp/raft, with stores on disk and its own TCP transport, under faults.
package raft

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/raft"

	"github.com/racerepro/racerepro/checkers"
	"github.com/racerepro/racerepro/sched"
	"github.com/racerepro/racerepro/sched/sim"
)

const (
	raftPort, userPort = 7000, 7001
	clients, keys      = 2, 4
	// pause lies between two operations of a client.
	pause = time.Second
)

var names = []string{"a", "b", "c"}

// startNodes returns once each has its files.
func startNodes(t *testing.T, c *sim.Cluster, openLog logOpener) (starts *atomic.Int64) {
	var peers []raft.Server
	for _, name := range names {
		peers = append(peers, raft.Server{ID: raft.ServerID(name), Address: raft.ServerAddress(c.Addr(name, raftPort))})
	}
	starts = new(atomic.Int64)
	for _, name := range names {
		c.Host(name, func(h *sim.Host) {
			n := node{name, h.Dir(), c.Addr(name, raftPort), c.Addr(name, userPort), peers, openLog}
			r, err := n.open()
			starts.Add(1)
			if err == nil {
				err = n.serve(r)
			}
			t.Errorf("node %s: %v", name, err)
		})
	}
	for starts.Load() < int64(len(names)) {
		time.Sleep(100 * time.Millisecond)
	}
	return starts
}

type client struct {
	cluster *sim.Cluster
	history *checkers.Map[int, int]
	// leader is the node that it tries first.
	leader int
}

// do makes one operation, and reports whether it got an answer. One that got none stays open in the history.
func (c *client) do(op command) bool {
	var end func(value int)
	if op.Value == 0 {
		loaded := c.history.Load(op.Key)
		end = func(value int) { loaded(value, value != 0) }
	} else {
		stored := c.history.Store(op.Key, op.Value)
		end = func(int) { stored() }
	}
	for giveUp := time.Now().Add(time.Minute); time.Now().Before(giveUp); time.Sleep(200 * time.Millisecond) {
		result := ask(c.cluster.Addr(names[c.leader], userPort), op)
		if !result.Refused && !result.Failed {
			end(result.Value)
			return true
		}
		c.leader = (c.leader + 1) % len(names)
		if result.Failed && op.Value != 0 { // to send it again could apply it twice
			break
		}
	}
	return false
}

func storm(t *testing.T, length time.Duration, openLog logOpener, faults ...sim.Fault) {
	c := sim.New(t)
	history := checkers.NewMap[int, int](t)
	starts := startNodes(t, c, openLog)
	calm := c.Chaos(faults...)
	end := time.Now().Add(length)
	var answered atomic.Int64
	var working sync.WaitGroup
	for id := range clients {
		working.Go(func() {
			user := client{cluster: c, history: history}
			for n := 1; time.Now().Before(end); n++ {
				op := command{Key: (n/2 + id) % keys, Value: n % 2 * (n*clients + id)}
				if user.do(op) {
					answered.Add(1)
				}
				time.Sleep(pause)
			}
		})
	}
	time.Sleep(length)
	calm()
	working.Wait()
	last := client{cluster: c, history: history}
	for key := range keys {
		if !last.do(command{Key: key}) {
			t.Errorf("a minute after the last fault, key %d cannot be read", key)
		}
	}
	// Without this, a search that injects nothing, or a cluster that answers nobody, would pass too.
	restarts := starts.Load() - int64(len(names))
	sched.Sometimes("a node restarts once a minute, and one operation in ten is answered",
		restarts > int64(length/time.Minute) && answered.Load() > clients*int64(length/pause)/10)
	t.Logf("%d operations were answered, and nodes were started %d times", answered.Load(), starts.Load())
}

var outages = []sim.Fault{sim.Kills(), sim.PowerCuts(), sim.Partitions()}

func TestTenMinutesOnBolt(t *testing.T)     { storm(t, 10*time.Minute, inBolt(false), outages...) }
func TestTenMinutesOnAJournal(t *testing.T) { storm(t, 10*time.Minute, inJournal(false), outages...) }

func TestBoltWithoutSync(t *testing.T)    { storm(t, 10*time.Second, inBolt(true), sim.PowerCuts()) }
func TestJournalWithoutSync(t *testing.T) { storm(t, 10*time.Second, inJournal(true), sim.PowerCuts()) }
func TestJournalWithSync(t *testing.T)    { storm(t, 10*time.Second, inJournal(false), sim.PowerCuts()) }
