// Package fixed serialises appends, and changes what is pending only after a write has succeeded.
package fixed

import (
	"slices"

	scenario "github.com/racerepro/racerepro/scenarios/concurrent-append"
)

type log struct {
	store scenario.Store
	hook  scenario.Hook

	// turn is the lock. Unlike a sync.Mutex, a channel serves those who wait in arrival order.
	turn    chan struct{}
	pending []string
}

// New returns a log that writes to store.
func New(store scenario.Store, hook scenario.Hook) scenario.Log {
	return &log{store: store, hook: hook, turn: make(chan struct{}, 1)}
}

func (l *log) AppendMessage(m scenario.Message) error {
	l.lock()
	defer l.unlock()
	if err := l.hook(m); err != nil {
		return err
	}
	if err := l.closePending(); err != nil {
		return err
	}
	if err := l.store.WriteMessage(m); err != nil {
		return err
	}
	l.pending = slices.Clone(m.Calls)
	return nil
}

func (l *log) AppendResult(call string) error {
	l.lock()
	defer l.unlock()
	if !slices.Contains(l.pending, call) {
		return scenario.ErrTooLate
	}
	return l.answer(scenario.Result{Call: call})
}

func (l *log) Flush() error {
	l.lock()
	defer l.unlock()
	return l.closePending()
}

func (l *log) Pending() []string {
	l.lock()
	defer l.unlock()
	return slices.Clone(l.pending)
}

func (l *log) closePending() error {
	for len(l.pending) > 0 {
		if err := l.answer(scenario.Result{Call: l.pending[0], Synthetic: true}); err != nil {
			return err
		}
	}
	return nil
}

func (l *log) answer(r scenario.Result) error {
	if err := l.store.WriteResult(r); err != nil {
		return err
	}
	l.pending = slices.DeleteFunc(l.pending, func(call string) bool { return call == r.Call })
	return nil
}

func (l *log) lock()   { l.turn <- struct{}{} }
func (l *log) unlock() { <-l.turn }
