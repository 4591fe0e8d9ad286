package timeshare

import (
	"context"
	"time"
)

// Member is one search among those that share a pool. Its methods are for its own goroutine.
type Member struct {
	group *Group
	// round counts the turns that it has had, and need is what it has asked of the next.
	round int
	need  Need
	turn  Turn
	// called starts a turn, and says whether that has the time which was asked for.
	called chan bool
	// lookBy is when the first looks of those who joined with it should be over, and reserve how much
	// of that time is kept for its own.
	lookBy  time.Time
	reserve time.Duration
	// children counts the members that it has forked and waits for.
	parent   *Member
	children int
}

// Need is what a member asks of its next turn.
type Need struct {
	Priority Priority
	// Least is the shortest turn that is of any use.
	Least time.Duration
}

// Priority says what a turn is for.
type Priority int

// The priorities.
const (
	// Minor is for a test with choices, but no goroutines that share anything. It gets a small share.
	Minor Priority = iota - 2
	// Settled is for a test whose runs have stopped showing new orders.
	Settled
	Usual
	// Urgent is for what a verdict waits on: a saved recording, or confirming a finding.
	Urgent
	// Retry is for a first run that its turn was too short for. It is urgent until the last quarter of the
	// time, and then comes after all else, so that many slow members cannot starve a quick one.
	Retry
)

// rank orders the members that wait in one round, the highest first.
func (m *Member) rank() Priority {
	p := m.group.pool
	switch {
	case m.need.Priority != Retry:
		return m.need.Priority
	case p.late:
		return Minor - 1
	}
	return Urgent
}

// Turn is a span in which a member works. In a pool with no limit, both times are zero.
type Turn struct {
	// Ends is when to start nothing new, and Latest when to give up what is urgent.
	Ends, Latest time.Time
	// First says that other members may not have had a turn yet.
	First bool
}

// Over reports whether it is time to stop.
func (t Turn) Over() bool { return !t.Ends.IsZero() && !time.Now().Before(t.Ends) }

// Turn returns the current turn. A nil member shares with nobody, and its turn has no end.
func (m *Member) Turn() Turn {
	if m == nil {
		return Turn{}
	}
	return m.turn
}

// Wait ends the member's turn, and returns at the start of its next. If it reports false, the time is up,
// and that turn is only for finishing.
func (m *Member) Wait(need Need) bool {
	if m.Turn().Ends.IsZero() {
		return true
	}
	m.yield(func() {
		m.round++
		m.need = need
		m.group.waiting = append(m.group.waiting, m)
	})
	return <-m.called
}

// Fork adds a member for each piece of work, and returns once they have all returned.
func (m *Member) Fork(work ...Work) {
	if len(work) == 0 {
		return
	}
	m.yield(func() {
		m.children = len(work)
		m.group.planLooks(m.group.join(work, m))
	})
	<-m.called
}

// leave lets a parent go on if this was its last child.
func (m *Member) leave() {
	if len(m.group.waiting) == 0 && m.parent == nil {
		m.group.pool.endGroup()
	}
	parent := m.parent
	if parent == nil {
		return
	}
	parent.children--
	if parent.children == 0 {
		parent.round, parent.need = m.round, Need{Priority: Urgent}
		m.group.waiting = append(m.group.waiting, parent)
	}
}

// yield ends the turn. It calls update under the pool's lock, before the next member is picked.
func (m *Member) yield(update func()) {
	p := m.group.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	update()
	m.group.busy = false
	p.running--
	p.dispatch()
}

// Urgently returns the context for work that a verdict waits on. It may wait for a turn first. If the time
// for that work runs out, the context ends with the cause ErrOver.
func (m *Member) Urgently(ctx context.Context) (context.Context, context.CancelFunc) {
	turn := m.Turn()
	if turn.Ends.IsZero() {
		return context.WithCancel(ctx)
	}
	if turn.First || turn.Over() {
		m.Wait(Need{Priority: Urgent})
	}
	return context.WithDeadlineCause(ctx, m.turn.Latest, ErrOver)
}
