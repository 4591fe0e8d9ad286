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
	const mostListed, samples = 8, 1 << 14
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
	visit := make([]int, len(keys))
	for i, k := range keys {
		visit[i] = k.index
	}
	if len(visit) <= mostListed {
		orders := 1
		for i := range visit {
			orders *= i + 1
		}
		pick := choose(g, abi.ChooseMapOrder, orders)
		for i := range visit {
			left := len(visit) - i
			visit[i], visit[i+pick%left], pick = visit[i+pick%left], visit[i], pick/left
		}
	} else if dice := strategy.Dice(choose(g, abi.ChooseMapSample, samples)); dice != 0 {
		for i := range visit {
			j := dice.Below(i + 1)
			visit[i], visit[j] = visit[j], visit[i]
		}
	}
	return visit
}
