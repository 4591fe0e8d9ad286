// Package timeshare divides a span of real time among searches.
//
// Each search is a Member of a Pool, with a goroutine of its own that works only during its turns. First
// every member has a short turn, its first look. The rest of the time goes to those that ask for more, in
// rounds. A member that finishes early thus leaves its time to the others.
//
// For example, 100 tests share 40s. The first looks take 5s, and show that 80 of them have only one
// schedule. The other 20 then get 1.75s each.
//
// Members of one Group never have turns at the same time, since a package's tests may share files.
package timeshare

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// ErrOver is the cause of a context that has ended because the time is up.
var ErrOver = errors.New("the budget ran out")

// IsOver reports whether ctx has ended for that cause.
func IsOver(ctx context.Context) bool { return errors.Is(context.Cause(ctx), ErrOver) }

// Grace returns how long the work in hand may go on once a span of this length is over.
func Grace(span time.Duration) time.Duration { return time.Second + span/5 }

// Slots is what a pool holds one of for each member that it can have at work.
type Slots interface {
	Acquire(context.Context) error
	Release()
}

// Pool is a span of time, and those who share it.
type Pool struct {
	// ends is zero if there is no limit. Members then run one after another, each in one turn.
	ends     time.Time
	span     time.Duration
	parallel int
	slots    Slots

	mu      sync.Mutex
	groups  []*Group
	running int
	// late says that only a quarter of the span is left.
	late bool
	// live counts the groups that have members left.
	live    int
	members sync.WaitGroup
}

// Group holds members that must take turns with each other.
type Group struct {
	pool    *Pool
	busy    bool
	waiting []*Member
}

// New returns a pool in which up to parallel members work at a time. Slots may be nil.
func New(ends time.Time, parallel int, slots Slots) *Pool {
	return &Pool{ends: ends, span: time.Until(ends), parallel: parallel, slots: slots}
}

// Work is what a member does.
type Work func(*Member)

// Add makes a group with a member for each piece of work. None starts before Run.
func (p *Pool) Add(work ...Work) {
	if len(work) == 0 {
		return
	}
	g := &Group{pool: p}
	p.groups, p.live = append(p.groups, g), p.live+1
	g.join(work, nil)
}

// Run returns when every member has.
func (p *Pool) Run() {
	for i := 0; p.slots != nil && i < min(p.parallel, p.live); i++ {
		_ = p.slots.Acquire(context.Background()) // only a context can make it fail
	}
	p.mu.Lock()
	for _, g := range p.groups {
		g.planLooks(g.waiting)
	}
	p.dispatch()
	p.mu.Unlock()
	p.members.Wait()
}

// endGroup gives back a slot that no group is left to use, so that searches can borrow it for workers.
func (p *Pool) endGroup() {
	if p.slots != nil && p.live <= p.parallel {
		p.slots.Release()
	}
	p.live--
}

// join adds members that wait for their first looks.
func (g *Group) join(work []Work, parent *Member) []*Member {
	var joined []*Member
	for _, w := range work {
		m := &Member{group: g, parent: parent, called: make(chan bool, 1)}
		joined = append(joined, m)
		g.pool.members.Go(func() {
			<-m.called
			w(m)
			m.yield(m.leave)
		})
	}
	g.waiting = append(g.waiting, joined...)
	return joined
}

// dispatch calls members while there is room. The caller holds the lock.
func (p *Pool) dispatch() {
	p.late = time.Until(p.ends) < p.span/4
	for p.running < p.parallel {
		var next *Member
		for _, g := range p.groups {
			if g.busy || len(g.waiting) == 0 {
				continue
			}
			if first := slices.MinFunc(g.waiting, precedence); next == nil || precedence(first, next) < 0 {
				next = first
			}
		}
		if next == nil {
			return
		}
		granted := next.plan(time.Now())
		g := next.group
		g.waiting = slices.DeleteFunc(g.waiting, func(m *Member) bool { return m == next })
		g.busy = true
		p.running++
		next.called <- granted
	}
}

// precedence orders members by round. Within one, the urgent come first, and then the cheap, so that
// one slow test cannot starve many quick ones.
func precedence(a, b *Member) int {
	return cmp.Or(cmp.Compare(a.round, b.round), cmp.Compare(b.rank(), a.rank()), cmp.Compare(a.need.Least, b.need.Least))
}
