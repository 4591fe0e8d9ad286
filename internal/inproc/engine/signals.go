package engine

// Signals that the process sends to itself. The kernel never sees them.
//
// A signal arrives, and its fate is settled, in the step that sends it. On a slow machine the thread that
// gets it may be late, so the strategy can leave that to a goroutine instead. Another goroutine then passes
// it on to the program's channels, as in the runtime. At either stage a signal merges with one of its
// number that still waits there: two SIGHUPs in a row may be received as one.

import (
	"slices"
	"syscall"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/finding"
)

type signals struct {
	kernel, runtime errands
	// late waits for the kernel's errand, and arrived for the runtime's.
	late, arrived signalSet
}

func newSignals() signals {
	return signals{kernel: errands{name: "kernel"}, runtime: errands{name: "signals"}}
}

// signalSet is in ascending order, in which both Linux and Go take signals that wait together.
type signalSet []sentSignal

type sentSignal struct {
	number int
	site   *site
	// sender is who to blame, if it is late.
	sender *finding.Party
}

// add reports whether the set was empty.
func (set *signalSet) add(s sentSignal) (first bool) {
	at, merges := slices.BinarySearchFunc(*set, s, func(a, b sentSignal) int { return a.number - b.number })
	if !merges {
		*set = slices.Insert(*set, at, s)
	}
	return !merges && len(*set) == 1
}

// take is a step of an errand, which empties the set.
func (set *signalSet) take() (taken signalSet) {
	rt.Point(abi.OpSignal, 0)
	enter()
	defer rt.Show()
	taken, *set = *set, nil
	return taken
}

func raise(number int) bool {
	g := enter()
	fate := abi.Signals.Fate(number)
	if fate == abi.Unmodelled || fate == abi.Kills && booting() {
		rt.Show()
		return false
	}
	s, sent := &r.ownProcess().signals, sentSignal{number: number, site: g.site}
	isLate := fate != abi.Ignored && number != int(syscall.SIGKILL) && !booting() && r.chooseIfSlow(g, g.site, abi.ChooseLateSignal, 2) != 0
	if !isLate {
		s.arrive(g, sent)
		return true
	}
	sent.sender = new(r.judge.party(g, finding.Fails, ownStack()))
	if s.late.add(sent) {
		s.kernel.add(s.arriveLate, sent.site)
		r.alert = true
	}
	rt.Show()
	return true
}

//go:norace
func (s *signals) arriveLate() {
	for _, sent := range s.late.take() {
		s.arrive(enter(), sent)
	}
}

// arrive ends g's call into the engine. It does not return if the signal ends the process.
func (s *signals) arrive(g *goroutine, sent sentSignal) {
	switch abi.Signals.Fate(sent.number) {
	case abi.Notifies:
		if s.arrived.add(sent) {
			s.runtime.add(s.notify, sent.site)
			r.alert = true
		}
	case abi.Kills:
		if sent.sender == nil {
			sent.sender = new(r.judge.party(g, finding.Fails, ownStack()))
		}
		r.judge.failAt(finding.Crash, "the process is ended by a signal that nothing handles: "+syscall.Signal(sent.number).String(), *sent.sender)
		r.stop(g)
		rt.Show()
		rt.Suspend()
	case abi.Unmodelled:
		r.unvaried("what a signal does that arrives after its handler has gone", sent.site)
	}
	rt.Show()
}

//go:norace
func (s *signals) notify() {
	for _, sent := range s.arrived.take() {
		abi.Signals.Notify(sent.number)
	}
}
