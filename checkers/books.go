package checkers

import (
	"sync"
	"testing"
	"unsafe"

	"github.com/racerepro/racerepro/internal/bridge"
)

// books guards the state of one checker.
//
// Every method of t takes a lock, Helper too, and the race detector would see that as ordering the
// callers. So after its constructor, a checker leaves t alone unless it has a problem to report.
type books struct {
	t  testing.TB
	mu sync.Mutex // for use outside a run
}

// update is a scheduling point, after which it calls f with the state to itself.
func (b *books) update(f func()) {
	if bridge.InRun() {
		bridge.API.Touch(unsafe.Pointer(b))
	}
	b.quietly(f)
}

// quietly is update without the scheduling point. Other goroutines made the values in the books,
// so the race detector lets only f read them: f must also word any problem.
func (b *books) quietly(f func()) {
	if bridge.InRun() {
		bridge.API.Unobserved(f)
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	f()
}

// auditAtEnd reports the problem that audit returns, if any, once the test is over.
func (b *books) auditAtEnd(audit func() (problem string)) {
	b.t.Helper()
	b.judgeAtEnd(func() (problem, doubt string) { return audit(), "" })
}

// judgeAtEnd is auditAtEnd for an audit that may have no answer, and then says why.
func (b *books) judgeAtEnd(audit func() (problem, doubt string)) {
	b.t.Helper()
	b.t.Cleanup(func() {
		var problem, doubt string
		b.update(func() { problem, doubt = audit() })
		// A test that gave up half way leaves loose ends that are no news.
		if problem == "" && doubt == "" || b.t.Failed() || b.t.Skipped() {
			return
		}
		b.t.Helper()
		switch {
		case problem != "":
			b.t.Error(problem)
		case bridge.InRun():
			bridge.Undecided(doubt)
		default:
			b.t.Log(doubt)
		}
	})
}
