package checkers

import (
	"fmt"
	"slices"
	"testing"
)

// Exclusion checks that a goroutine inside an exclusive section has no company. It only watches:
// it never makes anyone wait.
type Exclusion struct {
	room  *room
	owner string
}

// room is what an Exclusion shares with those that As derives from it.
type room struct {
	books
	name   string
	inside []*visit
}

type visit struct {
	witness
	owner  string
	shared bool
}

// NewExclusion returns an Exclusion with nobody inside. Its messages begin with name.
func NewExclusion(t testing.TB, name string) *Exclusion {
	return &Exclusion{room: &room{books: books{t: t}, name: name}}
}

// As returns the same Exclusion as one logical owner uses it, such as a request with its nested calls.
// Sections of one owner may overlap, on any goroutines. The empty string means no owner.
func (e *Exclusion) As(owner string) *Exclusion { return &Exclusion{room: e.room, owner: owner} }

// Enter begins an exclusive section, and fails the test if anyone is inside.
//
// Any goroutine may call leave, at most once. Others may run just before it takes effect, so even an
// empty section can be seen to overlap.
func (e *Exclusion) Enter() (leave func()) {
	leave, problem := e.room.enter(&visit{witness: caller(), owner: e.owner})
	if problem != "" {
		e.room.t.Helper()
		e.room.t.Error(problem)
	}
	return leave
}

// EnterShared is like [Exclusion.Enter], but the section may overlap with other shared ones.
func (e *Exclusion) EnterShared() (leave func()) {
	leave, problem := e.room.enter(&visit{witness: caller(), owner: e.owner, shared: true})
	if problem != "" {
		e.room.t.Helper()
		e.room.t.Error(problem)
	}
	return leave
}

func (r *room) enter(v *visit) (leave func(), problem string) {
	r.update(func() {
		if i := slices.IndexFunc(r.inside, v.conflicts); i >= 0 {
			other := r.inside[i]
			problem = fmt.Sprintf("%s: %s enters%s at %s while %s is inside%s since %s",
				r.name, v.who(), v.mode(), v.line(), other.who(), other.mode(), other.line())
		}
		r.inside = append(r.inside, v)
	})
	return func() {
		if problem := r.leave(v, caller()); problem != "" {
			r.t.Helper()
			r.t.Error(problem)
		}
	}, problem
}

func (r *room) leave(v *visit, by witness) (problem string) {
	r.update(func() {
		if i := slices.Index(r.inside, v); i >= 0 {
			r.inside = slices.Delete(r.inside, i, i+1)
		} else {
			problem = fmt.Sprintf("%s: the section entered by %v is left a second time, by %v", r.name, v.witness, by)
		}
	})
	return problem
}

func (v *visit) conflicts(other *visit) bool {
	bothShared, sameOwner := v.shared && other.shared, v.owner != "" && v.owner == other.owner
	return !bothShared && !sameOwner
}

func (v *visit) who() string {
	if v.owner == "" || v.owner == v.goroutine {
		return v.goroutine
	}
	return v.goroutine + " (for " + v.owner + ")"
}

func (v *visit) mode() string {
	if v.shared {
		return " (shared)"
	}
	return ""
}
