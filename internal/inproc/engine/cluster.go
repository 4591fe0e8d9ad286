package engine

// A run's simulated hosts, and what the disks and the network may ask about them.
//
// A goroutine has the host of the one that started it, and a timer or a finalizer that of the one that set
// it. A run with no cluster pays one comparison for each step.

import (
	"strconv"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/clock"
	"github.com/racerepro/racerepro/internal/inproc/hosts"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

type host struct {
	hosts.Host
	main func()
	// created is the call that made it, and test the test that made that call.
	created *site
	test    string
	// life is the latest, and key stands for it among the sites of chances.
	life *abi.Life
	key  uint32
	// paused keeps its goroutines from the strategy.
	paused bool
	// outage is the injected fault that it suffers from, if any.
	outage *outage
	// Like a process, it runs its own finalizers and cleanups.
	finalizers, cleanups errands
}

type cluster struct {
	hosts.Cluster
	// number is unique in the process, so that a handle from an earlier run is known for one.
	number int
	// all is by index, like Hosts.
	all []*host
	// earlier counts the run's clusters before this one.
	earlier int
	ended   bool
	// orders are the deaths and pauses that wait for their moment.
	orders []*hostOrder
	cuts   []*cut
	chaos  chaos
	// doubt says why a failure from here on may be the simulation's doing.
	doubt model.Remark
}

// These count for the whole process.
var clusters, lives int

func (r *run) beginCluster(at *site) {
	earlier := 0
	if r.cluster != nil {
		earlier = r.cluster.earlier + 1
		hosts.Announce(hosts.Ended, nil)
	}
	clusters++
	r.cluster = &cluster{number: clusters, earlier: earlier}
	hosts.Current = &r.cluster.Cluster
	r.locks.hosted = true
	r.unlist("what simulated hosts do", at)
	r.announce(hosts.Begun, nil)
}

// endCluster comes at the end of the run, and kills what a run that was cut short has left.
func (r *run) endCluster() {
	r.audience = audience{observer: unconcerned{}}
	r.locks.audience = r.audience
	r.killAll()
	r.announce(hosts.Ended, nil)
	hosts.Current, r.cluster = nil, nil
}

// announce tells the disks and the network, and readies whoever they wake.
func (r *run) announce(e hosts.Event, h *host) {
	if h == nil {
		hosts.Announce(e, nil)
	} else {
		hosts.Announce(e, &h.Host)
	}
	r.takeAllWoken()
}

func (r *run) takeAllWoken() {
	woken := shared.Woken
	shared.Woken = nil
	r.takeWoken(woken)
}

// named returns the host with this name, which gets its address now if it has none.
func (c *cluster) named(name string) (h *host, problem string) {
	for _, h := range c.all {
		if h.Name == name {
			return h, ""
		}
		if strings.EqualFold(h.Name, name) {
			return nil, "the names " + strconv.Quote(h.Name) + " and " + strconv.Quote(name) + " differ only in case, so they would resolve alike"
		}
	}
	if !hosts.ValidName(name) {
		return nil, strconv.Quote(name) + ` cannot name a host: want letters, digits, "-", "_" and ".", as in "db-1", and not "localhost" or an address`
	}
	if len(c.all) == hosts.Most {
		return nil, "a cluster can have at most " + strconv.Itoa(hosts.Most) + " hosts"
	}
	h = &host{Host: hosts.Host{Name: name, Index: len(c.all)}}
	c.all = append(c.all, h)
	c.Hosts = append(c.Hosts, &h.Host)
	return h, ""
}

// names lists the members of a set that have a name.
func (c *cluster) names(set hosts.Set) (names []string) {
	for _, h := range c.all {
		if set.Has(h.Index) {
			names = append(names, h.Name)
		}
	}
	return names
}

// absentees ends a sentence about a wait with the hosts that cannot end it. c may be nil.
func (c *cluster) absentees() (clause string) {
	if c == nil || c.ended {
		return ""
	}
	for _, h := range c.all {
		switch {
		case h.paused:
			clause += "; host " + h.Name + " is paused"
		case h.State == hosts.Dead || h.State == hosts.Off:
			clause += "; host " + h.Name + " is down"
		}
	}
	return clause
}

// having returns the set of hosts that pass a test.
func (c *cluster) having(test func(*host) bool) (set hosts.Set) {
	for _, h := range c.all {
		if test(h) {
			set |= hosts.Just(h.Index)
		}
	}
	return set
}

// machine returns g's host as the disks and the network know it, or nil.
func (g *goroutine) machine() *hosts.Host { return machineOf(&g.G) }

func (g *goroutine) lifeKey() uint32 {
	if g.host == nil {
		return 0
	}
	return g.host.key
}

// logged returns a message of g's as a report shows it.
func (g *goroutine) logged(text string) string {
	if g.host == nil {
		return text
	}
	return "[" + g.host.Name + "] " + text
}

// after calls f on the driver once d has passed, unless stop comes first.
func (r *run) after(d int64, f func()) (stop func()) {
	t := &timer{When: clock.Later(shared.Now, d), Owner: none, Event: alarm{call: f, site: nowhere, setIn: r.steps}}
	r.clock.Add(t, shared.Now)
	return func() {
		r.clock.Remove(t)
		t.Event.call = func() {} // it may be due together with the timer that stops it
	}
}

func hookHosts() {
	e := &hosts.Engine
	e.Strikes = func(kind hosts.Fault, ways int, on, peer *hosts.Host) int {
		rt.Hide()
		defer rt.Show()
		return r.strikes(kind, ways, on, peer)
	}
	e.Outcome = func(n int) int {
		rt.Hide()
		defer rt.Show()
		return r.outcomeOfFault(n)
	}
	e.Describe = func(clause func() string) {
		rt.Hide()
		defer rt.Show()
		r.addClause(clause)
	}
	e.After = func(d int64, f func()) func() {
		rt.Hide()
		defer rt.Show()
		stop := r.after(d, f)
		return func() {
			rt.Hide()
			defer rt.Show()
			stop()
		}
	}
	e.Delivered = func(sentIn, bytes int) {
		rt.Hide()
		defer rt.Show()
		if r.traced {
			r.traceMessage(sentIn, strconv.Itoa(bytes)+" bytes")
		}
	}
	e.Of, e.Matters, e.Step = machineOf, matters, currentStep
}

//go:norace
func machineOf(g *abi.G) *hosts.Host {
	if g == nil || of(g).host == nil {
		return nil
	}
	return &of(g).host.Host
}

//go:norace
func matters() { r.cluster.chaos.mattered = r.steps }

//go:norace
func currentStep() int { return r.steps }
