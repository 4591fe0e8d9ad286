// Package sim runs real servers, unmodified, on simulated hosts that can be killed, lose power, stand still and
// be cut off. It is used inside a body of sched.Explore, sched.Find or prop.Check:
//
//	sched.Explore(t, func(t *testing.T) {
//		c := sim.New(t)
//		for _, name := range []string{"a", "b", "c"} {
//			c.Host(name, func(h *sim.Host) { serve(c.Addr(h.Name(), 7000), h.Dir()) })
//		}
//		calm := c.Chaos(sim.Partitions(), sim.PowerCuts())
//		runClients(t, c)
//		calm()
//		checkNothingWasLost(t, c)
//	})
//
// The servers use packages net and os as they always do. A fault is a choice like any other: the search tries
// it, and a failure is shrunk to the fewest faults and replays exactly.
//
// All hosts are in one process, so package-level variables are shared, and outlive a restart.
//
// It works on Linux, with amd64 or arm64. A misuse, such as two hosts of one name, panics with the reason.
// The project's docs/sim.md says what each fault does.
package sim

import (
	"fmt"
	"net/netip"
	"runtime"
	"testing"

	"github.com/racerepro/racerepro/internal/bridge"
	"github.com/racerepro/racerepro/internal/inproc/abi"
)

// Cluster is the hosts of one run, and the network between them. Its methods may be called from any goroutine of the run.
type Cluster struct{ number int }

// New returns a cluster with no hosts. From here on, nothing in the run reaches the real network.
//
// When the body has returned, every host is killed, which is no leak. That is one of t's cleanups, so
// those that are added later still find the hosts up. A run has one cluster at a time.
func New(t testing.TB) *Cluster {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Fatalf("sim.New: package sim needs Linux, and this is %s", runtime.GOOS)
	}
	if !bridge.InRun() {
		t.Fatal("sim.New" + outsideRun)
	}
	if bridge.Sim.Do == nil {
		t.Fatal("sim.New: this racerepro is older than package sim: install a newer one")
	}
	c := new(Cluster)
	c.number = c.do(abi.Command{Verb: abi.VerbNew}).Number
	t.Cleanup(func() { c.do(abi.Command{Verb: abi.VerbEnd}) })
	return c
}

const outsideRun = " was called outside a body given to sched.Explore, sched.Find or prop.Check"

func (c *Cluster) do(command abi.Command) abi.Reply {
	if !bridge.InRun() {
		panic("sim: " + command.Verb + outsideRun)
	}
	command.Cluster = c.number
	reply, problem := bridge.Sim.Do(command)
	if problem != "" {
		misuse(command.Verb, problem)
	}
	return reply
}

func misuse(verb, problem string) { panic("sim: " + verb + ": " + problem) }

// namesOf checks that the hosts are c's.
func (c *Cluster) namesOf(verb string, hosts ...*Host) []string {
	names := make([]string, len(hosts))
	for i, h := range hosts {
		if h == nil {
			misuse(verb, "a host is nil")
		} else if h.cluster != c {
			misuse(verb, fmt.Sprintf("host %q belongs to another cluster", h.name))
		}
		names[i] = h.name
	}
	return names
}

// Addr returns "ip:port" for the host with this name, also before that exists. From then on the name resolves too.
//
// Each host has its own localhost and its own ports. All addresses are within 127.0.0.0/8.
func (c *Cluster) Addr(name string, port int) string {
	if port != int(uint16(port)) {
		misuse(abi.VerbAddress, fmt.Sprintf("%d is not a port", port))
	}
	ip := c.do(abi.Command{Verb: abi.VerbAddress, Hosts: []string{name}}).IP
	return netip.AddrPortFrom(netip.AddrFrom4(ip), uint16(port)).String()
}

// Partition cuts these hosts off from all others, in both directions, until [Cluster.Heal]. The test's
// own goroutines are on no host, and reach all.
func (c *Cluster) Partition(side ...*Host) {
	if len(side) == 0 {
		misuse(abi.VerbPartition, "want at least one host")
	}
	c.do(abi.Command{Verb: abi.VerbPartition, Hosts: c.namesOf(abi.VerbPartition, side...)})
}

// Cut keeps what one host sends from reaching another, until [Cluster.Heal].
func (c *Cluster) Cut(from, to *Host) {
	names := c.namesOf(abi.VerbCut, from, to)
	if from == to {
		misuse(abi.VerbCut, fmt.Sprintf("host %q cannot be cut off from itself", from.name))
	}
	c.do(abi.Command{Verb: abi.VerbCut, Hosts: names})
}

// Heal mends all links, also those that [Cluster.Chaos] has cut.
func (c *Cluster) Heal() { c.do(abi.Command{Verb: abi.VerbHeal}) }
