//go:build linux

package sim_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/sched"
	"github.com/racerepro/racerepro/sched/sim"
)

func idle(*sim.Host) {}

func panicOf(f func()) (text string) {
	defer func() { text = fmt.Sprint(recover()) }()
	f()
	return ""
}

func TestMisusesSayWhatIsWrong(t *testing.T) {
	sched.Explore(t, func(t *testing.T) {
		var earlier *sim.Host
		t.Run("earlier", func(t *testing.T) { earlier = sim.New(t).Host("old", idle) })
		c := sim.New(t)
		a := c.Host("a", idle)
		for want, misuse := range map[string]func(){
			`sim: Host: there is already a host named "a"`: func() { c.Host("a", idle) },
			`differ only in case`:                          func() { c.Host("A", idle) },
			`"../a" cannot name a host`:                    func() { c.Host("../a", idle) },
			`"localhost" cannot name a host`:               func() { c.Addr("localhost", 80) },
			`"10.0.0.1" cannot name a host`:                func() { c.Addr("10.0.0.1", 80) },
			`sim: Host: main is nil`:                       func() { c.Host("b", nil) },
			`sim: Addr: 65536 is not a port`:               func() { c.Addr("a", 65536) },
			`sim: New: the run already has a cluster`:      func() { sim.New(t) },
			`sim: Partition: want at least one host`:       func() { c.Partition() },
			`sim: Cut: a host is nil`:                      func() { c.Cut(a, nil) },
			`cannot be cut off from itself`:                func() { c.Cut(a, a) },
			`host "old" belongs to another cluster`:        func() { c.Chaos(sim.Kills(earlier)) },
			`its cluster belongs to an earlier run`:        earlier.Kill,
			`a Fault must come from a function`:            func() { c.Chaos(sim.Fault{}) },
		} {
			assert.Contains(t, panicOf(misuse), want)
		}
		assert.Contains(t, panicOf(func() {
			for i := range 33 {
				c.Addr(fmt.Sprint("host", i), 80)
			}
		}), "at most 32 hosts")
	}, sched.Runs(3))
}

// fatalRecorder keeps the message of Fatal.
type fatalRecorder struct {
	testing.TB
	message chan string
}

func (r fatalRecorder) Fatal(args ...any) {
	r.message <- fmt.Sprint(args...)
	runtime.Goexit()
}

func TestNewOutsideARun(t *testing.T) {
	r := fatalRecorder{t, make(chan string)}
	go sim.New(r)
	require.Contains(t, <-r.message, "sim.New was called outside a body given to sched.Explore")
}
