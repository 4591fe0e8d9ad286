package engine

// The calls of package sim.

import (
	"slices"
	"strconv"
	"time"
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/hosts"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// Sim is what packages sim and sched do with hosts and faults.
var Sim = abi.Sim{Do: do, Maybe: maybe}

func do(command abi.Command) (reply abi.Reply, problem string) {
	if command.Verb != abi.VerbAddress {
		rt.Point(abi.OpCheck, uintptr(unsafe.Pointer(&clusters)))
	}
	g := enter()
	reply, problem = r.obey(g, &command)
	r.tellFault()
	waits := g.awaitedOrders > 0
	rt.Show()
	if waits {
		rt.Suspend()
		abi.Collector.FollowAll() // what a host did before it stopped is no longer concurrent
	}
	return reply, problem
}

func (r *run) obey(g *goroutine, command *abi.Command) (reply abi.Reply, problem string) {
	c := r.cluster
	switch {
	case g == &driver && command.Verb != abi.VerbAddress:
		return reply, "an invariant must change nothing"
	case command.Verb == abi.VerbNew && c != nil && !c.ended:
		return reply, "the run already has a cluster, and can have only one at a time"
	case command.Verb == abi.VerbNew && !revised():
		return reply, "the recording or seed is older than package sim"
	case command.Verb == abi.VerbNew:
		r.beginCluster(g.site)
		return abi.Reply{Number: clusters}, ""
	case c == nil || c.number != command.Cluster:
		return reply, "its cluster belongs to an earlier run or test: call sim.New inside the body"
	}
	named := make([]*host, len(command.Hosts))
	for i, name := range command.Hosts {
		named[i], problem = c.named(name)
		if problem != "" {
			return reply, problem
		}
	}
	switch {
	case command.Verb == abi.VerbAddress:
		reply.IP = named[0].IP()
	case c.ended && (command.Verb == abi.VerbHost || command.Verb == abi.VerbRestart):
		problem = "the cluster's test has returned"
	case c.ended: // nothing is left to act on
	case command.Verb == abi.VerbHost:
		problem = r.createHost(g, named[0], command.Main)
		reply.Dir = named[0].Dir
	case command.Verb == abi.VerbChaos:
		reply.Number = r.beginChaos(g, command.Threats)
	default:
		problem = r.act(g, command, named)
	}
	return reply, problem
}

func (r *run) createHost(g *goroutine, h *host, main func()) (problem string) {
	if h.State != hosts.Planned {
		return "there is already a host named " + strconv.Quote(h.Name)
	}
	if soloist := r.faults.schedule.Soloist; soloist != "" && soloist != h.Name {
		main = func() {}
	}
	h.main, h.created, h.test = main, g.site, g.test
	rt.Publish(&g.G) // for the race detector, every start follows this call
	h.State = hosts.Dead
	r.announce(hosts.Created, h)
	r.start(h)
	return ""
}

func (r *run) beginChaos(g *goroutine, threats []abi.Threat) (number int) {
	c := r.cluster
	c.chaos.calls++
	if r.listing {
		r.unvaried("which faults strike, which an exhaustive search does not try", g.site)
		return c.chaos.calls
	}
	for _, t := range threats {
		on := hosts.Everyone
		if len(t.Hosts) > 0 {
			on = c.having(func(h *host) bool { return slices.Contains(t.Hosts, h.Name) })
		}
		c.chaos.threats = append(c.chaos.threats, threat{call: c.chaos.calls, kind: hosts.Fault(t.Kind), on: on})
	}
	c.chaos.sumUp()
	return c.chaos.calls
}

// act carries out the verbs that have no reply.
func (r *run) act(g *goroutine, command *abi.Command, named []*host) (problem string) {
	c := r.cluster
	switch command.Verb {
	case abi.VerbKill:
		r.orderDown(g, named[0], hosts.Kill, func() {})
	case abi.VerbPowerOff:
		r.orderDown(g, named[0], hosts.PowerCut, func() {})
	case abi.VerbRestart:
		rt.Publish(&g.G)
		r.orderDown(g, named[0], hosts.Kill, func() { r.restart(named[0]) })
	case abi.VerbPause:
		r.orderFor(g, named[0], func() {
			if named[0].State == hosts.Up {
				c.takeOver(named[0])
				r.pause(named[0], false)
			}
		})
	case abi.VerbResume:
		rt.Publish(&g.G)
		if named[0].paused {
			c.takeOver(named[0])
			r.resume(named[0])
		}
	case abi.VerbSkew:
		r.skew(named[0], command.Amount)
	case abi.VerbPartition:
		side := c.having(func(h *host) bool { return slices.Contains(named, h) })
		r.sever(&cut{from: side, to: hosts.Everyone &^ side}, false)
	case abi.VerbCut:
		r.sever(&cut{from: hosts.Just(named[0].Index), to: hosts.Just(named[1].Index), oneWay: true}, false)
	case abi.VerbHeal:
		for len(c.cuts) > 0 {
			r.mend(c.cuts[0])
		}
	case abi.VerbCalm:
		r.calm(int(command.Amount))
	case abi.VerbEnd:
		r.shutDown(g)
	default:
		return "this racerepro is older than the test's package sim: install a newer one"
	}
	return ""
}

// orderFor gives an order, and has g wait for it.
func (r *run) orderFor(g *goroutine, h *host, carryOut func()) {
	g.awaitedOrders++
	id := g.ID
	r.give(&hostOrder{host: h, carryOut: func() {
		carryOut()
		if g.ID != id || g.status != blocked { // it has died, perhaps of this
			return
		}
		g.awaitedOrders--
		if g.awaitedOrders == 0 {
			r.wake(g)
		}
	}})
}

func (r *run) orderDown(g *goroutine, h *host, kind hosts.Fault, then func()) {
	at := r.placeOf(g, g.site, kind.String())
	r.orderFor(g, h, func() {
		r.cluster.takeOver(h)
		r.faults.prepare()
		injector.Lean()
		r.bringDown(h, kind, at, false)
		if !r.cluster.ended {
			then()
		}
	})
}

func (r *run) skew(h *host, d int64) {
	h.Skew, h.life.Skew = d, d
	r.describeFault(model.Fault{Hosts: []string{h.Name}, What: "the clock of " + h.Name + " is set off by " + time.Duration(d).String()})
}

// shutDown kills every host, once the test has returned. None dies until all stand still, or they would see each other do so.
func (r *run) shutDown(g *goroutine) {
	c := r.cluster
	c.ended = true
	c.chaos.threats = nil
	c.chaos.sumUp()
	c.withdraw(func(o *hostOrder) bool { return o.chaos != 0 })
	for len(c.chaos.outages) > 0 {
		c.chaos.forget(c.chaos.outages[0])
	}
	running := len(c.all)
	for _, h := range c.all {
		h.outage = nil
		r.orderFor(g, h, func() {
			r.standStill(h)
			running--
			if running == 0 {
				r.killAll()
			}
		})
	}
}
