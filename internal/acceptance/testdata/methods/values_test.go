package methods

// Types whose methods never wait.

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/racerepro/racerepro/sched/prop"
)

type counter struct{ n atomic.Int64 }

func (c *counter) Add(n int64)  { c.n.Store(c.n.Load() + n) }
func (c *counter) Value() int64 { return c.n.Load() }

func TestBuggyCounter(t *testing.T) { prop.Linearizable(t, func() *counter { return new(counter) }) }

// plainCounter can be caught only by -race or -mem.
type plainCounter struct{ n int }

func (c *plainCounter) Next() int {
	c.n++
	return c.n
}

func TestPlainCounter(t *testing.T) {
	prop.Linearizable(t, func() *plainCounter { return new(plainCounter) })
}

type user struct {
	Name string
	Age  int
}

// registry returns a new error each time, and a slice that later calls change.
type registry struct {
	mu     sync.Mutex
	users  []user
	letsGo bool // the bug: Add lets go of the lock between looking and adding
}

func (r *registry) Add(u user) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if slices.Contains(r.users, u) {
		return fmt.Errorf("add %s: %w", u.Name, errors.New("taken"))
	}
	if r.letsGo {
		r.mu.Unlock()
		r.mu.Lock()
	}
	r.users = append(r.users, u)
	return nil
}

func (r *registry) RemoveIf(wanted func(user) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.users = slices.DeleteFunc(r.users, wanted)
}

func (r *registry) All() []user {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.users)
}

func (r *registry) First() *user {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.users) == 0 {
		return nil
	}
	return new(r.users[0])
}

func TestBuggyRegistry(t *testing.T) {
	prop.Linearizable(t, func() *registry { return &registry{letsGo: true} })
}
func TestSoundRegistry(t *testing.T) { prop.Linearizable(t, func() *registry { return new(registry) }) }

// updater loses an update only through its callback.
type updater struct{ m sync.Map }

func (u *updater) Update(key string, change func(int) int) int {
	old, _ := u.m.LoadOrStore(key, 0)
	n := change(old.(int))
	u.m.Store(key, n)
	return n
}

func TestBuggyUpdater(t *testing.T) { prop.Linearizable(t, func() *updater { return new(updater) }) }

// greeter has an argument that needs a generator.
type greeter struct{ last atomic.Value }

type name string

func (n name) String() string { return string(n) }

func (g *greeter) Greet(who fmt.Stringer) (again bool) {
	again = g.last.Load() == who.String()
	g.last.Store(who.String())
	return again
}

func TestBuggyGreeter(t *testing.T) {
	names := rapid.Map(rapid.StringMatching("[a-z]{3}"), func(s string) fmt.Stringer { return name(s) })
	prop.Linearizable(t, func() *greeter { return new(greeter) }, prop.Values(names))
}

// shards counts one shard after the other, so Len can give a length that the set never had.
type shards struct{ has [2]atomic.Bool }

func (s *shards) Add(n uint)    { s.has[n%2].Store(true) }
func (s *shards) Remove(n uint) { s.has[n%2].Store(false) }

func (s *shards) Len() (n int) {
	for i := range s.has {
		if s.has[i].Load() {
			n++
		}
	}
	return n
}

func TestBuggyShards(t *testing.T) { prop.Linearizable(t, func() *shards { return new(shards) }) }
func TestSoundShards(t *testing.T) { prop.Safe(t, func() *shards { return new(shards) }) }
