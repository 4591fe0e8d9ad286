package engine

import (
	"math"
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/abi"
)

// timer is a runtime timer or a sleep, on the virtual clock.
type timer struct {
	when, period int64
	sequence     uint64
	position     int // in the heap, or -1
	handle       unsafe.Pointer
	sleeper      *goroutine
	// child names the goroutine that it starts, if it came from time.AfterFunc.
	child lineage
	site  *site
	// long says that it was set for longer than go test would wait.
	long bool
}

// clock holds the timers that are still to fire, in a heap.
type clock struct {
	heap []*timer
	// next is when the first of them is due.
	next     int64
	sequence uint64
	start    int64
	// stallLeft is how much time may still pass while a goroutine could run.
	stallLeft int64
	stalled   bool
	jumps     int
	batch     []*timer
}

// slack is how close two timers must be to fire together. Reading the clock moves it, so timers
// that a program sets for the same moment are never exactly equal.
const slack = 50_000

func (c *clock) begin(stall int64) {
	c.start, c.stallLeft, c.stalled, c.jumps = shared.Now, stall, false, 0
	c.update()
}

// end drops the timers of the run, and keeps those of residents.
func (c *clock) end() {
	c.batch = append(c.batch[:0], c.heap...)
	for _, t := range c.batch {
		if !t.child.resident {
			c.remove(t)
		}
	}
	c.dropStopped()
}

func (c *clock) dropStopped() { clear(c.batch[:cap(c.batch)]) }

func (c *clock) due() bool { return c.next <= shared.Now }

func (c *clock) canStall() bool { return c.stallLeft > 0 && c.next-shared.Now <= c.stallLeft }

func (c *clock) update() {
	c.next = math.MaxInt64
	if len(c.heap) > 0 {
		c.next = c.heap[0].when
	}
}

func (t *timer) before(other *timer) bool {
	return t.when < other.when || t.when == other.when && t.sequence < other.sequence
}

func (c *clock) add(t *timer) {
	c.sequence++
	t.sequence, t.long = c.sequence, t.when-shared.Now >= overdue
	c.heap = append(c.heap, t)
	c.place(t, len(c.heap)-1)
}

func (c *clock) remove(t *timer) {
	end := len(c.heap) - 1
	last := c.heap[end]
	c.heap[end], c.heap = nil, c.heap[:end]
	if last != t {
		c.place(last, t.position)
	}
	t.position = -1
	c.update()
}

// place moves t to where it belongs, starting from the vacant index i.
func (c *clock) place(t *timer, i int) {
	move := func(from int) {
		c.heap[i] = c.heap[from]
		c.heap[i].position, i = i, from
	}
	for i > 0 && t.before(c.heap[(i-1)/2]) {
		move((i - 1) / 2)
	}
	for child := 2*i + 1; child < len(c.heap); child = 2*i + 1 {
		if child+1 < len(c.heap) && c.heap[child+1].before(c.heap[child]) {
			child++
		}
		if !c.heap[child].before(t) {
			break
		}
		move(child)
	}
	c.heap[i], t.position = t, i
	c.update()
}

// later adds a duration to a time without overflow.
func later(when, d int64) int64 { return when + min(d, math.MaxInt64-when) }

// never is further away than any test waits. Programs set such timers to mean "not at all".
const never = 100 * 365 * 24 * 3600 * 1e9

// wakes reports whether firing t would make a goroutine ready.
func (t *timer) wakes() bool {
	if t.when-r.clock.start > never {
		return false
	}
	if t.sleeper != nil {
		return true
	}
	channel, waiter := rt.TimerChannel(t.handle)
	return channel == 0 || waiter != nil
}

// firstWaking returns the earliest timer that would make a goroutine ready, or nil.
func (c *clock) firstWaking() *timer {
	var first *timer
	for i, t := range c.heap {
		if (first == nil || t.before(first)) && t.wakes() {
			if first = t; i == 0 {
				break
			}
		}
	}
	return first
}

