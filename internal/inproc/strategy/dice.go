package strategy

import "math/bits"

// Dice is a SplitMix64 generator. Seeds printed in old logs depend on its sequence.
type Dice uint64

// Mix scrambles x.
func Mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Roll returns 64 random bits.
func (d *Dice) Roll() uint64 {
	*d += 0x9e3779b97f4a7c15
	return Mix(uint64(*d))
}

// Below returns a number from 0 to n-1.
func (d *Dice) Below(n int) int {
	high, _ := bits.Mul64(d.Roll(), uint64(n))
	return int(high)
}

// OneIn is true once in n times.
func (d *Dice) OneIn(n int) bool { return d.Below(n) == 0 }

// chooser picks among alternatives. In some runs it has a favourite, since even odds would never
// starve a select case for long, nor inject just one fault among many chances.
type chooser struct {
	Dice
	favourite int
	biased    bool
	// rareOdds is the n for which one rare choice in n departs, or 0 before the first.
	rareOdds int
}

func newChooser(seed uint64) chooser {
	c := chooser{Dice: Dice(seed)}
	c.biased = c.OneIn(3)
	c.favourite = [...]int{0, 0, 1, 1, 2, 5}[c.Below(6)]
	return c
}

func (c *chooser) Choose(q Question) int {
	switch {
	case q.Odds > 0 && c.OneIn(q.Odds):
		return 1
	case q.Odds > 0:
		return 0
	case q.Rare:
		return c.chooseRarely(q.N)
	case c.biased && !c.OneIn(8):
		return c.favourite % q.N
	}
	return c.Below(q.N)
}

// chooseRarely gives each run its own odds, from 1 in 2 to 1 in 1,024. However many chances a test
// offers, some of its runs then take about one.
func (c *chooser) chooseRarely(n int) int {
	if c.rareOdds == 0 {
		c.rareOdds = 2 << c.Below(10)
	}
	if !c.OneIn(c.rareOdds) {
		return 0
	}
	return 1 + c.Below(n-1)
}

// stallOdds returns the n for which a run should stall once in n chances. The chances come in
// bursts, while a timer is near, so runs differ widely in how eager they are.
func (d *Dice) stallOdds(steps int) int { return 2 << d.Below(bits.Len(uint(steps)|8)) }
