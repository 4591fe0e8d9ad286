// Package buggy does not serialise appends, and registers calls only after the write.
package buggy

import (
	"slices"
	"sync"

	scenario "github.com/racerepro/racerepro/scenarios/concurrent-append"
)

type log struct {
	store scenario.Store
	hook  scenario.Hook

	// mu is never held during a write, which may be slow.
	mu              sync.Mutex
	pending, closed []string
}

// New returns a log that writes to store.
func New(store scenario.Store, hook scenario.Hook) scenario.Log {
	return &log{store: store, hook: hook}
}

func (l *log) AppendMessage(m scenario.Message) error {
	if err := l.hook(m); err != nil {
		return err
	}
	if err := l.Flush(); err != nil {
		return err
	}
	if err := l.store.WriteMessage(m); err != nil {
		return err
	}
	// The bug: the calls have been visible since the write, and may have their results by now.
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = append(l.pending, m.Calls...)
	return nil
}

func (l *log) AppendResult(call string) error {
	l.mu.Lock()
	late := slices.Contains(l.closed, call)
	l.mu.Unlock()
	if late {
		return scenario.ErrTooLate
	}
	return l.answer(scenario.Result{Call: call})
}

func (l *log) Flush() error {
	for _, call := range l.Pending() {
		if err := l.answer(scenario.Result{Call: call, Synthetic: true}); err != nil {
			return err
		}
	}
	return nil
}

func (l *log) Pending() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.pending)
}

func (l *log) answer(r scenario.Result) error {
	if err := l.store.WriteResult(r); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = slices.DeleteFunc(l.pending, func(call string) bool { return call == r.Call })
	l.closed = append(l.closed, r.Call)
	return nil
}
