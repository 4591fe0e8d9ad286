package engine

import (
	"cmp"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
)

// ages orders map keys that contain addresses, which differ from process to process, by when they
// were last stored.
type ages struct {
	boot, run map[uintptr]int
	count     int
}

var keyAges = ages{boot: map[uintptr]int{}, run: map[uintptr]int{}}

func noteKey(hash uintptr) {
	const mostKeys = 1 << 18
	table := keyAges.run
	if booting() {
		table = keyAges.boot
	}
	if len(table) < mostKeys {
		keyAges.count++
		table[hash] = keyAges.count
	}
}

func (a *ages) end() {
	if len(a.run) > 0 {
		clear(a.run)
	}
}

func (a *ages) of(hash uintptr) int { return cmp.Or(a.run[hash], a.boot[hash]) }

// order returns the order in which to visit keys with these hashes.
func order(g *abi.G, hashes []uintptr, byAge bool) []int {
	const mostListed = 8
	type key struct{ index, age int }
	keys := make([]key, len(hashes))
	for i, hash := range hashes {
		keys[i].index = i
		if byAge {
			keys[i].age = keyAges.of(hash)
		}
	}
	slices.SortFunc(keys, func(a, b key) int {
		return cmp.Or(cmp.Compare(a.age, b.age), cmp.Compare(hashes[a.index], hashes[b.index]))
	})
	visit := permutation(len(keys), mostListed, func(n int, sampled bool) int {
		if sampled {
			return choose(g, abi.ChooseMapSample, n)
		}
		return choose(g, abi.ChooseMapOrder, n)
	})
	for i, at := range visit {
		visit[i] = keys[at].index
	}
	return visit
}

// permutation orders the numbers below n by one choice, whose first alternative leaves them as they are.
// Above mostListed, its alternatives are only a sample of the orders.
func permutation(n, mostListed int, choose func(alternatives int, sampled bool) int) []int {
	const samples = 1 << 14
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	if n <= mostListed {
		orders := 1
		for i := range n {
			orders *= i + 1
		}
		pick := choose(orders, false)
		for i := range n {
			left := n - i
			order[i], order[i+pick%left], pick = order[i+pick%left], order[i], pick/left
		}
	} else if dice := strategy.Dice(choose(samples, true)); dice != 0 {
		for i := range n {
			j := dice.Below(i + 1)
			order[i], order[j] = order[j], order[i]
		}
	}
	return order
}
