// After a kill, go-diskqueue writes over records that its metadata had not counted, while its reader has the old
// bytes buffered. Messages put after the restart never come out. Buggy in v1.0.0, fixed in v1.1.0.
package diskqueuestalemeta

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	diskqueue "github.com/nsqio/go-diskqueue"
	"github.com/racerepro/racerepro/sched/sim"
)

func open(dir string) diskqueue.Interface {
	return diskqueue.New("q", dir, 1<<20, 1, 100, 2500, 2*time.Second, func(diskqueue.LogLevel, string, ...any) {})
}

func run(t *testing.T) {
	var boots, missing atomic.Int64
	c := sim.New(t)
	c.Host("queue", func(h *sim.Host) {
		_ = open(h.Dir()).Close() // saves the metadata; without it v1.1.0 loses messages too
		q, boot := open(h.Dir()), boots.Add(1)
		missing.Store(0) // nothing is asked of what an earlier process put
		var sent []string
		for n := range 3 {
			sent = append(sent, fmt.Sprintf("boot %d, message %d", boot, n))
			if err := q.Put([]byte(sent[n])); err != nil {
				t.Error(err)
			}
			missing.Add(1)
			time.Sleep(150 * time.Millisecond)
		}
		for len(sent) > 0 {
			if string(<-q.ReadChan()) == sent[0] { // older messages may come first
				sent = sent[1:]
				missing.Add(-1)
			}
		}
	})
	calm := c.Chaos(sim.Kills())
	time.Sleep(time.Second)
	calm()
	time.Sleep(5 * time.Second)
	if n := missing.Load(); n != 0 {
		t.Errorf("%d messages that the running process put never came out", n)
	}
}

func TestBuggy(t *testing.T) { run(t) }
