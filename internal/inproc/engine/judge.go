package engine

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/livelock"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// judge turns what goes wrong in a run into findings.
type judge struct {
	run *run

	// returned says that the test, its subtests and its cleanups are done.
	returned             bool
	returnedAt           returnPoint
	jumpedSinceReturn    bool
	collectedSinceReturn bool
	// lingers says that the run has settled, and goes on only to see which leftovers stay blocked.
	lingers   bool
	settledAt returnPoint
	lateLog   bool

	failed   bool
	failTime int64
	// doubted says that the run was ended at a failure which may not be the program's.
	doubted bool
	// sequels counts the failures after the first.
	sequels int
	// panicking is a panic on its way through package testing, which runs cleanups first.
	panicking *finding.Party
	// earlierRaces counts the race detector's reports before the run.
	earlierRaces int
	raced        bool
	// cycles identifies the lock-order cycles that have been reported.
	cycles []uint64
	// cut, if set, is where the run counts as having ended.
	cut livelock.Mark
}

// add is the one way into the outcome's findings.
func (j *judge) add(f finding.Finding) {
	j.run.outcome.Findings = append(j.run.outcome.Findings, f)
	stopAtFinding(j.run, f.Kind)
}

// fail records a failure. Any after the first may follow from that, and matter only if the user has accepted it.
func (j *judge) fail(f finding.Finding) {
	j.noticeRace()
	if j.lingers || !j.failed && j.run.doubtsFailure(f.Message) {
		return
	}
	f.Step = j.run.steps
	f.Stalled = j.run.clock.Stalled()
	if j.failed {
		j.follow(f)
		return
	}
	j.failed = true
	j.failTime = shared.Now
	if j.jumpedSinceReturn && f.Kind != finding.Deadlock {
		// Under go test the process might have exited by now.
		f.Kind = finding.Leak
		f.Message = "a goroutine left behind fails after the test has returned: " + f.Message
	}
	j.add(f)
}

// These bound the work and the reply of a run that fails in a loop.
const mostSequels, mostFindings = 10_000, 200

func (j *judge) follow(f finding.Finding) {
	j.sequels++
	findings := j.run.outcome.Findings
	repeated := slices.ContainsFunc(findings, func(earlier finding.Finding) bool { return earlier.Same(&f) })
	if !repeated && !j.jumpedSinceReturn && len(findings) < mostFindings {
		f.Follows = true
		j.add(f)
	}
}

func (j *judge) failAt(kind finding.Kind, message string, p finding.Party) {
	f := finding.Finding{Kind: kind, Message: message, Parties: []finding.Party{p}}
	f.Blame(p.Stack...)
	j.fail(f)
}

// noticeRace leaves the details to the search, which reads the race detector's report.
func (j *judge) noticeRace() {
	if !j.raced && rt.Races() != j.earlierRaces && !booting() {
		j.raced = true
		j.failed = true
		j.add(finding.Finding{Kind: finding.Race, Message: "data race", Step: j.run.steps})
	}
}

func (j *judge) party(g *goroutine, role finding.Role, stack model.Stack) finding.Party {
	p := finding.Party{Role: role, ID: g.ID, Name: g.name, Test: g.test, Stack: stack, Spawn: g.spawn.Stack, Op: g.Op}
	p.Nearest = lineOf(g, stack)
	if g.Op == abi.OpResume {
		p.Op = g.Waited
	}
	if p.Name == "" && g == j.run.root {
		p.Name = rootLineage.path
	}
	return p
}

// lockOrderCycle implements lockListener.
func (r *run) lockOrderCycle(cycle []*nesting) { r.judge.lockOrder(cycle) }

func (j *judge) lockOrder(cycle []*nesting) {
	identity := model.Hash(string(finding.LockOrder))
	mendable := false // a user can do nothing about a cycle wholly inside the standard library
	for _, n := range cycle {
		identity += n.inner.site.Key
		mendable = mendable || n.inner.site.Innermost > model.Standard
	}
	if !mendable || slices.Contains(j.cycles, identity) || !j.run.wanted(identity) {
		return
	}
	j.cycles = append(j.cycles, identity)
	j.run.scout.cycle(identity, cycle)
	f := finding.Finding{Kind: finding.LockOrder, Message: "locks are taken in an order that can deadlock", Step: j.run.steps}
	for i, n := range cycle {
		party := n.party
		party.Lock = (i+1)%len(cycle) + 1
		party.Holds = []finding.Held{{Lock: i + 1, Shared: n.outer.shared, Stack: n.outer.site.Stack}}
		f.Parties = append(f.Parties, party)
		f.Blame(n.inner.site.Near)
	}
	j.add(f)
}

// conclude makes the checks that need the whole run, and says in the outcome how the test ended.
func (j *judge) conclude() {
	run, o := j.run, &j.run.outcome
	j.noticeRace()
	o.Returned = j.returned
	if !j.returned || o.Stopped() || j.doubted {
		return
	}
	run.invariants.conclude(run)
	if run.transients > 0 || j.lingers {
		j.leftovers()
	}
	if j.failed {
		return
	}
	o.Passed = true
	for _, s := range run.statements {
		if s.Alive == 0 && run.wanted(s.Identity) {
			o.Ended = append(o.Ended, s.Identity)
		}
	}
}
