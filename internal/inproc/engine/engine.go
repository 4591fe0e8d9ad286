// Package engine makes one controlled run at a time, inside a hooked test binary.
//
// Its code runs on whichever goroutine has the turn: on the program's own at a scheduling point, and
// on a driver goroutine when that one blocks or ends, or time must pass. So it needs no locks.
//
// The process is controlled from before its first init function. That boot run is suspended while
// the worker serves, and its goroutines, the residents, then take part in every run.
//
// The hooks' entry points find the run in a global. The rules that decide verdicts do not: packages
// clock, livelock and callsite, and the lock table here, are given all that they need.
package engine

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/callsite"
	"github.com/racerepro/racerepro/internal/inproc/clock"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

var (
	rt     = &abi.Runtime
	shared = &abi.Shared

	driver     goroutine
	strategies strategy.Set
	// r is the run in progress.
	r run
	// server is the goroutine that called Serve, and serve what it asked for.
	server *goroutine
	serve  func()
	// abandoned counts the goroutines that earlier runs left suspended for ever.
	abandoned int
	// bootOutside is what Shared.Outside was when serving began.
	bootOutside string
)

// Boot puts the calling goroutine, and all that it starts, under control.
func Boot(setup *wire.Setup) {
	sites = callsite.NewTable(model.Classifier{Source: callsite.SourceRoot(), Roots: setup.Roots})
	shared.Epoch, shared.Rules, shared.Steps = setup.Epoch, setup.Rules, &r.steps
	if revised() {
		shared.TempDir = setup.TempDir
	}
	e := &abi.Engine
	e.Point, e.Left, e.Choose, e.Fatal = point, left, choose, fatal
	e.ArmTimer, e.StopTimer = armTimer, stopTimer
	e.NoteKey, e.Order, e.Collecting = noteKey, order, collecting
	e.Meets, e.Delay, e.UsesEnv = meets, delay, usesEnv
	hookProcess()
	hookHosts()
	e.Works = chargeInStep
	lasting.callsIntoC = rt.CallsIntoC()

	r.begin(&model.Schedule{Seed: uint64(setup.Epoch)}, wire.Bare, 0)
	main := r.newGoroutine(lineage{path: "init", hash: model.Hash("init"), resident: true}, nowhere)
	r.beginStep(main)
	driver.Hidden, driver.site, driver.reached, driver.spawn = true, nowhere, nowhere, nowhere
	rt.StartDriver(&driver.G, &main.G, drive)
}

// drive is the driver's life. It starts when main first gives up its turn.
func drive() {
	r.takeOver(rt.Returned())
	for {
		r.loop()
		r.end()
		lasting.note(files.ChangedAny())
		rt.Publish(&server.G)
		bootOutside, server.Hidden = shared.Outside, true
		serve()
		shared.Run, server.Hidden = 0, false
		r.begin(&model.Schedule{}, wire.Bare, 0)
		r.wake(server)
		server = nil
	}
}

// Serve suspends the boot run and calls f on the driver, where it may call Run.
func Serve(f func()) {
	g := enter()
	server, serve = g, f
	r.finishStep(g)
	g.arrive(nowhere)
	r.unready(g, blocked)
	g.suspended = true
	rt.Show()
	rt.Suspend()
}

// Run makes one run of body. The outcome is valid until the next.
func Run(s *model.Schedule, detail wire.Detail, limit int64, body func(), wanted Wanted) *wire.Outcome {
	runs++
	alignWallClock()
	shared.Run, shared.Outside = runs, bootOutside
	files.BeginRun(shared.TempDir)
	r.begin(s, detail, limit)
	r.wanted = wanted
	rt.Spawn(body)
	r.root = r.newGoroutine(rootLineage, nowhere)
	rt.TakeBorn(&r.root.G)
	r.loop()
	r.conclude()
	r.end()
	left := files.EndRun(shared.Outside != "")
	r.outcome.KeepsState = r.outcome.KeepsState || left.Changes
	r.spoiled = r.spoiled || left.TooMany
	lasting.note(left.Changes || left.TooMany)
	return &r.outcome
}

var (
	runs        uint64
	rootLineage = lineage{path: "test", hash: model.Hash("test")}
)

// Wanted reports whether to describe a leak, a lock-order cycle or an ended go statement with this
// identity. They tend to recur in every run, and describing them would cost more than the run.
type Wanted func(identity uint64) bool

// Spent reports whether the process should be replaced before another run.
func Spent() bool {
	// The clock never goes back, and must neither overflow nor outlive the certificates in tests.
	const mostAbandoned, oldest = 2000, clock.Never / 20
	return abandoned > mostAbandoned || r.spoiled || shared.Now > oldest
}

// collecting lets go of the program's locks and timers, so that a collection can free what contains them.
func collecting() {
	r.locks.forgetIdle(func(l *lock) bool { return l.orphanOf == "" })
	for _, g := range r.all {
		if !g.needsSync() {
			g.Sync = nil
		}
	}
	r.scout.objects.forget()
	clear(r.profiled)
	rt.AgePools()
	r.clock.ForgetFired()
}

// revised reports whether the rules in force are newer than the first.
func revised() bool { return shared.Rules >= abi.Rules2 }

// enter starts a call from the program into the engine. Unless it returns nil, rt.Show must follow.
func enter() *goroutine {
	if rt.Current == nil {
		return nil
	}
	g := rt.Current()
	if g == nil {
		return nil
	}
	rt.Hide()
	return of(g)
}
