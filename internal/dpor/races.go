package dpor

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// clock holds, for each goroutine, one more than the index of its latest step that happens before.
type clock []int

func (c clock) has(e *event) bool { return e.thread < len(c) && c[e.thread] > e.index }

func (c clock) join(other clock) clock {
	for len(c) < len(other) {
		c = append(c, 0)
	}
	for i, v := range other {
		c[i] = max(c[i], v)
	}
	return c
}

type event struct {
	index int
	// thread is the goroutine's number plus one, which makes stalls thread 0.
	thread int
	clock  clock
}

type use struct {
	*event
	access model.Access
}

// history is the happens-before order of one run.
type history struct {
	path   []*node
	events []*event
	// threads holds what each goroutine's next step is known to come after.
	threads map[int]clock
	latest  map[int]*event
	// uses holds each object's latest write and what came after it, and acquired a mutex's latest acquisition.
	uses     map[uint64][]use
	acquired map[uint64]*event
	barrier  *event // the latest step that conflicts with everything
	// work counts the steps and races dealt with, and stopped says that goOn has said no.
	goOn    func() bool
	work    int
	stopped bool
}

// askEvery is how much work passes between calls of goOn. Most runs need less, and are never given up.
const askEvery = 64

func (h *history) proceeds() bool {
	h.work++
	h.stopped = h.stopped || h.work%askEvery == 0 && !h.goOn()
	return !h.stopped
}

// reverseRaces makes sure that each pair of conflicting, otherwise unordered steps is also tried the
// other way round. Pairs that end before the decision numbered fresh were seen in an earlier run.
func reverseRaces(path []*node, log *model.GuideLog, fresh int, goOn func() bool) (complete bool) {
	h := history{path: path, goOn: goOn, threads: map[int]clock{}, latest: map[int]*event{}, uses: map[uint64][]use{}, acquired: map[uint64]*event{}}
	for i := range log.Decisions {
		if d := &log.Decisions[i]; d.Alternatives == 0 && h.proceeds() {
			h.add(i, d, i >= fresh)
		}
	}
	for i := range log.Pending {
		d := &log.Pending[i]
		h.raceForMutex(&event{index: len(path), thread: d.Pick + 1, clock: h.threads[d.Pick+1]}, d)
	}
	return !h.stopped
}

func (h *history) add(index int, d *model.Decision, fresh bool) {
	e := &event{index: index, thread: d.Pick + 1}
	e.clock = slices.Clone(h.threads[e.thread]).join(make(clock, e.thread+1))
	if fresh {
		h.raceForMutex(e, d)
	}
	// From the latest backwards, so that a step already ordered through a later one is no race.
	for _, earlier := range h.conflicts(d) {
		if e.clock.has(earlier) {
			continue
		}
		// A mutex cannot be taken before the release that makes it free.
		if fresh && !waitsForMutex(d) {
			h.reverse(earlier, e)
		}
		e.clock = e.clock.join(earlier.clock)
	}
	e.clock[e.thread] = index + 1
	h.events, h.threads[e.thread], h.latest[e.thread] = append(h.events, e), e.clock, e
	for _, enabled := range d.Enables {
		h.threads[enabled+1] = slices.Clone(h.threads[enabled+1]).join(e.clock)
	}
	for _, a := range d.Accesses {
		h.note(e, a)
	}
}

func waitsForMutex(d *model.Decision) bool {
	return len(d.Accesses) == 1 && d.Accesses[0].Mode == model.Acquire
}

// raceForMutex sets an acquisition against the one before it, which its release would otherwise hide.
func (h *history) raceForMutex(e *event, d *model.Decision) {
	if len(d.Accesses) == 0 {
		return
	}
	a := d.Accesses[0]
	if a.Mode != model.Acquire && a.Mode != model.TryAcquire {
		return
	}
	for _, earlier := range []*event{h.acquired[a.Object], h.barrier} {
		if earlier != nil && !e.clock.has(earlier) {
			h.reverse(earlier, e)
		}
	}
}

func (h *history) conflicts(d *model.Decision) []*event {
	var found []*event
	if h.barrier != nil {
		found = append(found, h.barrier)
	}
	for _, a := range d.Accesses {
		if a.Object == model.Everything {
			for _, e := range h.latest {
				found = append(found, e)
			}
		}
		for _, u := range h.uses[a.Object] {
			if u.access.Conflicts(a) {
				found = append(found, u.event)
			}
		}
	}
	slices.SortFunc(found, func(a, b *event) int { return b.index - a.index })
	return found
}

func (h *history) note(e *event, a model.Access) {
	if a.Object == model.Everything {
		h.barrier = e
		return
	}
	if a.Mode == model.Acquire || a.Mode == model.TryAcquire {
		h.acquired[a.Object] = e
	}
	h.uses[a.Object] = slices.DeleteFunc(h.uses[a.Object], func(u use) bool {
		return a.Conflicts(a) || u.thread == e.thread && u.access.Mode == a.Mode
	})
	h.uses[a.Object] = append(h.uses[a.Object], use{e, a})
}

// reverse sees to it that some run takes second before first. It looks at the steps since first
// that do not depend on it, followed by second, for those that could be the first of them.
func (h *history) reverse(first, second *event) {
	if !h.proceeds() {
		return
	}
	n := h.path[first.index]
	start, _ := slices.BinarySearchFunc(h.events, first.index+1, func(e *event, index int) int { return e.index - index })
	var leaders []*event // the first step of each goroutine
	var initials []int
	consider := func(e *event) {
		if slices.ContainsFunc(leaders, func(l *event) bool { return l.thread == e.thread }) {
			return
		}
		if !slices.ContainsFunc(leaders, e.clock.has) && slices.Contains(n.Enabled, e.thread-1) {
			initials = append(initials, e.thread-1)
		}
		leaders = append(leaders, e)
	}
	for _, e := range h.events[start:] {
		if !e.clock.has(first) {
			consider(e)
		}
	}
	consider(second)
	switch {
	case len(initials) == 0:
		n.try(n.Enabled...)
	case !slices.ContainsFunc(initials, n.covers):
		n.try(initials[0])
	}
}
