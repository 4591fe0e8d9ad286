// Package hosts is what the engine, the disks and the network share of a run's simulated machines.
//
// The engine owns their goroutines and timers, and decides when a fault strikes. It tells the disks and
// the network what has happened through Listen, and they ask it about faults of their own through Strikes.
// Only the goroutine whose turn it is may use the package.
package hosts

import (
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/abi"
)

// Host is one machine. It lasts for the run, through all its restarts.
type Host struct {
	Name string
	// Index counts the hosts in the order in which the run first named them, from 0.
	Index int
	State State
	// Life counts the times that it has been started.
	Life int
	// Skew is how far its wall clock is ahead, in nanoseconds.
	Skew int64
	// Dir is its disk. Whoever listens for Created sets it.
	Dir string
}

// State says whether a host runs.
type State uint8

// The states. A paused host is Up, since its kernel still answers.
const (
	Planned State = iota // it has an address, and has not been created yet
	Up
	Dead // its process is gone, and its kernel still answers
	Off
)

// Most is how many hosts a run may have. A recording then holds a set of them in a number that JSON readers keep exact.
const Most = 32

// IP is the host's address. It is within 127.0.0.0/8, and none that a program would use by habit.
func (h *Host) IP() [4]byte { return [4]byte{127, 77, 0, byte(1 + h.Index)} }

// ValidName reports whether a resolver would look name up, and it is safe as the name of a folder.
func ValidName(name string) bool {
	const longest = 63
	isLetter := func(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || r == '_' }
	isOdd := func(r rune) bool { return !isLetter(r) && (r < '0' || r > '9') && r != '-' }
	for label := range strings.SplitSeq(name, ".") {
		if label == "" || strings.ContainsFunc(label, isOdd) || strings.Trim(label, "-") != label {
			return false
		}
	}
	return len(name) <= longest && strings.ContainsFunc(name, isLetter) && !strings.EqualFold(name, "localhost")
}

// Cluster holds the hosts of one run, and the links between them.
type Cluster struct {
	Hosts []*Host
	// cuts counts, for each direction between two hosts, the faults that sever it.
	cuts [Most][Most]int32
}

// Current is the cluster of the run in progress. It is nil until the run calls sim.New.
var Current *Cluster

// Named returns the host with this name, or nil.
func (c *Cluster) Named(name string) *Host {
	return c.find(func(h *Host) bool { return h.Name == name })
}

// At returns the host with this address, or nil.
func (c *Cluster) At(ip [4]byte) *Host { return c.find(func(h *Host) bool { return h.IP() == ip }) }

func (c *Cluster) find(matches func(*Host) bool) *Host {
	i := slices.IndexFunc(c.Hosts, matches)
	if i < 0 {
		return nil
	}
	return c.Hosts[i]
}

// Reaches reports whether the link in this direction is whole. A nil host stands for the test's own
// goroutines, whose links always are.
func (c *Cluster) Reaches(from, to *Host) bool {
	return from == nil || to == nil || c.cuts[from.Index][to.Index] == 0
}

// Sever adds change to the number of faults that cut each link from one set to another.
func (c *Cluster) Sever(from, to Set, change int32) {
	for i := range Most {
		for j := range Most {
			if from.Has(i) && to.Has(j) && i != j {
				c.cuts[i][j] += change
			}
		}
	}
}

// Cut severs one direction of a link, until as many calls of Mend have followed.
func (c *Cluster) Cut(from, to *Host) { c.Sever(Just(from.Index), Just(to.Index), +1) }

// Mend undoes one Cut.
func (c *Cluster) Mend(from, to *Host) { c.Sever(Just(from.Index), Just(to.Index), -1) }

// Event is a change in a cluster.
type Event uint8

// The events. The host's State is already the new one.
const (
	Begun      Event = iota // the run has called sim.New; it comes with no host
	Created                 // before the host's first start
	Started                 // before each call of its main
	Killed                  // its goroutines and timers are gone, and its finalizers will never run
	PoweredOff              // likewise; it may follow Killed
	Relinked                // Reaches has changed for some hosts; it comes with no host
	Calmed                  // a Chaos has been ended, so what its faults hold back is to be let go; it comes with no host
	Ended                   // the run is over, and every host has been Killed; it comes with no host
)

var listeners []func(Event, *Host)

// Listen has f told of every event in every run. It is for init functions.
//
// f is called between two steps, unseen by the hooks and the race detector: its system calls go straight
// to the kernel. It may wake goroutines, and must not block.
func Listen(f func(Event, *Host)) { listeners = append(listeners, f) }

// Announce tells the listeners.
func Announce(e Event, h *Host) {
	for _, f := range listeners {
		f(e, h)
	}
}

// Engine is what the disks and the network may ask of the run, while Current is set. They may do so from
// a controlled goroutine, from the driver or from a listener.
var Engine struct {
	// Of returns g's host. It is nil for the test's own goroutines, and for a nil g.
	Of func(g *abi.G) *Host
	// Strikes offers the step in progress as a chance for a fault, on a host or between two. It returns 0 for
	// no fault, or else which of its ways the fault takes, from 1 to ways. Nil hosts are passed over.
	Strikes func(kind Fault, ways int, on, peer *Host) int
	// Outcome picks one of n outcomes of the fault that has just struck. Let 0 do the least harm, and n-1 the most.
	Outcome func(n int) int
	// Describe adds a clause, such as "lost: the last 512 bytes of log", to that fault's sentence. It calls
	// clause only if the run is recorded.
	Describe func(clause func() string)
	// Matters says that the step in progress has changed a disk, synced it or sent something. Faults favour such steps.
	Matters func()
	// After calls f as it would a listener, once so many virtual nanoseconds have passed, unless stop or the
	// end of the run comes first.
	After func(d int64, f func()) (stop func())
	// Step identifies the step in progress. Delivered notes that this one has received what that one sent.
	Step      func() int
	Delivered func(sentIn, bytes int)
}
