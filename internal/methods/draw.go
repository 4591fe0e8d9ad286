package methods

// Drawing scenarios.
//
// Most bugs need two or three calls of one or two methods, on one key. So each scenario takes its
// concurrent calls from a few of the methods, and favours the first value of each argument.
//
// A lost wake-up needs more: two calls that wait, and a third goroutine that should end both waits. Chance
// seldom lines those up, so a type with a method that waits gets scenarios of that form.

import (
	"slices"

	"pgregory.net/rapid"

	"github.com/racerepro/racerepro/internal/inproc/strategy"
)

// shapes says how many calls each goroutine makes, the smallest first. None has more than 30 orders.
var shapes = [][]int{
	{1, 1}, {1, 1}, {2, 1}, {2, 1}, {1, 1, 1}, {2, 2}, {2, 1, 1}, {2, 2}, {2, 1, 1}, {3, 1}, {3, 2}, {2, 2, 1}, {3, 1, 1}, {3, 3},
}

const (
	mostBefore, mostAfter = 5, 3
	mostInFocus           = 4
	palettes              = 64
)

// waiter is a call that waits once a fresh value has had so many like it.
type waiter struct {
	call
	after int
}

// scenarios returns the generator for these methods.
func scenarios(methods []method, waiters []waiter) *rapid.Generator[scenario] {
	return rapid.Custom(func(t *rapid.T) scenario {
		d := drawer{t}
		if len(waiters) > 0 && d.below(3) == 0 {
			return d.wakeUp(methods, oneOf(d, waiters))
		}
		return d.meeting(methods)
	})
}

func (d drawer) meeting(methods []method) scenario {
	s := scenario{palette: d.below(palettes)}
	focus := make([]method, 1+d.below(mostInFocus))
	for i := range focus {
		focus[i] = oneOf(d, methods)
	}
	// The calls around the concurrent ones build a state and look at it, which takes other methods too.
	around := slices.Concat(methods, slices.Repeat(focus, max(len(methods)/len(focus)/2, 1)))
	values := 1 + d.below(choices)
	add := func(l lane, count int, from []method) {
		for range count {
			s.calls = append(s.calls, d.call(l, oneOf(d, from), values))
		}
	}
	add(before, min(d.below(mostBefore+1), d.below(2*mostBefore)), around)
	for i, count := range oneOf(d, shapes) {
		add(firstGoroutine+lane(i), count, focus)
	}
	add(after, max(d.below(mostAfter+1), d.below(2)), observers(methods))
	return s
}

// observers returns the methods with results, which alone can show what the others have done, or else all.
func observers(methods []method) []method {
	found := slices.DeleteFunc(slices.Clone(methods), func(m method) bool { return m.signature.NumOut() == 0 })
	if len(found) == 0 {
		return methods
	}
	return found
}

// wakeUp has two goroutines wait, while a third calls one other method up to three times.
func (d drawer) wakeUp(methods []method, w waiter) scenario {
	s := scenario{calls: slices.Repeat([]call{w.call}, w.after+2)}
	s.calls[w.after].lane, s.calls[w.after+1].lane = firstGoroutine, firstGoroutine+1
	waker, values := oneOf(d, methods), 1+d.below(choices)
	for range 1 + d.below(3) {
		s.calls = append(s.calls, d.call(lastGoroutine, waker, values))
	}
	return s
}

func oneOf[T any](d drawer, all []T) T { return all[d.below(len(all))] }

type drawer struct{ t *rapid.T }

// below is uniform. Rapid's own integers lean so far towards 0 that a type's last methods would starve.
func (d drawer) below(n int) (number int) {
	const spareBits = 4
	for span := 1; span < n<<spareBits; span *= 2 {
		if rapid.Bool().Draw(d.t, "bit") {
			number += span
		}
	}
	return number % n
}

// call takes a first argument, which is usually a key, from the first few values, and the others from all.
func (d drawer) call(l lane, m method, values int) call {
	c := call{lane: l, method: m.name}
	for i := range m.parameters {
		if i > 0 {
			values = choices
		}
		c.choices = append(c.choices, byte(d.below(values)))
	}
	return c
}

// deck deals scenarios that differ from all before them, for as long as there are such.
type deck struct {
	generator *rapid.Generator[scenario]
	seed      uint64
	// plain says that no argument depends on the palette.
	plain bool
	dealt map[string]bool
}

func (l *leader) newDeck(methods []method, waiters []waiter) *deck {
	return &deck{generator: scenarios(methods, waiters), seed: l.Config.Seed, plain: !l.custom, dealt: map[string]bool{}}
}

func (d *deck) deal() (s scenario) {
	const mostTries = 5
	for range mostTries {
		d.seed = strategy.Mix(d.seed + 1)
		s = d.generator.Example(int(d.seed >> 1))
		if d.plain {
			s.palette = 0
		}
		key := string((&input{scenario: s}).encode())
		if !d.dealt[key] {
			d.dealt[key] = true
			break
		}
	}
	return s
}
