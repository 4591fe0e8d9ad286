package engine

// Goroutines that wait for a descriptor or a file lock. To the rest of the engine they are simply blocked.

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/kernel"
)

// pollers lists them in the order in which they began to wait. Residents stay on it between runs.
type pollers struct {
	list goroutines
	// foreign counts those that another process may wake.
	foreign int
	// waits is only kept for its memory.
	waits []kernel.Wait
}

func (p *pollers) add(g *goroutine, wait kernel.Wait) {
	g.Op, g.call.wait = abi.OpSyscall, wait
	p.list = append(p.list, g)
	if wait.Foreign {
		p.foreign++
	}
}

// dropIf takes goroutines off the list, and returns them.
func (p *pollers) dropIf(drops func(i int, g *goroutine) bool) (dropped goroutines) {
	kept := p.list[:0]
	for i, g := range p.list {
		if !drops(i, g) {
			kept = append(kept, g)
			continue
		}
		dropped = append(dropped, g)
		if g.call.wait.Foreign {
			p.foreign--
		}
	}
	p.list = kept
	return dropped
}

func (p *pollers) wake(r *run, woken goroutines) {
	for _, g := range woken {
		if g.call.wait.Foreign {
			r.inexact("it waits for real I/O, whose timing racerepro does not control", g.site)
		}
		r.clock.Remove(&g.sleep)
		r.wake(g)
	}
}

func (p *pollers) wakeIf(r *run, over func(kernel.Wait) bool) {
	p.wake(r, p.dropIf(func(_ int, g *goroutine) bool { return over(g.call.wait) }))
}

// timeOut wakes a goroutine whose deadline has come.
func (p *pollers) timeOut(r *run, late *goroutine) {
	p.wake(r, p.dropIf(func(_ int, g *goroutine) bool { return g == late }))
}

// ready takes off the list those whose wait is over, within so much real time.
func (p *pollers) ready(unlocked bool, timeout int64) goroutines {
	if len(p.list) == 0 {
		return nil
	}
	p.waits = p.waits[:0]
	for _, g := range p.list {
		p.waits = append(p.waits, g.call.wait)
	}
	over := files.Poll(p.waits, timeout)
	return p.dropIf(func(i int, _ *goroutine) bool { return over[i] || unlocked && p.waits[i].For == kernel.Unlocked })
}

// wakeReady follows a system call, which is then the cause.
func (p *pollers) wakeReady(r *run, unlocked bool) { p.wake(r, p.ready(unlocked, 0)) }

// wakeLate looks for waits that something else has ended: another process, or a call that the engine did not see.
func (p *pollers) wakeLate(r *run, timeout int64) (woken bool) {
	ready := p.ready(false, timeout)
	if len(ready) > 0 && r.outcome.Inexact.Text == "" {
		r.outcome.Inexact = whyInexact(ready[0])
	}
	p.wake(r, ready)
	return len(ready) > 0
}

// end forgets the goroutines that a run leaves behind.
func (p *pollers) end() { p.dropIf(func(_ int, g *goroutine) bool { return !g.resident }) }
