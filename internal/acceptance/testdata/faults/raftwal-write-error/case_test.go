// After one failed write or sync, raft-wal refuses every append, though the disk is well again and Raft
// retries without reopening. Buggy in v0.4.0, fixed in v0.4.1.
package raftwalwriteerror

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/raft"
	wal "github.com/hashicorp/raft-wal"
	"github.com/racerepro/racerepro/sched/sim"
)

func run(t *testing.T) {
	var stored atomic.Uint64
	var refusal atomic.Value
	opened := make(chan struct{})
	c := sim.New(t)
	c.Host("node", func(h *sim.Host) {
		w, err := wal.Open(h.Dir(), wal.WithSegmentSize(64<<10))
		close(opened)
		if err != nil {
			t.Error(err)
			return
		}
		for n := uint64(1); n <= 4; time.Sleep(200 * time.Millisecond) {
			if err := w.StoreLog(&raft.Log{Index: n, Term: 1, Data: fmt.Append(nil, "entry", n)}); err != nil {
				refusal.Store(err.Error())
				continue
			}
			var got raft.Log
			if err := w.GetLog(n, &got); err != nil || string(got.Data) != fmt.Sprint("entry", n) {
				t.Errorf("entry %d reads %q, %v", n, got.Data, err)
			}
			stored.Store(n)
			n++
		}
	})
	<-opened
	calm := c.Chaos(sim.DiskErrors())
	time.Sleep(time.Second)
	calm()
	time.Sleep(5 * time.Second)
	if n := stored.Load(); n != 4 {
		t.Errorf("the disk is well, and the log is stuck after entry %d: %v", n, refusal.Load())
	}
}

func TestBuggy(t *testing.T) { run(t) }
