package strategy

import "github.com/racerepro/racerepro/internal/inproc/model"

// ranking keeps the ready tasks in a heap, highest priority first.
type ranking struct {
	chooser
	heap []ranked
	// floor is the priority of the task demoted last. Fresh priorities lie between demotedBelow and promotedAbove.
	floor uint64
	// turn counts down to the next demotion that keeps busy goroutines from starving the rest.
	turn, turnLength int
}

// ranked repeats a task's priority, so that sifting through a crowd reads only the heap.
type ranked struct {
	key uint64
	*Task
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
	last := len(r.heap)
	t.position = last
	r.heap = append(r.heap, ranked{t.priority, t})
	if last > 0 && r.heap[(last-1)/2].key < t.priority {
		r.place(t, last)
	}
}

func (r *ranking) Unready(t *Task) {
	last := r.heap[len(r.heap)-1].Task
	r.heap = r.heap[:len(r.heap)-1]
	switch {
	case last == t:
	case len(r.heap) == 1:
		r.heap[0], last.position = ranked{last.priority, last}, 0
	default:
		r.place(last, t.position)
	}
}

// place moves t to where it belongs, starting from the vacant index i.
func (r *ranking) place(t *Task, i int) {
	heap := r.heap
	for i > 0 && heap[(i-1)/2].key < t.priority {
		heap[i] = heap[(i-1)/2]
		heap[i].position, i = i, (i-1)/2
	}
	for child := 2*i + 1; child < len(heap); child = 2*i + 1 {
		if child+1 < len(heap) && heap[child+1].key > heap[child].key {
			child++
		}
		if heap[child].key <= t.priority {
			break
		}
		heap[i] = heap[child]
		heap[i].position, i = i, child
	}
	heap[i] = ranked{t.priority, t}
	t.position = i
}

func (r *ranking) rank(t *Task, priority uint64) {
	t.priority = priority
	r.place(t, t.position)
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
	return r.heap[0].Task
}

// Forget clears what an earlier run's strategy noted in t.
func (t *Task) Forget() { t.priority = 0 }
