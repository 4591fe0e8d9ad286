package sim

import (
	"time"

	"github.com/racerepro/racerepro/internal/bridge"
	"github.com/racerepro/racerepro/internal/inproc/abi"
)

// Host is one machine, with an address, a disk, a clock and one process.
//
// A host that is inside a lock which it shares with others, as package log's is, first runs on to its
// release when it is killed, powered off or paused. Those methods return once it has stopped.
type Host struct {
	cluster   *Cluster
	name, dir string
}

// Host starts main on a new host. The host owns the goroutines, timers, finalizers, sockets, open files,
// mappings and file locks that come of it, and stays up when main returns. A panic or a call of os.Exit
// on it fails the test.
//
// The name is one that a resolver could look up, such as "db-1". A cluster has up to 32 hosts.
func (c *Cluster) Host(name string, main func(*Host)) *Host {
	if main == nil {
		misuse(abi.VerbHost, "main is nil")
	}
	h := &Host{cluster: c, name: name}
	reply := c.do(abi.Command{Verb: abi.VerbHost, Hosts: []string{name}, Main: func() { main(h) }})
	bridge.API.Unobserved(func() { h.dir = reply.Dir }) // main has yet to take its first step
	return h
}

// Name returns the name that the host was given.
func (h *Host) Name() string { return h.name }

// Dir returns the host's disk: a folder that is empty at first, outlives restarts, and is removed after the run.
func (h *Host) Dir() string { return h.dir }

func (h *Host) do(verb string, amount int64) {
	h.cluster.do(abi.Command{Verb: verb, Hosts: []string{h.name}, Amount: amount})
}

// Kill ends the host's process, with no deferred call and no finalizer. What it wrote stays, synced or
// not, and its connections are reset. It stays down until [Host.Restart]. On the host itself, Kill does not return.
func (h *Host) Kill() { h.do(abi.VerbKill, 0) }

// PowerOff is [Host.Kill], but what was not synced may be lost or torn, and peers hear nothing until the
// host is back. The search picks what is lost.
func (h *Host) PowerOff() { h.do(abi.VerbPowerOff, 0) }

// Restart runs main again, and first kills the host if it is up.
func (h *Host) Restart() { h.do(abi.VerbRestart, 0) }

// Pause makes the host's goroutines stand still until [Host.Resume], while time goes on. It does nothing to a host that is down.
func (h *Host) Pause() { h.do(abi.VerbPause, 0) }

// Resume lets a paused host go on.
func (h *Host) Resume() { h.do(abi.VerbResume, 0) }

// SkewClock sets the host's wall clock to be d ahead of true time, or behind if d is negative. That outlasts restarts.
// Timers and the monotonic clock are not affected, as on a real machine.
func (h *Host) SkewClock(d time.Duration) { h.do(abi.VerbSkew, int64(d)) }
