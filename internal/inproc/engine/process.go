package engine

// What a run does to the process as a whole. None of it may reach into the next run.

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/offspring"
)

// process is a run's share of the collector and of signals. Most runs never need one.
type process struct {
	ties       ties
	collection collection
	signals    signals
}

// bootProcess is the boot run's, which goes on after the last run.
var bootProcess *process

func hookProcess() {
	c := &abi.Collector
	c.HoldFinalizer, c.HoldCleanup, c.HoldWeak = holdFinalizer, holdCleanup, holdWeak
	c.Untie, c.Expose, c.Allocates = untie, expose, allocates
	c.Switch = switchCollector
	c.Busy = func() bool { return r.ownProcess().collection.busy() }
	c.Request = func() {
		r.requestCollection()
		r.process.collection.explicit = true
	}
	c.AwaitCleanups = func() { await(func(p *process) *errands { return &p.collection.cleanups }) }
	abi.Signals.Raise = raise
	abi.Signals.Drain = func() { await(func(p *process) *errands { return &p.signals.runtime }) }
}

func (r *run) ownProcess() *process {
	if r.process == nil {
		r.process = &process{collection: newCollection(), signals: newSignals()}
		r.process.collection.off = bootProcess != nil && bootProcess.collection.off
	}
	return r.process
}

// attend does the driver's part, after a step that has raised the alert.
func (r *run) attend() {
	p := r.process
	if p == nil || r.over {
		return
	}
	r.considerCollecting()
	r.staff(&p.signals.kernel)
	r.staff(&p.signals.runtime)
}

// bootChildren says that init or TestMain has started a process which was still there when serving began.
var bootChildren bool

func (r *run) endProcess() {
	children := abi.Children
	abi.Children = 0
	if booting() {
		bootProcess = r.process
		bootChildren = children > 0 && offspring.AnyLeft()
		offspring.NextGeneration()
		return
	}
	if restore := abi.Signals.Restore; restore != nil {
		abi.Signals.Restore = nil
		restore()
	}
	if r.process != nil {
		garbage.take(&r.process.ties)
	}
	// Whoever replaces the worker ends its offspring.
	r.spoiled = r.spoiled || garbage.tooMuch() || children > 0 && offspring.AnyLeft()
}
