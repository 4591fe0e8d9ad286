package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// ending is what a run knows about how it ends.
type ending struct {
	returned, failed        bool
	returnStep, returnJumps int
	returnTime, failTime    int64
	// timed says that the clock has jumped since the test returned.
	timed bool
	// panicking is a panic on its way through package testing, which runs cleanups first.
	panicking *finding.Party
	raced     bool
	cycles    []uint64
	// cut, if set, is where the run counts as having ended.
	cut milestone
}

// fail records the run's failure. Only the first counts: the rest may follow from it.
func (r *run) fail(f finding.Finding) {
	r.noticeRace()
	if r.ending.failed {
		return
	}
	r.ending.failed, r.ending.failTime = true, shared.Now
	f.Step, f.Stalled = r.steps, r.clock.stalled
	if r.ending.timed && f.Kind != finding.Deadlock {
		// Under go test the process might have exited by now.
		f.Kind, f.Message = finding.Leak, "a goroutine left behind fails after the test has returned: "+f.Message
	}
	r.addFinding(f)
}

// noticeRace leaves the details to the search, which reads the race detector's report.
func (r *run) noticeRace() {
	if !r.ending.raced && rt.Races() != r.races && !booting() {
		r.ending.raced = true
		r.ending.failed = true
		r.addFinding(finding.Finding{Kind: finding.Race, Message: "data race", Step: r.steps})
	}
}

func (g *goroutine) party(role finding.Role, stack model.Stack) finding.Party {
	p := finding.Party{Role: role, ID: g.ID, Name: g.name, Stack: stack, Spawn: g.spawn.stack, Op: g.Op}
	if g.Op == abi.OpResume {
		p.Op = g.Waited
	}
	if p.Name == "" && g == r.root {
		p.Name = rootLineage.path
	}
	return p
}

func (r *run) failAt(kind finding.Kind, message string, p finding.Party) {
	f := finding.Finding{Kind: kind, Message: message, Parties: []finding.Party{p}}
	f.Blame(p.Stack...)
	r.fail(f)
}

// stackOf returns the whole stack of a goroutine that is not running.
func stackOf(g *goroutine) model.Stack {
	if g.status != ended && g.Op != abi.OpStart && rt.BlockedStack(&g.G) {
		return siteOf(g, abi.OpResume).stack
	}
	return g.site.stack
}

func fatal(at *abi.G, exit bool, value any) bool {
	if booting() {
		return false
	}
	g, stack := of(at), ownStack()
	if reason, ok := value.(abi.Uncontrollable); ok {
		r.outcome.Uncontrolled = model.Remark{Text: string(reason), At: stack.Site()}
	} else if exit {
		r.failAt(finding.Crash, fmt.Sprintf("os.Exit(%v) was called", value), g.party(finding.Fails, stack))
	} else {
		r.failAt(finding.Panic, "panic: "+fmt.Sprint(value), g.party(finding.Fails, stack))
	}
	r.stop(g)
	return true
}

// stop ends the run in the middle of g's step. The caller then passes the turn to the driver.
func (r *run) stop(g *goroutine) {
	r.finishStep(g)
	r.adopt(g, g.site)
	r.over, g.suspended = true, true
	r.spoiled = r.spoiled || g.resident
}

// TestLogged is told of each message given to a testing.T.
func TestLogged(text string) {
	if g := enter(); g != nil {
		g.lastLog = text
		if r.recorder != nil {
			r.recorder.logged(text)
		}
		rt.Show()
	}
}

// TestFailed is told when the test or one of its subtests is marked as failed.
func TestFailed() {
	g := enter()
	if g == nil {
		return
	}
	if !booting() && !r.ending.failed {
		r.testFailed(g)
	}
	rt.Show()
	if g.Checking {
		panic(invariantFailed{}) // FailNow would end the driver
	}
}

func (r *run) testFailed(g *goroutine) {
	stack := ownStack()
	p := g.party(finding.Fails, stack)
	if g == &driver {
		p = r.last.party(finding.Fails, stack)
	}
	caller := slices.IndexFunc(stack, func(f model.Frame) bool {
		return f.Origin > model.Tool && f.Func != "(*common).Fail"
	})
	if caller >= 0 && stack[caller].Func == "tRunner.func" {
		r.ending.panicking = &p
		return
	}
	message := strings.TrimSpace(g.lastLog)
	if message == "" {
		message = "the test was marked as failed"
	}
	r.failAt(finding.Assertion, message, p)
}

// TestReturned is told when the test, its subtests and its cleanups are done.
func TestReturned(skipped bool) {
	if enter() == nil {
		return
	}
	e := &r.ending
	e.returned, e.returnStep, e.returnJumps, e.returnTime = true, r.steps, r.clock.jumps, shared.Now
	r.outcome.Skipped, r.clock.stallLeft = skipped, 0
	rt.Show()
}

// conclude completes the outcome once the run is over.
func (r *run) conclude() {
	o := &r.outcome
	r.noticeRace()
	stopped := o.Stopped()
	if r.ending.returned && !stopped {
		r.concludeInvariants()
		if r.transients > 0 {
			r.judgeLeftovers()
		}
		for _, s := range r.statements {
			if s.alive == 0 && !r.ending.failed && r.wanted(s.identity) {
				o.Ended = append(o.Ended, s.identity)
			}
		}
	}
	o.Passed = r.ending.returned && !r.ending.failed && !stopped
	o.Steps, o.Fingerprint, o.Returned = r.steps, r.print, r.ending.returned
	o.Syscalls, o.Worldly = shared.Syscalls > 0, shared.Syscalls > 0 || shared.ClockReads > 0
	r.noteUnlisted()
	if r.profiler != nil {
		o.Profile = r.profiler.profile()
	}
	if r.recorder != nil {
		o.Record, o.Trace = r.recorder.finish()
	}
	if cut := r.ending.cut; cut.steps > 0 {
		o.Steps, o.Fingerprint, o.Record.Trail = cut.steps, cut.print, o.Record.Trail[:cut.marks]
	}
	if r.guide != nil {
		o.Log = r.guide.Log()
	}
}

func (r *run) noteUnlisted() {
	switch o := &r.outcome; {
	case o.Inexact.Text != "":
		o.Unlisted = "the timing of real I/O"
	case shared.UsedRandom:
		o.Unlisted = "random numbers"
	case r.guide != nil && r.guide.Spun:
		o.Unlisted = "how long a spinning goroutine goes on"
	case r.ending.returned && r.anyCanRun():
		o.Unlisted = "what goroutines do that keep running after the test"
	}
}
