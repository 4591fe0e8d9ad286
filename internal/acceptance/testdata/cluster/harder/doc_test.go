// Bugs that need several faults, a rare moment, or a fault of just the right length.
package harder

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"cluster/kit"

	"github.com/racerepro/racerepro/sched"
	"github.com/racerepro/racerepro/sched/sim"
)

func explore(t *testing.T, run func(t *testing.T, c *sim.Cluster, fixed bool), fixed bool) {
	sched.Explore(t, func(t *testing.T) { run(t, sim.New(t), fixed) })
}

// load returns the number in a file, or 0.
func load(h *sim.Host, name string) int {
	text, _ := os.ReadFile(filepath.Join(h.Dir(), name))
	n, _ := strconv.Atoi(string(text))
	return n
}

// store replaces a file atomically and durably.
func store(h *sim.Host, name string, n int) {
	f, _ := os.Create(filepath.Join(h.Dir(), name+".new"))
	defer f.Close()
	f.WriteString(strconv.Itoa(n))
	f.Sync()
	os.Rename(f.Name(), filepath.Join(h.Dir(), name))
	kit.SyncDir(h.Dir())
}

func remove(h *sim.Host, name string) { os.Remove(filepath.Join(h.Dir(), name)) }
