package engine

// The faults that Cluster.Chaos allows.
//
// The end of every step is a chance for an outage: a kill, a power cut, a pause or a partition. The other
// kinds strike within a step, where the disk or the network offers it.

import (
	"slices"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/hosts"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
)

type chaos struct {
	// calls counts those of Chaos, which numbers them from 1.
	calls   int
	threats []threat
	// threatened sums up threats, and outageKinds holds the kinds of outage among them.
	threatened  [hosts.FaultCount]hosts.Set
	outageKinds strategy.Kinds
	// outages are those in progress.
	outages []*outage
	// offered is the step after which there was last a chance, and mattered the last that wrote, synced or sent.
	offered, mattered int
	// struck holds the outages that have been picked, for the driver to begin.
	struck []*outage
}

type threat struct {
	call int
	kind hosts.Fault
	on   hosts.Set
}

type outage struct {
	hosts.Outage
	at   model.Place
	call int
	// end restarts, resumes or heals, and stopTimer keeps that from happening by itself.
	end, stopTimer func()
}

func (c *chaos) sumUp() {
	c.threatened, c.outageKinds = [hosts.FaultCount]hosts.Set{}, 0
	for _, t := range c.threats {
		c.threatened[t.kind] |= t.on
		if t.kind.IsOutage() {
			c.outageKinds |= strategy.Only(t.kind)
		}
	}
}

// afterStep comes at the end of each of g's steps, before g arrives at its next operation.
func (r *run) afterStep(g *goroutine) {
	c := &r.cluster.chaos
	g.paysForCall = g.Op == abi.OpSleep && g.State == abi.Held && g.status == ready // the driver makes this point
	if r.faults.described != nil {
		r.tellFault()
	}
	if c.outageKinds == 0 || c.offered == r.steps || g.resident {
		return
	}
	c.offered = r.steps
	kind, strikes := r.offer(c.outageKinds, g.site.Fine+g.lifeKey(), r.weightOfStep(g))
	if strikes {
		r.injectDrawn(kind, g.host)
	} else if len(r.faults.following) > 0 {
		r.injectGiven()
	}
}

// weightOfStep favours the steps that leave a new state: on a disk or on the wire, or one that lasts, since
// every goroutine now waits. Nearly all real faults meet the latter, such as an answer whose write is not yet synced.
func (r *run) weightOfStep(g *goroutine) int {
	allWait := r.readyCount == 0 || r.readyCount == 1 && g.status == ready && g.Op == abi.OpSleep && !g.paysForCall
	switch {
	case r.cluster.chaos.mattered == r.steps || allWait && !shared.Born:
		return strategy.Heavy
	case g.site.Innermost >= model.Dependency && g.host != nil:
		return strategy.Medium
	}
	return strategy.Light
}

func (r *run) injectDrawn(kind hosts.Fault, stepper *host) {
	c := r.cluster
	o, drawn := c.drawOutage(kind, stepper)
	if !drawn {
		return
	}
	r.inject(o, model.AfterStep(r.moment.Place))
	company := c.drawCompany(o)
	for _, h := range c.all {
		if company.Has(h.Index) {
			o.Hosts = hosts.Just(h.Index)
			r.inject(o, model.AlsoAfterStep(r.moment.Place, h.Name))
		}
	}
}

func (r *run) injectGiven() {
	for _, d := range r.faults.following[r.moment.Place] {
		o, valid := hosts.OutageOf(d.Pick)
		if valid {
			r.inject(o, d.Place)
		}
	}
}

// inject has the driver begin an outage, unless no Chaos allows it now.
func (r *run) inject(o hosts.Outage, at model.Place) {
	c := &r.cluster.chaos
	if !r.cluster.allows(o) {
		return
	}
	r.depart(at, o.Pick())
	threat := slices.IndexFunc(c.threats, func(t threat) bool { return t.kind == o.Kind && t.on&o.Hosts != 0 })
	c.struck = append(c.struck, &outage{Outage: o, at: at, call: c.threats[threat].call})
	r.alert = true
}

// exposed returns the hosts that an outage of this kind could strike now.
func (c *cluster) exposed(kind hosts.Fault) hosts.Set {
	return c.chaos.threatened[kind] & c.having(func(h *host) bool {
		if kind == hosts.Partition {
			return h.State != hosts.Planned
		}
		ordered := slices.ContainsFunc(c.orders, func(o *hostOrder) bool { return o.host == h })
		// What the test has paused stays so.
		return h.State == hosts.Up && !ordered && (!h.paused || h.outage != nil && kind != hosts.Pause)
	})
}

func (c *cluster) created() hosts.Set {
	return c.having(func(h *host) bool { return h.State != hosts.Planned })
}

func (c *cluster) allows(o hosts.Outage) bool {
	if o.Hosts&^c.exposed(o.Kind) != 0 {
		return false
	}
	return o.Kind != hosts.Partition || o.Shape == hosts.OneLink || c.created()&^o.Hosts != 0
}

