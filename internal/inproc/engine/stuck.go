package engine

// Describing a run that will not finish: a deadlock or a livelock.

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/livelock"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

const (
	// mostParties keeps the report on a crowd readable.
	mostParties = 40
	// recently divides the goroutines of a run that timers kept alive until it was overdue: those
	// that have moved within this time still take part, and the others are stuck.
	recently = livelock.Overdue / 2
)

func (j *judge) deadlock() {
	j.run.over = true
	if j.panicking != nil {
		j.failAt(finding.Panic, "the test panicked, and then a cleanup blocked for ever", *j.panicking)
		return
	}
	message, culprits := j.explainDeadlock()
	j.fail(j.stuckFinding(finding.Deadlock, message, culprits, finding.Waits))
}

// explainDeadlock gives the most definite explanation that fits.
func (j *judge) explainDeadlock() (message string, culprits goroutines) {
	run := j.run
	cycle := run.locks.waitCycle(run.all)
	if len(cycle) == 1 {
		return "a goroutine waits for a lock that it holds itself", cycle
	}
	if cycle != nil {
		return "goroutines wait for locks in a cycle", cycle
	}
	if holders := run.locks.rootBlockers(run.all); holders != nil {
		return "a lock is never released", holders
	}
	keptAlive := run.clock.Jumps() >= hiddenJumps
	waiting := run.all.filter(func(g *goroutine) bool {
		return g.waits() && !g.resident && (!keptAlive || shared.Now-g.lastActive >= recently)
	})
	return "the test waits for something that never happens" + run.cluster.absentees(), likeliest(waiting, run.root)
}

// likeliest leaves out the goroutines that wait wholly inside the standard library, and puts the test's own last: it
// usually just waits for the others.
func likeliest(waiting goroutines, root *goroutine) goroutines {
	own := waiting.filter(func(g *goroutine) bool { return stackOf(g).Site().Origin >= model.Dependency })
	if len(own) == 0 {
		return waiting
	}
	if at := slices.Index(own, root); at >= 0 {
		own = append(slices.Delete(own, at, at+1), root)
	}
	return own
}

func (j *judge) livelock() { j.spins("goroutines keep running but change nothing") }

// endless ends a run that has reached its cutoff.
func (j *judge) endless() { j.spins("goroutines keep running, and the test never finishes") }

func (j *judge) spins(message string) {
	run := j.run
	if run.locks.waitCycle(run.all) != nil {
		j.deadlock()
		return
	}
	run.over = true
	spinners := run.all.spinners(shared.Now)
	if spinners == nil {
		spinners = run.stillMoving()
	}
	if run.outside.looping > 0 {
		message = "a goroutine loops for ever, with no scheduling point"
		spinners = run.all.filter(func(g *goroutine) bool { return g.Loops && g.status == away })
	}
	f := j.stuckFinding(finding.Livelock, message, spinners, finding.Spins)
	// Where in its loop each was stopped is chance, so only the function that it began in counts.
	f.Functions = nil
	for _, p := range f.Parties {
		if p.Role == finding.Spins {
			f.Blame(p.Stack.Entry())
		}
	}
	j.fail(f)
}

// stillMoving returns the suspects of a livelock in which none stands out.
func (r *run) stillMoving() goroutines {
	// A test that polls on a ticker is blocked whenever the clock jumps, and is a spinner all the same.
	rootPolls := shared.Now-r.root.lastActive < recently && !r.watch.Idle()
	return r.all.filter(func(g *goroutine) bool {
		return !g.resident && (g.status == asleep || g.runnable() || g == r.root && rootPolls)
	})
}

// stuckFinding blames the culprits, and lists the other goroutines that wait.
func (j *judge) stuckFinding(kind finding.Kind, message string, culprits goroutines, role finding.Role) finding.Finding {
	f := finding.Finding{Kind: kind, Message: message}
	var numbers lockNumbers
	for _, g := range culprits {
		p := j.partyWithLocks(g, role, &numbers)
		f.Blame(p.Stack.Site())
		if len(f.Parties) < mostParties {
			f.Parties = append(f.Parties, p)
		}
	}
	for _, g := range j.run.all {
		if len(f.Parties) < mostParties && g.waits() && !g.resident && !slices.Contains(culprits, g) {
			p := j.partyWithLocks(g, finding.Waits, &numbers)
			p.Bystander = true
			f.Parties = append(f.Parties, p)
		}
	}
	return f
}

func (j *judge) partyWithLocks(g *goroutine, role finding.Role, numbers *lockNumbers) finding.Party {
	if g.status == ended && !g.leftover {
		role = finding.Exited
	}
	p := j.party(g, role, stackOf(g))
	p.Lock = numbers.of(j.run.locks.wantedBy(g))
	for _, h := range g.holds {
		p.Holds = append(p.Holds, finding.Held{Lock: numbers.of(h.lock), Shared: h.shared, Stack: h.site.Stack})
	}
	return p
}

// lockNumbers numbers the locks of one finding, from 1.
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
