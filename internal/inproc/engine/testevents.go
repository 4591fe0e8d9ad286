package engine

// What package testing and the runtime tell the engine about the test.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// fatal is told of what would end the process, and reports whether the run ends instead.
func fatal(at *abi.G, exit bool, value any) bool {
	if booting() {
		return false
	}
	g, stack := of(at), ownStack()
	if reason, ok := value.(abi.Uncontrollable); ok {
		r.outcome.Uncontrolled = model.Remark{Text: string(reason), At: lineOf(g, stack)}
	} else if exit {
		r.judge.failAt(finding.Crash, fmt.Sprintf("os.Exit(%v) was called", value), r.judge.party(g, finding.Fails, stack))
	} else {
		r.judge.failAt(finding.Panic, "panic: "+fmt.Sprint(value), r.judge.party(g, finding.Fails, stack))
	}
	r.stop(g)
	return true
}

// TestLogged is told of each message given to a testing.T.
func TestLogged(text string) {
	g := enter()
	if g == nil {
		return
	}
	g.lastLog = text
	r.observer.logged(g.logged(text))
	if r.judge.returned && revised() {
		r.judge.loggedLate(g)
	}
	rt.Show()
}

// TestFailed is told when a failure reaches a root, which is the run's own unless the test has made another.
func TestFailed(own bool) {
	g := enter()
	if g == nil {
		return
	}
	if own && !g.misprinted && !booting() && r.judge.sequels < mostSequels {
		r.judge.testFailed(g)
	}
	g.failing, g.misprinted = "", false
	rt.Show()
	if own && g.Checking {
		panic(invariantFailed{}) // FailNow would end the driver
	}
}

// ExampleFailed is told that the example whose function begins at entry has printed the wrong output.
// It has returned by then, so the failure is placed at its first line.
func ExampleFailed(entry uintptr, message string) {
	within(func(g *goroutine) {
		g.misprinted = true
		if !booting() && r.judge.panicking == nil { // after a panic it runs as a cleanup, and go test would not run it
			declaration := sites.Symbolize([]uintptr{entry + 1}) // as if it were a return address
			r.judge.failAt(finding.Assertion, message, r.judge.party(g, finding.Fails, declaration))
		}
	})
}

func (j *judge) testFailed(g *goroutine) {
	stack := ownStack()
	p := j.party(g, finding.Fails, stack)
	if g == &driver { // in an invariant
		p = j.party(j.run.last, finding.Fails, stack)
	}
	p.Test = g.failing
	caller := slices.IndexFunc(stack, func(f model.Frame) bool {
		return f.Origin > model.Tool && f.Func != "(*common).Fail"
	})
	if caller >= 0 && stack[caller].Func == "tRunner.func" {
		j.panicking = &p
		return
	}
	message := strings.TrimSpace(g.lastLog)
	if message == "" {
		message = "the test was marked as failed"
	}
	if o := &j.run.outcome; g == j.run.unknowns.weigher && !j.failed {
		headline := finding.Headline(message)
		o.Uncontrolled = cmp.Or(o.Uncontrolled, model.Remark{Text: "it measures memory, which includes racerepro's own, and then fails: " + headline, At: stack.Site()})
		return
	}
	j.failAt(finding.Assertion, message, p)
}

// loggedLate warns of a message that comes after the whole test has returned. Package testing panics
// at that, but only if no other test is running by then.
func (j *judge) loggedLate(g *goroutine) {
	j.run.unlist("whether other tests still run when a goroutine logs after its own has returned", g.site)
	if j.failed || j.lateLog || j.lingers || !j.run.wanted(g.site.Hash) {
		return
	}
	j.lateLog = true
	p := j.party(g, finding.Fails, ownStack())
	f := finding.Finding{
		Kind: finding.Leak, Message: "a goroutine logs after the test has returned, which panics if that is the last test",
		Parties: []finding.Party{p}, Step: j.run.steps, Stalled: j.run.clock.Stalled(),
	}
	f.Blame(p.Stack.Site())
	j.add(f)
}

// CleanupBegins is told where a cleanup was registered. That of t.TempDir, say, has no other line of the user's.
func CleanupBegins(registered []uintptr) { within(func(g *goroutine) { g.cleanup = registered }) }

// TestsPaused is told how many top-level tests are about to go on in parallel.
func TestsPaused(count int) { within(func(*goroutine) { r.outcome.Parallel = count }) }

// TestReturned is told when the test, its subtests and its cleanups are done.
func TestReturned(skipped bool) {
	g := enter()
	if g == nil {
		return
	}
	r.judge.returned = true
	r.judge.returnedAt = r.soFar()
	r.outcome.Skipped = skipped
	r.outcome.Lasted = shared.Now - r.clock.Start()
	r.clock.ForbidStalls()
	rt.Show()
}
