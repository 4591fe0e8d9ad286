package engine

// Judging the goroutines that outlive the test.

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
)

func (j *judge) leftovers() {
	run := j.run
	cycle := run.locks.waitCycle(run.all)
	// A goroutine that waits for its own lock may mean another to unlock it, if one still can.
	selfLocked := len(cycle) == 1 && !j.failed && run.clock.Earliest(wakes) == nil && !run.anyCanRun()
	switch {
	case len(cycle) > 1 || selfLocked:
		j.withdrawWatchdog(cycle)
		j.deadlock()
	case !j.failed && !run.outcome.Skipped && !run.leftoversAreExcused():
		j.leaks()
	}
}

// withdrawWatchdog takes back an assertion that failed only after the whole cycle had stopped. That
// was the test's own timeout, and the deadlock is why it expired.
func (j *judge) withdrawWatchdog(cycle goroutines) {
	if slices.ContainsFunc(cycle, func(g *goroutine) bool { return g.lastActive >= j.failTime }) {
		return
	}
	o := &j.run.outcome
	isAssertion := func(f finding.Finding) bool { return f.Kind == finding.Assertion }
	if !j.raced && slices.ContainsFunc(o.Findings, isAssertion) {
		o.Findings = slices.DeleteFunc(o.Findings, isAssertion)
		j.failed = false
	}
}

// leaks reports one goroutine for each go statement, and one more if only some of them are stuck.
func (j *judge) leaks() {
	run := j.run
	atRest := j.atRest()
	var reported []uint64
	for _, g := range run.all {
		left := g.status != ended && !j.lingers || g.leftover
		if g.resident || !left || g.spawn.Statement == nil {
			continue
		}
		stuck := atRest && g.waits() && (!j.lingers || j.stoodStill(g))
		identity := strategy.Mix(g.spawn.Statement.Identity)
		if stuck {
			identity = strategy.Mix(identity)
		}
		if !slices.Contains(reported, identity) && run.wanted(identity) {
			reported = append(reported, identity)
			j.leak(g, stuck)
		}
	}
}

// atRest reports whether nothing is left that could do anything new.
func (j *judge) atRest() bool {
	run := j.run
	isNews := func(t *timer) bool {
		repeats := j.lingers && t.When-t.Length() > j.settledAt.time
		return !ofResident(t) && wakes(t) && !repeats
	}
	return !run.outside.mayAct() && (j.lingers || !run.anyCanRun()) && run.clock.Earliest(isNews) == nil
}

// stoodStill reports whether g took no step while the run lingered, and has no timer of its own.
func (j *judge) stoodStill(g *goroutine) bool {
	return g.Steps == g.watched.stepsAtSettling && j.run.clock.Earliest(func(t *timer) bool { return waiterOf(t) == g }) == nil
}

func (j *judge) leak(g *goroutine, stuck bool) {
	role, message := finding.Waits, "a goroutine is still there after the test has returned"
	if stuck {
		message = "a goroutine is left blocked, with nothing to wake it"
	} else if g.runnable() && g.Op != abi.OpStart || g.Loops {
		role = finding.Spins
	}
	f := finding.Finding{
		Kind: finding.Leak, Message: message, Parties: []finding.Party{j.partyWithLocks(g, role, new(lockNumbers))},
		Step: j.run.steps, Stalled: j.run.clock.Stalled(), Stuck: stuck, Spawn: g.spawn.Statement.Identity, Line: g.spawn.Statement.Line,
	}
	if g.status == ended { // it went while the run lingered, which is too late and no part of the story
		f.Step = j.settledAt.steps
		if stack := j.run.leftAt(g); stack != nil {
			f.Parties[0].Stack = stack
		}
	}
	f.Blame(g.spawn.Stack.Site())
	j.add(f)
}
