package engine

// Describing goroutines that will not finish: deadlocks, livelocks and leaks.

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

const mostParties = 40

// blockers returns the goroutines that keep g from its lock.
func (r *run) blockers(g *goroutine) []*goroutine {
	l := g.wantedLock()
	if l == nil {
		return nil
	}
	if g.acquiring == l && g.acquiringShared { // a reader waits only for a writer, even one that is waiting itself
		for _, other := range r.all {
			if other.status == blocked && other.acquiring == l && !other.acquiringShared && len(l.holders) > 0 &&
				slices.ContainsFunc(l.holders[0].holds, func(h hold) bool { return h.lock == l && h.shared }) {
				return []*goroutine{other}
			}
		}
	}
	return l.holders
}

// lockCycle returns goroutines that each wait for a lock that the next one holds, or nil.
func (r *run) lockCycle() []*goroutine {
	var cleared map[*goroutine]bool
	var path []*goroutine
	var search func(g *goroutine) []*goroutine
	search = func(g *goroutine) []*goroutine {
		if at := slices.Index(path, g); at >= 0 {
			return path[at:]
		}
		if cleared[g] {
			return nil
		}
		path = append(path, g)
		for _, next := range r.blockers(g) {
			if cycle := search(next); cycle != nil {
				return cycle
			}
		}
		if path = path[:len(path)-1]; cleared == nil {
			cleared = map[*goroutine]bool{}
		}
		cleared[g] = true
		return nil
	}
	for _, g := range r.all {
		if len(g.holds) > 0 && g.wantedLock() != nil {
			if cycle := search(g); cycle != nil {
				return cycle
			}
		}
	}
	return nil
}

// lockNumbers numbers the locks of one finding.
type lockNumbers []*lock

func (n *lockNumbers) of(l *lock) int {
	if l == nil {
		return 0
	}
	if !slices.Contains(*n, l) {
		*n = append(*n, l)
	}
	return slices.Index(*n, l) + 1
}

func (n *lockNumbers) describe(g *goroutine, role finding.Role) finding.Party {
	if g.status == ended {
		role = finding.Exited
	}
	p := g.party(role, stackOf(g))
	p.Lock = n.of(g.wantedLock())
	for _, h := range g.holds {
		p.Holds = append(p.Holds, finding.Held{Lock: n.of(h.lock), Shared: h.shared, Stack: h.site.stack})
	}
	return p
}

// stuckFinding blames the culprits, and lists the other goroutines that wait.
func (r *run) stuckFinding(kind finding.Kind, message string, culprits []*goroutine, role finding.Role) finding.Finding {
	f := finding.Finding{Kind: kind, Message: message}
	var numbers lockNumbers
	for _, g := range culprits {
		p := numbers.describe(g, role)
		if f.Blame(p.Stack.Site()); len(f.Parties) < mostParties {
			f.Parties = append(f.Parties, p)
		}
	}
	for _, g := range r.all {
		if len(f.Parties) < mostParties && g.waits() && !g.resident && !slices.Contains(culprits, g) {
			p := numbers.describe(g, finding.Waits)
			p.Bystander = true
			f.Parties = append(f.Parties, p)
		}
	}
	return f
}

func (g *goroutine) waits() bool {
	return g.status == blocked || g.status == queued || g.status == ready && !g.CanRun()
}

func (r *run) filter(keep func(*goroutine) bool) []*goroutine {
	var kept []*goroutine
	for _, g := range r.all {
		if keep(g) {
			kept = append(kept, g)
		}
	}
	return kept
}

const cycleMessage = "goroutines wait for locks in a cycle"