// drawOutage mostly strikes the host whose step has just ended, since it is that step which made the moment.
func (c *cluster) drawOutage(kind hosts.Fault, stepper *host) (o hosts.Outage, ok bool) {
	exposed := c.exposed(kind)
	if exposed == 0 {
		return o, false
	}
	anyOf := func(set hosts.Set) hosts.Set { return set.Nth(injector.Below(set.Len())) }
	o = hosts.Outage{Kind: kind, Hosts: anyOf(exposed), Length: injector.Below(len(hosts.Lengths))}
	if stepper != nil && exposed.Has(stepper.Index) && !injector.OneIn(4) {
		o.Hosts = hosts.Just(stepper.Index)
	}
	if kind != hosts.Partition {
		return o, true
	}
	o.Shape = [...]hosts.Shape{hosts.BothWays, hosts.BothWays, hosts.BothWays, hosts.Outbound, hosts.Inbound, hosts.OneLink}[injector.Below(6)]
	others := exposed &^ o.Hosts
	switch {
	case o.Shape == hosts.OneLink && others == 0:
		o.Shape = hosts.BothWays
	case o.Shape == hosts.OneLink:
		o.Hosts |= anyOf(others)
	case injector.OneIn(2):
		if side := o.Hosts | others&hosts.Set(injector.Roll()); side != c.created() {
			o.Hosts = side
		}
	}
	return o, true
}

// drawCompany returns the hosts that die together with o's. Replicas that trust each other not to are
// common, and faults that come one by one would hardly ever show it.
func (c *cluster) drawCompany(o hosts.Outage) hosts.Set {
	if o.Kind != hosts.Kill && o.Kind != hosts.PowerCut {
		return 0
	}
	others := c.exposed(o.Kind) &^ o.Hosts
	switch injector.Below(8) {
	case 0:
		return others
	case 1:
		return others & hosts.Set(injector.Roll())
	}
	return 0
}

// attendCluster is the driver's part, after a step that has raised the alert.
func (r *run) attendCluster() {
	struck := r.cluster.chaos.struck
	r.cluster.chaos.struck = nil
	for _, o := range struck {
		r.beginOutage(o)
	}
	r.carryOutOrders()
}

func (r *run) beginOutage(o *outage) {
	c := r.cluster
	if o.Kind == hosts.Partition {
		k := &cut{oneWay: o.Shape == hosts.Outbound || o.Shape == hosts.Inbound}
		k.from, k.to = o.Sides(c.created())
		r.sever(k, true)
		r.letLast(o, func() { r.mend(k) })
		return
	}
	h := c.all[o.Hosts.First()]
	r.give(&hostOrder{host: h, chaos: o.call, carryOut: func() {
		c.takeOver(h)
		end := r.restart
		if o.Kind == hosts.Pause {
			end = r.resume
			r.pause(h, true)
		} else {
			r.bringDown(h, o.Kind, o.at, true)
		}
		h.outage = o
		r.letLast(o, func() {
			h.outage = nil
			end(h)
		})
	}})
}

// letLast has end called when an outage that has just begun has lasted its time.
func (r *run) letLast(o *outage, end func()) {
	c := &r.cluster.chaos
	length := hosts.Lengths[o.Length]
	if described := r.faults.described; described != nil && described.Kind != model.FaultDown {
		described.Detail = "for " + time.Duration(length).String()
	}
	r.tellFault()
	c.outages = append(c.outages, o)
	o.end = func() {
		c.forget(o)
		end()
	}
	o.stopTimer = r.after(length, o.end)
}

func (c *chaos) forget(o *outage) {
	o.stopTimer()
	c.outages = slices.DeleteFunc(c.outages, func(other *outage) bool { return other == o })
}

// takeOver keeps h's outage from ending by itself, since something else now decides about h.
func (c *cluster) takeOver(h *host) {
	if h.outage != nil {
		c.chaos.forget(h.outage)
		h.outage = nil
	}
}

// calm withdraws the threats of one call of Chaos, and ends its outages.
func (r *run) calm(call int) {
	c := r.cluster
	c.chaos.threats = slices.DeleteFunc(c.chaos.threats, func(t threat) bool { return t.call == call })
	c.chaos.sumUp()
	c.withdraw(func(o *hostOrder) bool { return o.chaos == call })
	for _, o := range slices.Clone(c.chaos.outages) {
		if o.call == call {
			o.end()
		}
	}
	r.announce(hosts.Calmed, nil)
}

// strikes is a chance that a disk or the network offers.
func (r *run) strikes(kind hosts.Fault, ways int, on, peer *hosts.Host) (way int) {
	c, g := r.cluster, r.last
	var involved hosts.Set
	for _, h := range [...]*hosts.Host{on, peer} {
		if h != nil {
			involved |= hosts.Just(h.Index)
		}
	}
	// Between two steps, as when a timer delivers something, g may be dead and its record another's.
	if involved&c.chaos.threatened[kind] == 0 || g.status == ended {
		return 0
	}
	way = r.strikesIn(g, g.site, kind, "", ways)
	if way == 0 || !r.traced {
		return way
	}
	fault := model.Fault{Hosts: c.names(involved), Injected: true}
	fault.What = kind.String() + " on " + fault.Hosts[0]
	if len(fault.Hosts) == 2 {
		fault.What = kind.String() + " between " + on.Name + " and " + peer.Name
	}
	r.describeFault(fault)
	return way
}
