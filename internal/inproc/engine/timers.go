package engine

// The program's timers and sleeps, on the virtual clock.

import (
	"cmp"
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/clock"
)

type timer = clock.Timer[alarm]

// alarm is what a timer does: it wakes a sleeper, calls a function of the engine's, or else fires the runtime's timer.
type alarm struct {
	sleeper *goroutine
	call    func()
	handle  unsafe.Pointer
	// host is that of the goroutine which set the runtime's timer.
	host *host
	// child names the goroutine that it starts at site, if it came from time.AfterFunc.
	child lineage
	site  *site
	// setIn is the number of the step that set it.
	setIn int
	// resident says that a resident set it, so that it outlives the run.
	resident bool
}

func ofResident(t *timer) bool { return t.Event.resident }

// wakes reports whether firing t would make a goroutine ready.
func wakes(t *timer) bool {
	if t.Event.handle == nil {
		return true
	}
	channel, waiter := rt.TimerChannel(t.Event.handle)
	return channel == 0 || waiter != nil
}

// waiterOf returns the first goroutine that is blocked on t's channel, or nil.
func waiterOf(t *timer) *goroutine {
	if t.Event.handle == nil {
		return nil
	}
	_, waiter := rt.TimerChannel(t.Event.handle)
	return of(waiter)
}

func armTimer(at *abi.G, handle, old unsafe.Pointer, when, period int64) unsafe.Pointer {
	g, t := of(at), (*timer)(old)
	if t == nil {
		t = new(timer)
	}
	r.clock.Remove(t)
	t.When, t.Period, t.Owner = when, period, g.ID
	t.Event = alarm{handle: handle, host: g.host, site: capturedSite(abi.OpTimer), setIn: r.steps, resident: g.resident}
	channel, _ := rt.TimerChannel(handle)
	if channel == 0 {
		t.Event.child = g.nextChild(r.recorded)
	}
	r.clock.Add(t, shared.Now)
	return unsafe.Pointer(t)
}

func stopTimer(record unsafe.Pointer) bool { return r.clock.Remove((*timer)(record)) }

func (r *run) sleep(g *goroutine) {
	g.sleep = timer{When: clock.Later(shared.Now, g.Amount), Owner: g.ID, Event: alarm{sleeper: g, resident: g.resident}}
	r.clock.Add(&g.sleep, shared.Now)
	r.unready(g, asleep)
}

// fireAll fires timers that are due together.
func (r *run) fireAll(due []*timer) {
	r.firing = true
	r.locks.timePassed(shared.Now)
	othersRun := revised() && r.anyCanRun()
	for i := range due {
		r.breakTie(due[i:])
		if !r.lags(due[i:], due, othersRun) {
			r.fire(due[i])
		}
	}
	r.firing = false
}

// fireBetweenSteps fires the timers that have come due as steps were taken.
func (r *run) fireBetweenSteps(due []*timer) {
	for _, t := range due {
		// With stalls, an exhaustive search has already tried it before each of those steps.
		if r.listing && r.clock.StallLeft() == 0 && t.Length() > 0 && !t.Lagged() && !r.judge.returned {
			r.unlist("the step at which a timer comes due while goroutines work", cmp.Or(t.Event.site, nowhere))
		}
	}
	r.fireAll(due)
}

// breakTie lets the strategy order the timers that one select waits for. The order of any others
// matters only if a goroutine runs in between, and then the later one lags.
func (r *run) breakTie(due []*timer) {
	if len(due) < 2 {
		return
	}
	g := waiterOf(due[0])
	if g == nil || g.status != blocked || g.Op != abi.OpSelect {
		return
	}
	isRival := func(t *timer) bool { return waiterOf(t) == g }
	choose := func(n int) int { return r.choose(g, g.site, abi.ChooseTimer, n) }
	r.clock.BreakTie(due, isRival, choose)
}

func (r *run) fire(t *timer) {
	event := &t.Event
	r.traceFiring(t, event.setIn)
	if event.call != nil {
		event.call()
		r.takeAllWoken()
		r.tellFault()
		return
	}
	if event.sleeper != nil && event.sleeper.status != asleep {
		r.pollers.timeOut(r, event.sleeper)
		return
	}
	if event.sleeper != nil {
		r.makeReady(event.sleeper)
		r.observer.enabled(event.sleeper)
		return
	}
	if event.host != nil { // a timer sends the time by its own host's clock
		driver.Life = event.host.life
	}
	fired := rt.FireTimer(event.handle, unsafe.Pointer(t), shared.Now-t.When)
	driver.Life = nil
	if !fired {
		return
	}
	if r.listing {
		r.checkOvertaking(t)
	}
	if t.Period > 0 {
		r.clock.Repeat(t, shared.Now)
	}
	for shared.Born {
		r.adoptAs(event.child, event.site)
	}
	r.takeAllWoken()
}

// firstStart is the wall-clock time at which this process began its first run.
var firstStart int64

// alignWallClock moves the wall clock on, so that a run starts at about the same point of a second
// as the first one did. Code that waits for a whole second then behaves alike in every process.
func alignWallClock() {
	const tolerance = 10 * clock.Millisecond
	now := shared.Epoch + shared.Now
	if runs == 1 {
		firstStart = now
	}
	late := (now - firstStart) % clock.Second
	if late > tolerance {
		shared.Epoch += clock.Second - late
	}
}
