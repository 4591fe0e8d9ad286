package strategy

import "math/bits"

// wheel makes a series of choices as dice would, but repeats itself less from one run to the next.
//
// It is a point on a circle, which each run turns by the same irrational part. A choice divides the circle
// into arcs, takes the one with the point, and stretches that into the circle for the next choice. So any
// series of choices is one arc, and the point comes to an arc of 1/100 about every 100 runs. Dice would
// miss it for 300 runs once in twenty searches.
type wheel struct {
	point uint64
	// dice supply the digits that stretching uncovers.
	dice Dice
}

// These turns are 2^64 over the plastic number and over its square. Two wheels that turn by them stay out of step.
const firstTurn, secondTurn = 0xc13fa9a902a6328f, 0x91e10da5c79e7b1d

// laterTurns are for more wheels still. They are the fractions of the square roots of the first primes.
var laterTurns = [mostParties - 1]uint64{0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1, 0x510e527fade682d1}

// Below returns a number from 0 to n-1.
func (w *wheel) Below(n int) int {
	arc, within := bits.Mul64(w.point, uint64(n))
	w.point = within + uint64(w.dice.Below(n))
	return int(arc)
}

// OneIn is true once in n times.
func (w *wheel) OneIn(n int) bool { return w.among(1, n-1) == 0 }

// among returns the index of one of the weights.
func (w *wheel) among(weights ...int) int {
	return w.pick(len(weights), func(i int) int { return weights[i] })
}

// pick returns an index below n, each as often as its weight says, or -1 if none has any.
func (w *wheel) pick(n int, weight func(i int) int) int {
	total := 0
	for i := range n {
		total += weight(i)
	}
	if total == 0 {
		return -1
	}
	left := w.Below(total)
	for i := 0; ; i++ {
		arc := weight(i)
		if left < arc {
			w.point, _ = bits.Div64(uint64(left), w.point, uint64(arc))
			return i
		}
		left -= arc
	}
}
