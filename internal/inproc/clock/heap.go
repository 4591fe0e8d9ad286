package clock

import "math"

// Timer is something that happens at a virtual time. Event is whatever its owner needs to fire it.
type Timer[E any] struct {
	// Period is 0 for a timer that fires once.
	When, Period int64
	// Owner numbers the goroutine that set it.
	Owner int
	Event E

	length int64
	// sequence orders the timers of one moment by when they were added.
	sequence uint64
	// pending says that it is in the heap, at index position.
	pending  bool
	position int
	// lags says that it was due at the time wasDue, and has been held back.
	lags   bool
	wasDue int64
}

// Length is how far off t was when it was added.
func (t *Timer[E]) Length() int64 { return t.length }

func (t *Timer[E]) before(other *Timer[E]) bool {
	return t.When < other.When || t.When == other.When && t.sequence < other.sequence
}

// Len counts the pending timers.
func (c *Clock[E]) Len() int { return len(c.heap) }

// Each visits the pending timers, in no particular order.
func (c *Clock[E]) Each(visit func(*Timer[E])) {
	for _, t := range c.heap {
		visit(t)
	}
}

// Add starts a timer that is not pending.
func (c *Clock[E]) Add(t *Timer[E], now int64) {
	c.added++
	t.sequence = c.added
	t.length = t.When - now
	t.lags = false
	c.push(t)
}

func (c *Clock[E]) push(t *Timer[E]) {
	t.pending = true
	c.heap = append(c.heap, t)
	c.place(t, len(c.heap)-1)
	c.updateNext()
}

// Remove stops a timer, and reports whether it was pending.
func (c *Clock[E]) Remove(t *Timer[E]) bool {
	if !t.pending {
		return false
	}
	t.pending = false
	end := len(c.heap) - 1
	last := c.heap[end]
	c.heap[end] = nil
	c.heap = c.heap[:end]
	if last != t {
		c.place(last, t.position)
	}
	c.updateNext()
	return true
}

// place moves t to where it belongs, starting from the vacant index i.
func (c *Clock[E]) place(t *Timer[E], i int) {
	for i > 0 && t.before(c.heap[(i-1)/2]) {
		parent := (i - 1) / 2
		c.put(c.heap[parent], i)
		i = parent
	}
	for child := 2*i + 1; child < len(c.heap); child = 2*i + 1 {
		if child+1 < len(c.heap) && c.heap[child+1].before(c.heap[child]) {
			child++
		}
		if !c.heap[child].before(t) {
			break
		}
		c.put(c.heap[child], i)
		i = child
	}
	c.put(t, i)
}

func (c *Clock[E]) put(t *Timer[E], i int) {
	c.heap[i] = t
	t.position = i
}

func (c *Clock[E]) updateNext() {
	c.next, c.nextLags = math.MaxInt64, false
	if len(c.heap) > 0 {
		c.next, c.nextLags = c.heap[0].When, c.heap[0].lags
	}
}
