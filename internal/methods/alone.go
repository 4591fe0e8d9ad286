package methods

// Sequences that go wrong with no concurrency.
//
// A Pop on an empty stack waits for ever, and rightly: a Push would end that. A Get after a Delete that
// forgot to unlock waits too, and no call can end it. So a wait is a failure only if no method releases
// it, and it is for a lock or in a loop. One for a channel may just lack its sender in the interface.

import (
	"slices"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// firstTrouble returns an order's calls up to the first that panicked or never returned, if all before it
// had returned by then.
func firstTrouble(s scenario, h *history) (sequence scenario, found bool) {
	o := s.orders()[h.order]
	var earlier set
	for n, i := range o {
		if f := h.fates[i]; f.state != returned || !f.follows.holds(earlier) {
			return s.inTurn(o[:n+1]), f.state != returned && f.state != notMade && f.follows.holds(earlier)
		}
		earlier |= only(i)
	}
	return scenario{}, false
}

// lookAlone examines each new way in which an order has hung or panicked. Those that are no failure get a note.
func (l *leader) lookAlone(s scenario, inOrder searched) *failure {
	if len(inOrder.Cases) > 0 && !l.compares && inOrder.Cases[0].Kind != finding.Race {
		l.note("with no concurrency, some calls end in this, which Safe does not count: " + inOrder.Cases[0].Message)
	}
	for _, h := range inOrder.histories {
		sequence, found := firstTrouble(s, h)
		if !found || h.panic != "" && l.compares || slices.ContainsFunc(l.examined, sequence.repeats) {
			continue
		}
		sequence, h = l.shortest(sequence, h)
		l.examined = append(l.examined, sequence)
		if h == nil {
			continue
		}
		if h.panic != "" {
			l.note("with no concurrency, this panics, which Safe does not count: " + l.sequence(sequence))
		} else if f := l.examineWait(sequence, h); f != nil {
			return f
		}
	}
	return nil
}

// repeats reports whether s ends like known, after calls of all the methods that come earlier there.
func (s scenario) repeats(known scenario) bool {
	left := known.calls[:len(known.calls)-1]
	for _, c := range s.calls[:len(s.calls)-1] {
		if len(left) > 0 && left[0].method == c.method {
			left = left[1:]
		}
	}
	return len(left) == 0 && s.calls[len(s.calls)-1].method == known.calls[len(known.calls)-1].method
}

// shortest drops the calls that the last one does not need to end as it did in like. It returns no
// history if the sequence does not end so again.
func (l *leader) shortest(sequence scenario, like *history) (scenario, *history) {
	repeat := func(s scenario) *history {
		for _, h := range l.everyOrder(s).histories {
			if last := h.fates[len(s.calls)-1].state; h.panic == like.panic && (last == waiting || last == panicked) {
				return h
			}
		}
		return nil
	}
	h := repeat(sequence)
	for i := len(sequence.calls) - 2; i >= 0 && h != nil; i-- {
		shorter := sequence.keeping(sequence.all() &^ only(i))
		if again := repeat(shorter); again != nil {
			sequence, h = shorter, again
		}
	}
	return sequence, h
}

func (l *leader) examineWait(sequence scenario, h *history) *failure {
	if l.canRelease(sequence) {
		return nil
	}
	charge := h.clone()
	charge.lasted = longestSpan
	for i := range charge.fates {
		charge.fates[i].follows = 0
		clear(charge.fates[i].results)
	}
	config := l.config(input{scenario: sequence, charge: charge}, 1)
	found := l.search(config, true)
	if len(found.Cases) == 0 { // it was only slow
		return nil
	}
	f := found.Cases[0]
	wantsLock := slices.ContainsFunc(f.Parties, func(p finding.Party) bool { return !p.Bystander && p.Lock > 0 })
	if l.compares && (wantsLock || f.Kind != finding.Deadlock) {
		return &failure{scenario: sequence, charge: charge, seed: config.Seed, runs: 1}
	}
	l.note("with no concurrency, this hangs, and no other method ends that: " + l.sequence(sequence))
	return nil
}

// canRelease reports whether some method, called from another goroutine, lets the sequence's last call return.
func (l *leader) canRelease(sequence scenario) bool {
	last := len(sequence.calls) - 1
	for _, m := range l.methods {
		for choice := range byte(choices) {
			if choice > 0 && len(m.parameters) == 0 {
				break
			}
			s := scenario{slices.Clone(sequence.calls), sequence.palette}
			s.calls[last].lane = firstGoroutine
			// Twice, for a wait that needs two, such as Wait after Add(2).
			helper := call{lane: lastGoroutine, method: m.name, choices: slices.Repeat([]byte{choice}, len(m.parameters))}
			for _, c := range []call{helper, helper} {
				s.calls = append(s.calls, c)
				found := l.search(l.config(input{mode: anyOrder, scenario: s, among: []int{0}}, 1), false)
				if slices.ContainsFunc(found.histories, func(h *history) bool { return h.fates[last].state == returned }) {
					return true
				}
			}
		}
	}
	return false
}

// blameSequence is for a scenario whose orders could not be run, most likely because a call loops with no
// scheduling point. It ends the search, and gives the fewest calls that show the trouble as the reason.
func (l *leader) blameSequence(s scenario) {
	const limit = 3 * time.Second // for each attempt, of which most take a millisecond
	why := func(sequence scenario) model.Remark {
		config := l.config(input{mode: everyOrder, scenario: sequence}, 1)
		config.Time, l.doubts = limit, 0
		return l.search(config, false).Inconclusive
	}
	defer func() { l.doubts = mostDoubts }()
	for _, o := range s.orders() {
		for n := range o {
			sequence := s.inTurn(o[:n+1])
			reason := why(sequence)
			if reason.Text == "" {
				continue
			}
			for i := n - 1; i >= 0; i-- {
				shorter := sequence.keeping(sequence.all() &^ only(i))
				if why(shorter).Text != "" {
					sequence = shorter
				}
			}
			l.doubt = model.Remark{Text: "with no concurrency, in " + l.sequence(sequence) + ": " + reason.Text, At: reason.At}
			return
		}
	}
}

// waiters returns the methods that come to wait if they are called over and over, as Pop does at once and
// Put does when the queue is full.
func (l *leader) waiters() (all []waiter) {
	for _, m := range l.methods {
		c := call{method: m.name, choices: make([]byte, len(m.parameters))}
		s := scenario{calls: slices.Repeat([]call{c}, mostBefore)}
		inOrder := l.everyOrder(s)
		if inOrder.Inconclusive.Text != "" {
			l.blameSequence(s)
		}
		for _, h := range inOrder.histories {
			first := slices.IndexFunc(h.fates, func(f fate) bool { return f.state == waiting })
			if first >= 0 && !h.busy {
				all = append(all, waiter{c, first})
			}
		}
	}
	return all
}
