// Hosts that die with all they can hold. The test logs what its process has, for comparison between runs.
package leftovers

import (
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"cluster/kit"

	bolt "go.etcd.io/bbolt"

	"github.com/racerepro/racerepro/sched/sim"
)

func TestStorm(t *testing.T) {
	t.Log(census())
	c := sim.New(t)
	db := c.Addr("db", 80)
	c.Host("db", func(h *sim.Host) {
		// It has a descriptor, a mapping and a file lock. A power cut may tear the first pages of a new file.
		path := filepath.Join(h.Dir(), "data")
		os.Remove(path)
		store, err := bolt.Open(path, 0o600, nil)
		if err != nil {
			t.Error(err)
			return
		}
		http.ListenAndServe(":80", http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			store.Update(func(tx *bolt.Tx) error {
				_, err := tx.CreateBucketIfNotExists([]byte("b"))
				return err
			})
		}))
	})
	c.Host("client", func(*sim.Host) {
		ballast := make([]byte, 64<<10)
		for range time.Tick(2 * time.Second) {
			kit.Post(db, "/", time.Second)
			runtime.KeepAlive(ballast)
		}
	})
	kit.Storm(c, 3*time.Second, sim.Kills(), sim.PowerCuts(), sim.Pauses(), sim.Partitions())
}

// census returns the process's descriptors, mappings of files, temporary files and resident pages.
func census() (descriptors, mappings, files int, pages string) {
	open, _ := os.ReadDir("/proc/self/fd")
	maps, _ := os.ReadFile("/proc/self/maps")
	temporary, _ := os.ReadDir(os.TempDir())
	sizes, _ := os.ReadFile("/proc/self/statm")
	return len(open), strings.Count(string(maps), " /"), len(temporary), strings.Fields(string(sizes))[1]
}
