package shrink

// Taking items out of a list, for as long as a run still fails without them.

import (
	"slices"
	"sort"
)

// reduce returns a part of list that still fails, and from which no single item can go unless s is then
// spent or starved. It takes about 2k·log(n) attempts to find the k items of n that matter.
func reduce[T any](s *shrinker, list []T, plan func(part []T) Plan) []T {
	fails := func(part []T) bool { return s.fails(plan(part)) }
	if len(list) == 0 || fails(nil) {
		return nil
	}
	// Cutting off the end changes nothing before the cut, so it works in any program.
	list = list[:1+sort.Search(len(list)-1, func(last int) bool { return fails(list[:last+1]) })]
	inVain := 0
	for size := (len(list) + 1) / 2; size > 0; size = min((size+1)/2, size-1, len(list)) {
		for to := len(list); to > 0; to -= size {
			if inVain == s.effort || s.spent() {
				s.starved = true
				return list
			}
			rest := slices.Concat(list[:max(to-size, 0)], list[to:])
			inVain++
			if fails(rest) {
				list, inVain = rest, 0
			}
		}
	}
	return list
}

// lowest returns the lowest number from low to high that fails, given that high does. Low ones come first,
// since they are the likeliest, and the cheapest to run.
func lowest(low, high int, fails func(int) bool) int {
	for stride := 1; low < high; stride *= 4 {
		probe := min(low+stride-1, (low+high)/2)
		if fails(probe) {
			return low + sort.Search(probe-low, func(n int) bool { return fails(low + n) })
		}
		low = probe + 1
		stride = min(stride, high)
	}
	return high
}
