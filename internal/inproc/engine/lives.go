package engine

// How a host starts, stands still and dies.
//
// A death or a pause is first an order. The driver carries it out between two steps, as soon as none of the
// host's goroutines is inside something that it shares with others: see sharing.go. Mostly that is at once.

import (
	"slices"
	"strconv"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/clock"
	"github.com/racerepro/racerepro/internal/inproc/hosts"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// grace is how long an order waits for a shared lock to be released. That covers many writes and syncs.
const grace = clock.Second

type hostOrder struct {
	host *host
	// carryOut does it, on the driver.
	carryOut func()
	// chaos is the number of the Chaos that gave it, or 0.
	chaos int
	// stopTimer is set once it has had to wait, and overdue once that has lasted for the grace.
	stopTimer func()
	overdue   bool
}

func (r *run) give(o *hostOrder) {
	r.cluster.orders = append(r.cluster.orders, o)
	r.alert = true
}

// carryOutOrders keeps the alert up while any has to wait. One host's orders stay in their order.
func (r *run) carryOutOrders() {
	c := r.cluster
	var busy hosts.Set
	for _, o := range slices.Clone(c.orders) {
		if busy.Has(o.host.Index) || !o.overdue && r.isInsideShared(o.host) {
			busy |= hosts.Just(o.host.Index)
			if o.stopTimer == nil {
				o.stopTimer = r.after(grace, func() { o.overdue = true })
			}
			continue
		}
		c.withdraw(func(other *hostOrder) bool { return other == o })
		o.carryOut()
		r.tellFault()
	}
	r.alert = r.alert || len(c.orders) > 0
}

func (c *cluster) withdraw(matches func(*hostOrder) bool) {
	c.orders = slices.DeleteFunc(c.orders, func(o *hostOrder) bool {
		withdrawn := matches(o)
		if withdrawn && o.stopTimer != nil {
			o.stopTimer()
		}
		return withdrawn
	})
}

// start runs h's main on a new goroutine, whose path is as in "db#2".
func (r *run) start(h *host) {
	lives++
	h.State = hosts.Up
	h.Life++
	h.life = &abi.Life{Host: h.Name, Key: " life " + strconv.Itoa(lives), Skew: h.Skew}
	path := model.LifePath(h.Name, h.Life)
	if earlier := r.cluster.earlier; earlier > 0 {
		path = strconv.Itoa(earlier+1) + "/" + path
	}
	h.key = uint32(model.Hash(path))
	h.finalizers = errands{name: path + " finalizers", host: h}
	h.cleanups = errands{name: path + " cleanups", host: h}
	r.outcome.Restarted = r.outcome.Restarted || h.Life > 1
	r.announce(hosts.Started, h)
	rt.Spawn(h.main)
	g := r.newGoroutine(lineage{path: path, hash: model.Hash(path), host: h, test: h.test}, h.created)
	rt.TakeBorn(&g.G)
	g.rename(h.Name)
	r.observer.enabled(g)
}

// restart starts a host that is down.
func (r *run) restart(h *host) {
	if r.faults.schedule.Rehearsal { // it is still up
		return
	}
	r.describeFault(model.Fault{Kind: model.FaultUp, Hosts: []string{h.Name}, What: h.Name + " restarts"})
	r.tellFault()
	r.start(h)
}

// bringDown kills h or cuts its power. The fault has a place, for the sake of its outcomes.
func (r *run) bringDown(h *host, kind hosts.Fault, at model.Place, injected bool) {
	event, what := hosts.Killed, "kill of "
	if kind == hosts.PowerCut {
		event, what = hosts.PoweredOff, "power cut on "
	}
	if h.State == hosts.Off || h.State == hosts.Dead && kind == hosts.Kill || r.faults.schedule.Rehearsal {
		return
	}
	r.beginFault(at)
	r.describeFault(model.Fault{Kind: model.FaultDown, Hosts: []string{h.Name}, What: what + h.Name, Injected: injected})
	r.kill(h, event)
}

// kill takes away all that h owns.
func (r *run) kill(h *host, how hosts.Event) {
	r.lookForBlockedByHost()
	var doomed goroutines
	for _, g := range r.all {
		if g.host == h && g.status != ended {
			doomed = append(doomed, g)
		}
	}
	r.pollers.dropIf(func(_ int, g *goroutine) bool { return g.host == h })
	r.stopTimersOf(h)
	r.disownLocks(h, doomed)
	for _, g := range doomed {
		r.discard(g)
	}
	r.locks.reopenQueues()
	h.paused = false
	h.State = hosts.Dead
	if how == hosts.PoweredOff {
		h.State = hosts.Off
	}
	h.finalizers, h.cleanups = errands{}, errands{}
	r.announce(how, h)
	r.pollers.wakeReady(r, true)
	if r.process != nil {
		r.process.ties.forget(h)
	}
}

func (r *run) killAll() {
	for _, h := range r.cluster.all {
		// One that is off must be heard to have died too, or the test's connections to it would be leaks.
		if h.State == hosts.Up || h.State == hosts.Off {
			r.kill(h, hosts.Killed)
		}
	}
}

func (r *run) stopTimersOf(h *host) {
	var owned []*timer
	r.clock.Each(func(t *timer) {
		if t.Event.host == h {
			owned = append(owned, t)
		}
	})
	for _, t := range owned {
		r.clock.Remove(t)
	}
}

// discard ends g where it stands.
func (r *run) discard(g *goroutine) {
	r.clock.Remove(&g.sleep)
	if g.status == queued {
		r.locks.letThrough(r.locks.find(g.Sync), g)
	}
	if g.status == ready {
		r.unready(g, ended)
	}
	if g.Hidden { // an errand's, which was never counted
		shared.Live++
	}
	if r.fairness.heir == g {
		r.fairness.heir = nil
	}
	if g.status == away {
		*r.outside.countOf(g)--
		r.inexact("a host dies while it waits for the operating system, which racerepro cannot stop", g.site)
		r.spoiled = r.spoiled || g.Loops
	} else {
		leaveGroup(g)
	}
	if g.status == away || !rt.Discard(&g.G) {
		g = r.freeze(g)
	}
	g.Sync, g.Gate, g.killed = nil, nil, true
	r.retire(g)
}

// leaveGroup takes back g's part in a WaitGroup's count of waiters, which others may go on using.
func leaveGroup(g *goroutine) {
	if g.State == abi.Blocked && g.Op == abi.OpGroupWait && g.Sync != nil {
		*(*uint64)(g.Sync)--
	}
}

// freeze leaves g's record to the hooks, which still point to it, and returns a copy that takes its slot.
func (r *run) freeze(g *goroutine) *goroutine {
	standIn := new(goroutine)
	*standIn = *g
	standIn.Channels, standIn.holds = nil, nil
	r.all[g.Slot] = standIn
	g.status, g.Hidden = frozen, true
	abandoned++
	return standIn
}

func (r *run) pause(h *host, injected bool) {
	if h.State != hosts.Up || h.paused {
		return
	}
	r.describeFault(model.Fault{Kind: model.FaultPause, Hosts: []string{h.Name}, What: "pause of " + h.Name, Injected: injected})
	r.standStill(h)
}

func (r *run) standStill(h *host) {
	h.paused = h.State == hosts.Up
	for _, g := range r.all {
		switch {
		case g.host != h:
		case g.status == queued:
			r.locks.letThrough(r.locks.find(g.Sync), g)
		case g.status == ready:
			r.unready(g, paused)
		}
	}
}

// holdBack stands in for makeReady while g's host is paused.
func (r *run) holdBack(g *goroutine) {
	if g.status == queued {
		r.observer.moving(g, paused)
	}
	g.status = paused
}

func (r *run) resume(h *host) {
	if !h.paused {
		return
	}
	r.lookForBlockedByHost()
	r.describeFault(model.Fault{Kind: model.FaultUp, Hosts: []string{h.Name}, What: h.Name + " resumes"})
	r.tellFault()
	h.paused = false
	for _, g := range r.all {
		if g.host == h && g.status == paused {
			r.makeReady(g)
		}
	}
}
