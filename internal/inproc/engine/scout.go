package engine

// What a run teaches its search, and where it branches from an earlier run.
//
// The scout remembers each object's last use and last change. If a goroutine comes to an object after
// another, and the two operations do not commute, their sites make an order. So in
//
//	A: n.Load()   B: n.Load()   B: n.Store(1)   A: n.Store(1)
//
// the only order is B's Store before A's. Nearly every run is scouted, so this is on the hot path.
//
// A site that a run has reached many times is a busy loop's, and has shown its orders with other such
// sites. It is then scouted only for a while after each operation elsewhere.
//
// A lesson must follow from the schedule alone, or the number of workers would change the search. So it
// leaves out what depends on a process's past: work under a Once, pools, the standard library's own
// affairs, and residents. And each object is kept alive, so that its address cannot come to mean another.

import (
	"slices"
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// scout keeps its memory from run to run.
type scout struct {
	run *run
	// reports says that the run has a lesson to give. A replay only branches.
	reports bool
	tick    int
	// curiousUntil is the last tick at which busy sites are scouted.
	curiousUntil int
	// branches are those still to come, and branchAt is the tick of the first, or 0.
	branches []model.Branch
	branchAt int
	// branched is the schedule that faults are drawn from after a branch.
	branched model.Schedule
	objects  objectTable
	// told saves asking about an order each time that it recurs. An entry holds only for the run that wrote it.
	told [256]uint64
}

// effect is what an operation does to its object, as far as orders go.
type effect uint8

const (
	unscouted effect = iota
	commutes         // with others of this effect
	alters
)

var effects = [1 << 8]effect{
	abi.OpLoad: commutes, abi.OpRead: commutes, abi.OpMapLoad: commutes, abi.OpLen: commutes,
	abi.OpReadLock: commutes, abi.OpTryReadLock: commutes, abi.OpGroupAdd: commutes, abi.OpGroupDone: commutes,

	abi.OpSend: alters, abi.OpRecv: alters, abi.OpClose: alters, abi.OpSelect: alters,
	abi.OpLock: alters, abi.OpTryLock: alters, abi.OpWriteLock: alters, abi.OpTryWriteLock: alters,
	abi.OpGroupWait: alters, abi.OpCondWait: alters, abi.OpCondSignal: alters, abi.OpSemaphore: alters,
	abi.OpMapStore: alters, abi.OpStore: alters, abi.OpAdd: alters, abi.OpCompareAndSwap: alters, abi.OpWrite: alters,
	abi.OpTimer: alters, abi.OpNet: alters, abi.OpSyscall: alters, abi.OpCheck: alters,
}

func (s *scout) begin(run *run, schedule *model.Schedule, detail wire.Detail) {
	s.run = run
	s.reports = detail < wire.Recorded && !booting()
	s.tick, s.curiousUntil = 0, 0
	s.expect(nil)
	if _, ok := run.strategy.(strategy.Brancher); ok {
		s.expect(schedule.Branches)
	}
}

func (s *scout) expect(branches []model.Branch) {
	s.branches, s.branchAt = branches, 0
	if len(branches) > 0 {
		s.branchAt = max(branches[0].Tick, 1)
	}
}

// A site is busy after busyVisits in one run, and is still scouted for curiousTicks after any other.
const busyVisits, curiousTicks = 256, 64

// counts takes g's step, and reports whether stepping must follow. It is apart so that it is inlined.
func (s *scout) counts(g *goroutine) bool {
	s.tick++
	return s.tick == s.branchAt || effects[g.Op] != unscouted && (g.site.BusyIn != shared.Run || s.tick <= s.curiousUntil)
}

func (s *scout) stepping(g *goroutine) {
	if s.tick == s.branchAt {
		s.branch()
	}
	if effects[g.Op] != unscouted && s.reports {
		s.operation(g)
	}
}

func (s *scout) branch() {
	left, faults := s.branches, &s.run.faults
	for ; len(left) > 0 && left[0].Tick <= s.tick; left = left[1:] {
		s.run.strategy.(strategy.Brancher).Branch(left[0])
		if faults.draws && !left[0].Holds {
			s.branched = *faults.schedule
			s.branched.Seed = uint64(left[0].Seed)
			faults.schedule, faults.offered = &s.branched, false
		}
	}
	s.expect(left)
}

func (s *scout) operation(g *goroutine) {
	if g.resident || g.site.Nearest < model.Dependency || len(g.holds) > 0 && g.insideOnce() {
		return
	}
	s.visit(g.site)
	if g.Op != abi.OpSelect {
		s.use(g, g.Object)
		return
	}
	for _, channel := range g.Channels {
		s.use(g, channel)
	}
}

func (s *scout) visit(at *site) {
	if at.VisitedIn != shared.Run {
		at.VisitedIn, at.Visits = shared.Run, 0
	}
	at.Visits++
	if at.Visits < busyVisits {
		s.curiousUntil = s.tick + curiousTicks
	} else {
		at.BusyIn = shared.Run
	}
}

func (g *goroutine) insideOnce() bool {
	return slices.ContainsFunc(g.holds, func(h hold) bool { return h.site.Op == abi.OpOnce })
}

// use is one operation on an object. Its site is nil if there has been none.
type use struct {
	site            *site
	goroutine, tick int
	spawn           uint32
}

func (s *scout) use(g *goroutine, address uintptr) {
	object := s.objects.find(address, g.Op == abi.OpSyscall)
	if object == nil {
		return
	}
	now := use{site: g.site, goroutine: g.ID, tick: s.tick, spawn: g.Spawn}
	changes := effects[g.Op] == alters
	before := &object.change
	if changes && object.look.tick > before.tick {
		before = &object.look
	}
	if before.site != nil && before.goroutine != g.ID {
		s.order(before, &now)
	}
	if changes {
		object.change = now
	} else {
		object.look = now
	}
}

func (s *scout) order(before, after *use) {
	identity := strategy.OrderIdentity(before.site.Fine, after.site.Fine)
	told := &s.told[identity%uint64(len(s.told))]
	if *told == identity+shared.Run {
		return
	}
	*told = identity + shared.Run
	if s.run.wanted(identity) {
		lesson := &s.run.outcome.Lesson
		lesson.Orders = append(lesson.Orders, model.Pair{Before: before.describe(), After: after.describe()})
	}
}

func (u *use) describe() model.Use {
	described := model.Use{SiteCount: describeSite(u.site, u.spawn), Tick: u.tick}
	described.Count, described.Shared = 1, true
	return described
}

// milestone is told of a fault that strikes, or a goal that is met for the first time in the run.
func (s *scout) milestone(key uint64, goal bool) {
	s.tick++
	identity := strategy.Mix(key + model.Hash("milestone"))
	if s.reports && s.run.wanted(identity) {
		lesson := &s.run.outcome.Lesson
		lesson.Milestones = append(lesson.Milestones, model.Milestone{Identity: identity, Tick: s.tick, Goal: goal})
	}
	if s.tick == s.branchAt {
		s.branch()
	}
}

// cycle is told of a lock-order cycle that the run reports.
func (s *scout) cycle(identity uint64, nestings []*nesting) {
	cycle := model.Cycle{Identity: identity}
	for _, n := range nestings {
		at := n.inner.site
		if !slices.Contains(cycle.Sites, at.Fine) {
			cycle.Sites = append(cycle.Sites, at.Fine)
		}
		if at.Near.Origin >= cycle.At.Origin {
			cycle.At = at.Near
		}
	}
	s.run.outcome.Lesson.Cycles = append(s.run.outcome.Lesson.Cycles, cycle)
}

// spawnOf returns Task.Spawn for a goroutine that was started at a site.
func spawnOf(at *site) uint32 {
	if at.Name == "testing.go:(*T).Run" {
		return 0
	}
	return at.Fine
}

// objectTable finds an object by its address. It is exact, since which addresses collide is a matter of chance.
type objectTable struct {
	objects []scoutedObject
	// slots is a hash table with linear probing. It holds indexes of objects, from 1.
	slots [2 * mostScouted]uint16
}

type scoutedObject struct {
	address uintptr
	// pin keeps it alive, if it is on the heap.
	pin          unsafe.Pointer
	slot         uintptr
	change, look use
}

// mostScouted bounds the memory that is kept alive. Once the table is full it starts afresh.
const mostScouted = 1 << 12

// find returns nil for an address that may come to mean something else, as one on a stack does. If
// isName is set, the address only stands for a file.
func (t *objectTable) find(address uintptr, isName bool) *scoutedObject {
	slot := uintptr(uint64(address)*0x9e3779b97f4a7c15>>40) % uintptr(len(t.slots))
	for ; t.slots[slot] != 0; slot = (slot + 1) % uintptr(len(t.slots)) {
		if object := &t.objects[t.slots[slot]-1]; object.address == address {
			return object
		}
	}
	if len(t.objects) == mostScouted {
		t.forget()
		return t.find(address, isName)
	}
	var base uintptr
	if !isName {
		base, _, _ = rt.Object(address)
	}
	if address == 0 || base == 0 && !isName && !isGlobal(address) {
		return nil
	}
	t.objects = append(t.objects, scoutedObject{address: address, pin: pointerTo(base), slot: slot})
	t.slots[slot] = uint16(len(t.objects))
	return &t.objects[len(t.objects)-1]
}

// pointerTo makes a pointer that keeps a live object alive. One made by unsafe.Add from nil would not: the
// compiler takes it for no address in the heap, and stores it without telling a collection that is under way.
//
//go:nocheckptr
func pointerTo(address uintptr) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }

// isGlobal reports whether an address lies among the package-level variables, which are far from any stack.
func isGlobal(address uintptr) bool {
	const reach = 1 << 28
	return address-rt.Data()+reach < 2*reach
}

func (t *objectTable) forget() {
	for i := range t.objects {
		t.slots[t.objects[i].slot] = 0
	}
	clear(t.objects)
	t.objects = t.objects[:0]
}
