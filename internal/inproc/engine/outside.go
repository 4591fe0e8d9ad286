package engine

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// outside is all that acts in real time, beyond the engine's control: the operating system, and the
// runtime's own goroutines. The goroutines that it wakes arrive in the hooks' inbox.
type outside struct {
	run *run
	// away counts the goroutines that wait for the operating system.
	away int
	// looping counts those that run on with no scheduling point, and slices the times that they have had the machine.
	looping, slices int
	// silence is the real time that the run has waited with nothing in sight to wake it.
	silence int64
}

// mayAct reports whether something beyond the run may wake a goroutine, at any real time.
func (o *outside) mayAct() bool { return o.expects() || shared.Outside != "" || cThreads.exist }

// expects reports whether a goroutine is known to wait for the outside.
func (o *outside) expects() bool {
	p := &o.run.pollers
	return o.away > 0 || p.foreign > 0 || shared.Outside != "" && len(p.list) > 0
}

// countOf returns the count that includes g while it is away.
func (o *outside) countOf(g *goroutine) *int {
	if g.Loops {
		return &o.looping
	}
	return &o.away
}

// conclude withdraws the promise of a replay from a run that something outside may have acted on unseen.
func (o *outside) conclude(outcome *wire.Outcome) {
	o.lookForThreads()
	var what string
	switch {
	case shared.Outside != bootOutside && revised():
		what = shared.Outside
	case abi.Children > 0 || bootChildren && outcome.Syscalls:
		what = "a child process"
	default:
		return
	}
	if outcome.Inexact.Text == "" {
		outcome.Inexact.Text = "it involves " + what + ", whose timing racerepro does not control"
	}
}

// await waits up to d of real time for the inbox, and takes it.
func (o *outside) await(d int64) (woken bool) {
	// No one call waits for both the inbox and descriptors, so they take turns.
	const turn = 500_000
	if len(o.run.pollers.list) == 0 {
		rt.AwaitInbox(d)
		return o.takeInbox()
	}
	for end := rt.RealTime() + d; !woken && d > 0; d = end - rt.RealTime() {
		woken = o.run.pollers.wakeLate(o.run, min(d, turn)) || o.takeInbox()
	}
	return woken || o.takeInbox()
}

// takeInbox readies the goroutines that the outside has finished with.
func (o *outside) takeInbox() (woken bool) {
	woken = o.run.pollers.wakeLate(o.run, 0)
	if !rt.InboxFull() {
		return woken
	}
	list := rt.TakeInbox()
	inexact := &o.run.outcome.Inexact
	for at := list; at != nil; at = at.Link {
		if of(at).status != frozen && inexact.Text == "" {
			*inexact = whyInexact(of(at))
		}
	}
	o.run.takeWoken(list)
	return true
}

// whyInexact explains why a run may not repeat, once the outside has woken g.
func whyInexact(g *goroutine) model.Remark {
	what := "real I/O"
	switch {
	case g.Loops:
		what = "a change to plain memory in a loop"
	case shared.Outside != "":
		what = shared.Outside
	case g.Op == abi.OpSyscall:
	case g.status != away && rt.Threads() > 0:
		what = "a thread of C code"
	case g.status != away:
		what = "a finalizer or another goroutine of the runtime"
	}
	at := lineOf(g, g.site.Stack)
	if g.waitStack != nil {
		at = lineOf(g, g.waitStack)
	}
	return model.Remark{Text: "it waits for " + what + ", whose timing racerepro does not control", At: at}
}