func (r *run) deadlock() {
	r.over = true
	if p := r.ending.panicking; p != nil {
		r.failAt(finding.Panic, "the test panicked, and then a cleanup blocked for ever", *p)
		return
	}
	message, culprits := cycleMessage, r.lockCycle()
	if len(culprits) == 1 {
		message = "a goroutine waits for a lock that it holds itself"
	}
	if culprits == nil {
		message = "a lock is never released"
		for _, g := range r.all {
			for _, holder := range r.blockers(g) {
				if holder.wantedLock() == nil && !slices.Contains(culprits, holder) {
					culprits = append(culprits, holder)
				}
			}
		}
	}
	if culprits == nil {
		message, culprits = "the test waits for something that never happens", r.filter(func(g *goroutine) bool {
			return g.waits() && !g.resident && (r.clock.jumps < jumpInterval || shared.Now-g.lastActive >= overdue/2)
		})
		culprits = r.likeliest(culprits)
	}
	r.fail(r.stuckFinding(finding.Deadlock, message, culprits, finding.Waits))
}

// likeliest leaves out the goroutines that wait wholly inside the standard library, and puts the test's own last: it
// usually just waits for the others.
func (r *run) likeliest(waiting []*goroutine) []*goroutine {
	own := slices.DeleteFunc(slices.Clone(waiting), func(g *goroutine) bool { return stackOf(g).Site().Origin < model.Dependency })
	if len(own) == 0 {
		return waiting
	}
	if at := slices.Index(own, r.root); at >= 0 {
		own = append(slices.Delete(own, at, at+1), r.root)
	}
	return own
}

func (r *run) livelock() {
	if r.lockCycle() != nil {
		r.deadlock()
		return
	}
	r.over = true
	spinners := r.filter(func(g *goroutine) bool {
		return !g.resident && (g.status == asleep || g.runnable() || g == r.root && shared.Now-g.lastActive < overdue/2 && r.watch.idle == 0)
	})
	f := r.stuckFinding(finding.Livelock, "goroutines keep running but change nothing", spinners, finding.Spins)
	// Where in its loop each was stopped is chance, so only the function that it began in counts.
	f.Functions = nil
	for _, p := range f.Parties {
		if p.Role == finding.Spins {
			f.Blame(p.Stack.Entry())
		}
	}
	r.fail(f)
}

// judgeLeftovers looks at the goroutines that outlive the test.
func (r *run) judgeLeftovers() {
	if cycle := r.lockCycle(); cycle != nil && (len(cycle) > 1 || !r.ending.failed && r.clock.firstWaking() == nil && !r.anyCanRun()) {
		// If a watchdog has failed the test, this is why.
		r.outcome.Findings = slices.DeleteFunc(r.outcome.Findings, func(f finding.Finding) bool {
			late := f.Kind == finding.Assertion && !slices.ContainsFunc(cycle, func(g *goroutine) bool { return g.lastActive >= r.ending.failTime })
			r.ending.failed = r.ending.failed && !late
			return late
		})
		r.deadlock()
		return
	}
	if r.ending.failed || r.outcome.Skipped {
		return
	}
	settled := !r.worldMayAct() && !r.anyCanRun() &&
		!slices.ContainsFunc(r.clock.heap, func(t *timer) bool { return !t.child.resident && t.wakes() })
	var reported []uint64
	for _, g := range r.all {
		if g.resident || g.status == ended || g.spawn.statement == nil {
			continue
		}
		stuck, identity := settled && g.waits(), g.spawn.statement.identity+hashString(string(finding.Leak))
		if stuck {
			identity++
		}
		if !slices.Contains(reported, identity) && r.wanted(identity) {
			reported = append(reported, identity)
			r.reportLeak(g, stuck)
		}
	}
}

func (r *run) reportLeak(g *goroutine, stuck bool) {
	role, message := finding.Waits, "a goroutine is still there after the test has returned"
	if stuck {
		message = "a goroutine is left blocked, with nothing to wake it"
	} else if g.runnable() && g.Op != abi.OpStart {
		role = finding.Spins
	}
	var numbers lockNumbers
	f := finding.Finding{
		Kind: finding.Leak, Message: message, Parties: []finding.Party{numbers.describe(g, role)},
		Step: r.steps, Stalled: r.clock.stalled, Stuck: stuck, Spawn: g.spawn.statement.identity,
	}
	f.Blame(g.spawn.stack.Site())
	r.addFinding(f)
}
