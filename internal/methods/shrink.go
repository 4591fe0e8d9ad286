package methods

// Making a failure smaller. Whether a scenario can still fail is a question for a new search each time.

import (
	"cmp"
	"iter"
	"slices"
	"time"
)

const (
	shrinkingTime = time.Minute
	// No call can be taken from some failures, although others of the same methods have fewer. So one
	// with more than fewCalls has to stand against this many fresh scenarios.
	fewCalls, rivals = 3, 150
)

// thoroughRuns is for a scenario that is likely to fail. To pass a simpler one that can would leave the
// result larger than it need be.
func (l *leader) thoroughRuns() int {
	const least, factor = 500, 5
	return max(least, factor*l.runs)
}

func (l *leader) shrink(f *failure) *failure {
	ends := time.Now().Add(l.spare(cmp.Or(l.Config.Shrink, shrinkingTime)))
	for f.novelty != namesake {
		smaller := l.firstToFail(f.simpler(), l.thoroughRuns(), ends)
		if smaller == nil && len(f.calls) > fewCalls && !f.sequential() {
			smaller = l.firstToFail(l.rivals(f.scenario), l.runs, ends)
		}
		if smaller == nil {
			break
		}
		f = smaller
	}
	return f
}

func (l *leader) firstToFail(candidates iter.Seq[scenario], runs int, ends time.Time) *failure {
	for s := range candidates {
		if l.stopped() {
			break
		}
		if time.Now().After(ends) {
			l.note("there was no time to try every simpler set of calls")
			break
		}
		// Runs are judged only once all are made, and most scenarios that can fail do so within a few.
		inOrder := l.everyOrder(s)
		for _, stage := range slices.Compact([]int{l.runs, runs}) {
			if f := l.try(s, inOrder, stage); f != nil {
				return f
			}
		}
	}
	return nil
}

// simpler yields scenarios with fewer calls, then with fewer that are concurrent, then with lower arguments.
func (s scenario) simpler() iter.Seq[scenario] {
	return func(yield func(scenario) bool) {
		for _, candidate := range slices.Concat(s.withFewerCalls(), s.withLessConcurrency(), s.withLowerArguments()) {
			if !yield(candidate.tidy()) {
				return
			}
		}
	}
}

func (s scenario) withFewerCalls() (all []scenario) {
	without := func(dropped set) { all = append(all, s.keeping(s.all()&^dropped)) }
	if concurrent := methodsOf(s.concurrentCalls()); len(concurrent) > 1 {
		for _, name := range concurrent {
			without(s.concurrently(name))
		}
	}
	for i := range slices.Backward(s.calls) {
		without(only(i))
	}
	for i := range s.calls { // a Push can go only with its Pop
		for j := range i {
			without(only(i) | only(j))
		}
	}
	return all
}

// concurrently returns the concurrent calls of a method.
func (s scenario) concurrently(method string) (calls set) {
	for i, c := range s.calls {
		if c.lane.together() && c.method == method {
			calls |= only(i)
		}
	}
	return calls
}

func (s scenario) withLessConcurrency() (all []scenario) {
	for l := firstGoroutine; l <= lastGoroutine; l++ {
		places := s.in(l)
		if len(places) == 0 {
			break
		}
		all = append(all, s.moving(places[:1], before), s.moving(places[len(places)-1:], after))
		for other := firstGoroutine; other <= lastGoroutine; other++ {
			if other != l && len(s.in(lastGoroutine)) > 0 {
				all = append(all, s.moving(places, other))
			}
		}
	}
	return all
}

// moving returns s with some calls at the end of another lane, or at the start if that is after.
func (s scenario) moving(places []int, to lane) scenario {
	var moved, others []call
	for i, c := range s.calls {
		if slices.Contains(places, i) {
			c.lane = to
			moved = append(moved, c)
		} else {
			others = append(others, c)
		}
	}
	if to == after {
		return scenario{slices.Concat(moved, others), s.palette}
	}
	return scenario{slices.Concat(others, moved), s.palette}
}

// withLowerArguments lowers all first arguments at once, since calls must go on meeting, and then each singly.
func (s scenario) withLowerArguments() (all []scenario) {
	lower := func(wanted func(call, parameter int) bool) {
		lowered, changed := scenario{slices.Clone(s.calls), s.palette}, false
		for i, c := range s.calls {
			lowered.calls[i].choices = slices.Clone(c.choices)
			for p, choice := range c.choices {
				if choice > 0 && wanted(i, p) {
					lowered.calls[i].choices[p], changed = 0, true
				}
			}
		}
		if changed {
			all = append(all, lowered)
		}
	}
	lower(func(_, parameter int) bool { return parameter == 0 })
	for i, c := range s.calls {
		for p := range c.choices {
			lower(func(call, parameter int) bool { return call == i && parameter == p })
		}
	}
	return all
}

// rivals yields fresh scenarios of the same methods, with fewer calls.
func (l *leader) rivals(s scenario) iter.Seq[scenario] {
	used := slices.DeleteFunc(slices.Clone(l.methods), func(m method) bool {
		return !slices.ContainsFunc(s.calls, func(c call) bool { return c.method == m.name })
	})
	deck := l.newDeck(used, nil)
	return func(yield func(scenario) bool) {
		const mostDraws = 10 * rivals
		for n, left := 0, rivals; n < mostDraws && left > 0; n++ {
			rival := deck.deal()
			if len(rival.calls) >= len(s.calls) {
				continue
			}
			left--
			if !yield(rival) {
				return
			}
		}
	}
}
