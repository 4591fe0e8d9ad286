package strategy

import "github.com/racerepro/racerepro/internal/inproc/model"

// ranking keeps the ready tasks in a heap, highest priority first.
type ranking struct {
	chooser
	heap []ranked
	// seats is indexed by slot. With it, sifting through a crowd touches none of the tasks.
	seats []seat
	// floor is the priority of the task demoted last. Fresh priorities lie between demotedBelow and promotedAbove.
	floor uint64
	// turn counts down to the next demotion that keeps busy goroutines from starving the rest.
	turn, turnLength int
}

// ranked stands for the task in a slot, whose priority is key.
type ranked struct {
	key  uint64
	slot int
}

// seat says where in the heap a task is, for as long as it is ready.
type seat struct {
	task  *Task
	index int
}

const demotedBelow, promotedAbove = 1 << 40, 1 << 63

func (r *ranking) Reset(s *model.Schedule) {
	r.chooser, r.heap, r.floor = newChooser(s.Seed), r.heap[:0], demotedBelow
	r.turnLength = max(turnLength, s.Steps)
	r.turn = r.turnLength
}

func (r *ranking) draw() uint64 { return r.Roll()>>1 | demotedBelow }

func (r *ranking) Ready(t *Task) {
	if t.priority == 0 {
		t.priority = r.draw()
	}
	r.push(t)
}

func (r *ranking) push(t *Task) {
	for len(r.seats) <= t.Slot {
		r.seats = append(r.seats, seat{})
	}
	last, entry := len(r.heap), ranked{t.priority, t.Slot}
	r.seats[t.Slot] = seat{t, last}
	r.heap = append(r.heap, entry)
	if last > 0 && r.heap[uint(last-1)/2].key < entry.key {
		r.place(entry, last)
	}
}

func (r *ranking) Unready(t *Task) {
	last := r.heap[len(r.heap)-1]
	r.heap = r.heap[:len(r.heap)-1]
	switch {
	case last.slot == t.Slot:
	case len(r.heap) == 1:
		r.heap[0], r.seats[last.slot].index = last, 0
	default:
		r.place(last, r.seats[t.Slot].index)
	}
}

// place moves an entry to where it belongs, starting from the vacant index i.
func (r *ranking) place(entry ranked, i int) {
	heap, seats := r.heap, r.seats
	for i > 0 && heap[(i-1)/2].key < entry.key {
		heap[i] = heap[(i-1)/2]
		seats[heap[i].slot].index, i = i, (i-1)/2
	}
	for child := 2*i + 1; child < len(heap); child = 2*i + 1 {
		child += toBit(heap[min(child+1, len(heap)-1)].key > heap[child].key)
		if heap[child].key <= entry.key {
			break
		}
		heap[i] = heap[child]
		seats[heap[i].slot].index, i = i, child
	}
	heap[i], seats[entry.slot].index = entry, i
}

// toBit compiles to no branch, where a processor would guess wrong half the time.
func toBit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// at returns the task at an index of the heap.
func (r *ranking) at(i int) *Task { return r.seats[r.heap[i].slot].task }

func (r *ranking) isReady(t *Task) bool {
	i := r.seats[t.Slot].index
	return i < len(r.heap) && r.at(i) == t
}

// Upcoming implements Forecaster. The second and third in rank are among the top seven of the heap.
func (r *ranking) Upcoming() (next, after *Task) {
	const top = 7
	heap := r.heap
	if len(heap) < top {
		return nil, nil
	}
	right := toBit(heap[2].key > heap[1].key)
	second, third := 1+right, 2-right
	child := 2*second + 1
	child += toBit(heap[child+1].key > heap[child].key)
	if heap[child].key > heap[third].key {
		third = child
	}
	return r.at(second), r.at(third)
}

func (r *ranking) rank(t *Task, priority uint64) {
	t.priority = priority
	r.place(ranked{priority, t.Slot}, r.seats[t.Slot].index)
}

func (r *ranking) demote(t *Task) {
	r.floor--
	r.rank(t, r.floor)
}

// contested reports whether the current goroutine has just reached an operation before which
// something else could happen. It also sees to fairness.
func (r *ranking) contested(m *Moment) bool {
	if !m.Fresh || m.Current == nil || len(r.heap) == 1 && !m.CanStall {
		return false
	}
	r.turn--
	if r.turn == 0 || m.Current.Spinning {
		r.turn = r.turnLength
		r.demote(m.Current)
	}
	return true
}

// top returns the task of the highest priority. Timers outrank those that have been demoted.
func (r *ranking) top(m *Moment) *Task {
	if len(r.heap) == 0 || m.CanStall && r.heap[0].key < demotedBelow && !r.OneIn(16) {
		return nil
	}
	return r.at(0)
}

// Forget clears what an earlier run's strategy noted in t.
func (t *Task) Forget() { t.priority = 0 }
