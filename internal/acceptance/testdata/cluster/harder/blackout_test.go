package harder

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"cluster/kit"

	"github.com/racerepro/racerepro/sched/sim"
)

// Three replicas answer before they sync, trusting each other. A write is lost if all lose power within 200 ms.
func blackout(t *testing.T, c *sim.Cluster, fixed bool) {
	replica := func(h *sim.Host) {
		var mu sync.Mutex
		f, _ := os.OpenFile(filepath.Join(h.Dir(), "log"), os.O_CREATE|os.O_RDWR, 0o600)
		kit.SyncDir(h.Dir())
		go http.ListenAndServe(c.Addr(h.Name(), 80), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			slot, _ := strconv.ParseInt(r.URL.Query().Get("slot"), 10, 64)
			if r.URL.Path == "/get" {
				value := make([]byte, 1)
				f.ReadAt(value, slot)
				w.Write(value)
				return
			}
			f.WriteAt([]byte("x"), slot)
			if fixed {
				f.Sync()
			}
		}))
		for range time.Tick(200 * time.Millisecond) {
			f.Sync()
		}
	}
	names := []string{"a", "b", "c"}
	for _, name := range names {
		c.Host(name, replica)
	}
	askAll := func(verb string, slot int, want string) (agree int) {
		for _, name := range names {
			if got, err := kit.Post(c.Addr(name, 80), fmt.Sprint(verb, "?slot=", slot), time.Second); err == nil && got == want {
				agree++
			}
		}
		return agree
	}
	time.Sleep(time.Second)
	calm := c.Chaos(sim.PowerCuts())
	var acknowledged []int
	for slot := range 3 {
		if askAll("/put", slot, "") == len(names) {
			acknowledged = append(acknowledged, slot)
		}
		time.Sleep(310 * time.Millisecond)
	}
	calm()
	time.Sleep(time.Second)
	for _, slot := range acknowledged {
		if askAll("/get", slot, "x") == 0 {
			t.Errorf("write %d is on no replica", slot)
		}
	}
}

func TestBuggyBlackout(t *testing.T) { explore(t, blackout, false) }
func TestFixedBlackout(t *testing.T) { explore(t, blackout, true) }
