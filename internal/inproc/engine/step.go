package engine

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
)

// mostQuietOps bounds how long a goroutine can keep the turn inside library code.
const mostQuietOps = 20_000

// point is a scheduling point. It is the hot path: the turn usually passes from here straight to
// the next goroutine, or stays.
func point(at *abi.G) *abi.G {
	g := of(at)
	if g.Checking {
		return checkingPoint(g)
	}
	if g.acquiring != nil {
		r.completeOperation(g)
	}
	s := siteOf(g, g.Op)
	if s.quiet && r.passQuietly(g) {
		return at
	}
	g.quietOps = 0
	r.finishStep(g)
	if shared.Born {
		r.adopt(g, s)
	}
	g.arrive(s)
	g.Spinning = !g.AboutToWait() && g.spin.observe(g)
	r.moment.Current = &g.Task
	r.moment.Fresh = true
	if g.Op == abi.OpSleep {
		r.sleep(g)
	}
	if r.goesOn(g) && !r.needsDriver() && r.moment.Continues() {
		r.beginStep(g)
		return at
	}
	return r.handOver(g)
}

// goesOn reports whether g takes its next step without the strategy being asked.
func (r *run) goesOn(g *goroutine) bool {
	return r.coarse && (g.habit.minor || r.readyCount == 1 && !r.clock.canStall() || r.lazy && g.AboutToWait())
}

// left does the driver's work after a goroutine has blocked or ended, in runs where that needs little stack.
func left(at *abi.G) *abi.G {
	if r.observed || r.guide != nil || booting() {
		return nil
	}
	r.returnedFrom(at)
	return r.handOver(of(at))
}

func (r *run) needsDriver() bool {
	return r.over || r.steps >= r.nextCheck || len(r.invariants) > 0 || r.clock.due()
}

// handOver begins the step after g's, or returns nil to leave that to the driver.
func (r *run) handOver(g *goroutine) *abi.G {
	if !r.needsDriver() {
		if next := r.pick(); next != nil {
			r.beginStep(next)
			return &next.G
		}
		r.passing = true
	}
	g.suspended = true
	return nil
}

// passQuietly reports whether an operation inside library code can go ahead as part of the current step.
func (r *run) passQuietly(g *goroutine) bool {
	switch g.Op {
	case abi.OpLock, abi.OpOnce:
		if (*abi.Mutex)(g.Sync).State&1 != 0 {
			return false
		}
	case abi.OpUnlock, abi.OpOnceDone:
		if r.locks.queued > 0 || len(g.holds) > 0 {
			r.release(g)
		}
	}
	g.quietOps++
	return g.quietOps < mostQuietOps
}

// changes says which operations alter shared state, unless the hook found them idle.
var changes = [abi.OpCount]bool{
	abi.OpSend: true, abi.OpRecv: true, abi.OpClose: true, abi.OpSelect: true, abi.OpSpawned: true,
	abi.OpGroupAdd: true, abi.OpGroupDone: true, abi.OpOnceDone: true, abi.OpMapStore: true,
	abi.OpStore: true, abi.OpAdd: true, abi.OpCompareAndSwap: true, abi.OpNet: true, abi.OpWrite: true, abi.OpCheck: true,
}

// finishStep takes stock once g has reached its next point, blocked or ended.
func (r *run) finishStep(g *goroutine) {
	if changes[g.did] && !g.Idle {
		r.watch.progress = true
		g.spin = spinWatch{}
	}
	g.did = abi.OpResume
	if woken := shared.Woken; woken != nil {
		if shared.Woken = nil; woken.Link == nil && of(woken).status == blocked {
			r.wake(of(woken))
		} else {
			r.takeWoken(woken)
		}
	}
	if r.recorder != nil && r.recorder.tracing {
		r.recorder.finished(g)
		r.noticeRace()
	}
}