func armTimer(at *abi.G, handle, old unsafe.Pointer, when, period int64) unsafe.Pointer {
	g, t := of(at), (*timer)(old)
	if t == nil {
		t = &timer{handle: handle}
	} else if t.position >= 0 {
		r.clock.remove(t)
	}
	t.when, t.period, t.site, t.child = when, period, siteOf(g, abi.OpTimer), lineage{resident: g.resident}
	if channel, _ := rt.TimerChannel(handle); channel == 0 {
		t.child = g.nextChild()
	}
	r.clock.add(t)
	return unsafe.Pointer(t)
}

func stopTimer(record unsafe.Pointer) bool {
	t := (*timer)(record)
	pending := t.position >= 0
	if pending {
		r.clock.remove(t)
	}
	return pending
}

func (r *run) sleep(g *goroutine) {
	g.alarm = timer{when: later(shared.Now, g.Amount), sleeper: g, site: g.site, child: lineage{resident: g.resident}}
	r.clock.add(&g.alarm)
	r.unready(g, asleep)
}

// advance moves the clock to when, and on to any timer within slack of it.
func (r *run) advance(when int64) {
	// Real timers are always a little late, and tests rely on that.
	const lateness = 20_000
	shared.Now = max(shared.Now, when)
	r.fireUntil(later(shared.Now, slack))
	shared.Now = later(shared.Now, lateness)
}

func (r *run) fireDue() { r.fireUntil(shared.Now) }

func (r *run) fireUntil(limit int64) {
	c := &r.clock
	batch := c.batch[:0]
	for c.next <= limit && len(c.heap) > 0 {
		t := c.heap[0]
		c.remove(t)
		shared.Now = max(shared.Now, t.when)
		batch = append(batch, t)
	}
	for i := range batch {
		r.breakTie(batch[i:])
		r.fire(batch[i])
	}
	c.batch = batch
}

// breakTie lets the strategy order the timers that one select waits for. The order of any others
// is no choice of its own: all that they wake is ready before anything runs.
func (r *run) breakTie(due []*timer) {
	const reach = 64
	if len(due) < 2 || due[0].sleeper != nil {
		return
	}
	_, waiter := rt.TimerChannel(due[0].handle)
	if waiter == nil || of(waiter).status != blocked || waiter.Op != abi.OpSelect {
		return
	}
	rivals := []int{0}
	for i := 1; i < min(len(due), reach); i++ {
		if due[i].sleeper == nil {
			if _, other := rt.TimerChannel(due[i].handle); other == waiter {
				rivals = append(rivals, i)
			}
		}
	}
	if len(rivals) > 1 {
		first := rivals[r.choose(of(waiter), of(waiter).site, abi.ChooseTimer, len(rivals))]
		// Go fires them in order unless it is late, or they are due at the very same time.
		r.clock.stalled = r.clock.stalled || due[first].when != due[0].when
		due[0], due[first] = due[first], due[0]
	}
}

func (r *run) fire(t *timer) {
	if r.recorder != nil {
		r.recorder.firing = true
		defer func() { r.recorder.firing = false }()
	}
	if t.sleeper != nil {
		r.makeReady(t.sleeper)
		r.enabled(t.sleeper)
		return
	}
	delay := shared.Now - t.when
	if !rt.FireTimer(t.handle, unsafe.Pointer(t), delay) {
		return
	}
	if t.period > 0 {
		t.when = later(shared.Now, t.period-delay%t.period)
		r.clock.add(t)
	}
	for shared.Born {
		r.adoptAs(t.child, t.site)
	}
	woken := shared.Woken
	shared.Woken = nil
	r.takeWoken(woken)
}

// firstStart is the wall-clock time at which this process began its first run.
var firstStart int64

// alignWallClock moves the wall clock on, so that a run starts at about the same point of a second
// as the first one did. Code that waits for a whole second then behaves alike in every process.
func alignWallClock() {
	const tolerance = 10 * millisecond
	now := shared.Epoch + shared.Now
	if runs == 1 {
		firstStart = now
	}
	if late := (now - firstStart) % second; late > tolerance {
		shared.Epoch += second - late
	}
}
