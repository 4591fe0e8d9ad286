package strategy

import (
	"math"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// waiting is the default policy among the goroutines that no model.Wait holds back. So it preempts only
// where a wait begins, or at the model.CutIn. Given all the waits of a recorded run, it repeats that run.
//
// A ready task is either known to RoundRobin or in held. It is looked at only when its turn has come.
type waiting struct {
	follower
	waits []model.Wait
	cutIn model.CutIn
	// ranks lists the indexes of the waits at each place.
	ranks map[model.Place][]int
	// general says that some wait is for every goroutine or every visit.
	general bool
	// held is in order of rank.
	held []*heldTask
	// served has, for a task that has waited, what it waited for last.
	served map[*Task]*heldTask
	// review is the first step at which a wait may run out.
	review int
}

type heldTask struct {
	*Task
	rank int
	// steps is how many the task had taken when it was held.
	steps int
	// stalls counts down, and expiry is the number of the step at which its patience ends.
	stalls, expiry int
	over           bool
}

// imposed reports whether the engine has picked the task in the strategy's place.
func (h *heldTask) imposed() bool { return h.steps != h.Steps }

func (w *waiting) Reset(s *model.Schedule) {
	*w = waiting{
		follower: newFollower(s), waits: s.Waits, cutIn: s.CutIn, review: math.MaxInt,
		ranks: make(map[model.Place][]int, len(s.Waits)), served: map[*Task]*heldTask{},
	}
	for rank, wait := range s.Waits {
		at := wait.After.Place
		w.ranks[at] = append(w.ranks[at], rank)
		w.general = w.general || at.Goroutine == "" || at.Nth == 0 && at.What != ""
	}
}

func (w *waiting) Unready(t *Task) {
	if h := w.served[t]; h != nil {
		w.release(h)
		delete(w.served, t)
	}
	w.follower.Unready(t)
}

func (w *waiting) Next(m *Moment) *Task {
	if h := w.served[m.Current]; h != nil && h.imposed() {
		w.release(h)
	}
	for step := m.Steps + 1; ; {
		if m.CanStall && w.owesStall(step) {
			w.countStall()
			return nil
		}
		w.endOverdue(step)
		if t := w.cutsIn(step); t != nil {
			return t
		}
		if t := w.usual(m); t != nil {
			held := w.hold(t, step)
			if !held {
				return t
			}
			continue
		}
		first := slices.IndexFunc(w.held, func(h *heldTask) bool { return h.CanRun() })
		if first < 0 {
			return nil
		}
		switch h := w.held[first]; {
		case h.imposed():
			w.release(h)
		case h.stalls > 0 && m.CanStall:
			w.countStall()
			return nil
		default:
			w.release(h)
			return h.Task
		}
	}
}

// usual is the default policy's pick among those that are not held.
func (w *waiting) usual(m *Moment) *Task {
	if h := w.served[m.Current]; h == nil || h.over {
		return w.RoundRobin.Next(m)
	}
	without := *m
	without.Current = nil
	return w.RoundRobin.Next(&without)
}

// hold makes t wait, if it is to and has not yet.
func (w *waiting) hold(t *Task, step int) bool {
	if h := w.served[t]; h != nil && h.steps == t.Steps {
		return false
	}
	rank := w.rankOf(t)
	if rank < 0 {
		return false
	}
	wait := &w.waits[rank]
	h := &heldTask{Task: t, rank: rank, steps: t.Steps, stalls: wait.Stalls, expiry: step + wait.Patience}
	behind, _ := slices.BinarySearchFunc(w.held, rank+1, func(h *heldTask, rank int) int { return h.rank - rank })
	w.held = slices.Insert(w.held, behind, h)
	w.served[t] = h
	w.review = min(w.review, h.expiry)
	w.RoundRobin.Unready(t)
	return true
}

// rankOf returns the index of the wait at t's position, or -1.
func (w *waiting) rankOf(t *Task) int {
	at := t.After.Place
	rank := w.match(t, at)
	if rank >= 0 || !w.general {
		return rank
	}
	anyone, always := at, at
	anyone.Goroutine, always.Nth = "", 0
	both := anyone
	both.Nth = 0
	return max(w.match(t, anyone), w.match(t, always), w.match(t, both))
}

// match lets the waits for wakings that did not happen, since t did not block, fall on its next operation.
func (w *waiting) match(t *Task, at model.Place) int {
	for _, rank := range slices.Backward(w.ranks[at]) {
		resumes := w.waits[rank].After.Resumes
		if resumes == t.After.Resumes || resumes > t.After.Resumes && t.Op != abi.OpResume {
			return rank
		}
	}
	return -1
}

// release gives a task back to the default policy.
func (w *waiting) release(h *heldTask) {
	if h.over {
		return
	}
	h.over = true
	i := slices.Index(w.held, h)
	w.held = slices.Delete(w.held, i, i+1)
	w.RoundRobin.Ready(h.Task)
}

// countStall leaves out those that wait for a mutex, as the recorder does.
func (w *waiting) countStall() {
	for _, h := range w.held {
		if h.CanRun() {
			h.stalls--
		}
	}
}

// owesStall reports whether a wait has run out of patience before its timers have fired.
func (w *waiting) owesStall(step int) bool {
	return step >= w.review && slices.ContainsFunc(w.held, func(h *heldTask) bool {
		return h.expiry <= step && h.stalls > 0 && h.CanRun() && !h.imposed()
	})
}

// endOverdue ends the waits that have run out of patience.
func (w *waiting) endOverdue(step int) {
	if step < w.review {
		return
	}
	w.review = math.MaxInt
	for _, h := range slices.Clone(w.held) {
		if h.expiry <= step {
			w.release(h)
		} else {
			w.review = min(w.review, h.expiry)
		}
	}
}

// cutsIn returns the task that is to take this step out of turn, if any.
func (w *waiting) cutsIn(step int) *Task {
	if w.cutIn.Step == 0 || step < w.cutIn.Step {
		return nil
	}
	t := w.runnable(w.cutIn.Goroutine)
	if t == nil {
		return nil
	}
	w.cutIn = model.CutIn{}
	if h := w.served[t]; h != nil {
		w.release(h)
	}
	return t
}