// pick asks the strategy who goes next. It returns nil if time is to pass.
func (r *run) pick() *goroutine {
	m := &r.moment
	m.CanStall = r.clock.canStall()
	if r.profiler != nil {
		r.profiler.observe(m, r.readyCount)
	}
	if r.watch.shuffling {
		if g := r.shuffle(); g != nil {
			return g
		}
	}
	for {
		t := r.strategy.Next(m)
		m.Fresh = false
		if t == nil || t.CanRun() {
			return ofTask(t)
		}
		r.enqueue(ofTask(t))
	}
}

func (r *run) beginStep(g *goroutine) {
	r.steps++
	r.print = (r.print ^ (g.hash + g.site.key + opKeys[g.Op])) * 0x9e3779b97f4a7c15
	r.print ^= r.print >> 29
	if r.observed {
		r.observeStep(g)
	}
	if g != r.last {
		r.last, r.moment.Slot, r.moment.Streak = g, g.Slot, 0
	}
	r.moment.Streak++
	r.lastSite = g.site
	g.Steps++
	g.did, g.Idle, g.lastActive = g.Op, false, shared.Now
	if abi.OpLock <= g.Op && g.Op <= abi.OpOnceDone {
		r.lockOperation(g)
	} else if g.Op == abi.OpYield {
		r.watch.yielded = true
	}
}

func (r *run) observeStep(g *goroutine) {
	if g.site.innermost == model.User && !g.resident {
		r.outcome.UserPrint += strategy.Mix(g.site.key)
	}
	if r.recorder != nil {
		r.recorder.step(g)
		debugStep(g)
	}
}

// opKeys makes fingerprints depend on the names of operations, not on their numbers.
var opKeys = func() (keys [abi.OpCount]uint64) {
	for op := range abi.OpCount {
		keys[op] = hashString(model.OpName(op))
	}
	return keys
}()

// choose makes a choice in the middle of g's step.
func choose(at *abi.G, kind abi.Choice, n int) int {
	g := of(at)
	if g.Checking || g == &driver || n < 2 {
		return 0
	}
	s := siteOf(g, choiceOps+abi.Op(kind))
	if s.quiet && kind != abi.ChooseValue {
		return 0
	}
	return r.choose(g, s, kind, n)
}

func (r *run) choose(g *goroutine, s *site, kind abi.Choice, n int) int {
	if kind == abi.ChooseMapSample {
		r.outcome.Unlisted = "the order of a map with more than 8 entries"
		if r.guide != nil {
			return 0
		}
	}
	if r.profiler != nil {
		r.profiler.Chooses = true
	}
	var place model.Place
	if r.recorder != nil {
		place = g.notes.visit(g, s, choiceNames[kind])
	}
	pick := r.strategy.Choose(place, n)
	alternative := (g.usualChoice(kind, n) + pick) % n
	if pick != 0 {
		r.print = strategy.Mix(r.print + uint64(pick))
		if r.recorder != nil {
			r.recorder.chose(place, kind, pick, alternative, n)
		}
	}
	return alternative
}

// plainChoices is how many of a goroutine's choices go to the first alternative by default.
const plainChoices = 32

// usualChoice is the alternative that a pick of 0 stands for. In the long run it is as even as Go's
// own, since correct programs rely on that.
func (g *goroutine) usualChoice(kind abi.Choice, n int) int {
	if kind == abi.ChooseValue {
		return 0
	}
	if g.choices++; g.choices <= plainChoices && !g.crowded {
		return 0
	}
	return int(strategy.Mix(g.hash+uint64(g.choices)) % uint64(n))
}

// choiceOps, added to a kind of choice, keeps its sites apart from those of operations.
const choiceOps = abi.OpCount

var choiceNames = [...]string{
	abi.ChooseSelect: "select case", abi.ChooseMapOrder: "map order", abi.ChooseMapSample: "map shuffle",
	abi.ChooseTimer: "timer order", abi.ChooseValue: "Choose",
}
