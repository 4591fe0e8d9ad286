package core

// Failures that need a select or a map to go another way than by default.

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	"example.com/format1/witness"
)

func readyCases(rounds int) (taken string) {
	a, b, c := make(chan int), make(chan int), make(chan int, rounds)
	close(a)
	close(b)
	for range rounds {
		select {
		case <-a:
			taken += "a"
		case <-b:
			taken += "b"
		case c <- 1:
			taken += "c"
		}
	}
	return taken
}

func TestSelect(t *testing.T) {
	if taken := readyCases(3); taken == "cab" {
		t.Errorf("took %s", taken)
	}
}

// After some choices, the default is no longer the first alternative.
func TestManySelects(t *testing.T) {
	witness.Pair(t, func() string { return readyCases(48) })
}

func walkMap(size int) []int {
	m := map[int]bool{}
	for key := range size {
		m[key] = true
	}
	return slices.Collect(maps.Keys(m))
}

func walkStringKeys() (names []string) {
	m := map[string]bool{}
	for i := range 12 {
		m[fmt.Sprint("k", i)] = true
	}
	for name := range m {
		names = append(names, name)
	}
	return names
}

func walkPointerKeys() (values []int) {
	m := map[*int]bool{}
	for value := range 10 {
		m[&value] = true
	}
	for key := range m {
		values = append(values, *key)
	}
	return values
}

func walkSyncMap() (keys []int) {
	var m sync.Map
	for key := range 4 {
		m.Store(key, true)
	}
	m.Range(func(key, _ any) bool {
		keys = append(keys, key.(int))
		return true
	})
	return keys
}

func mustNotBeginWith[K comparable](t *testing.T, first K, walk []K) {
	witness.Spell(fmt.Sprint(walk))
	if walk[0] == first {
		t.Errorf("walked %v", walk)
	}
}

func TestSmallMap(t *testing.T) { mustNotBeginWith(t, 3, walkMap(5)) }

func TestLargeMap(t *testing.T) { mustNotBeginWith(t, 11, walkMap(20)) }

func TestStringKeys(t *testing.T) { mustNotBeginWith(t, "k7", walkStringKeys()) }

func TestPointerKeys(t *testing.T) { mustNotBeginWith(t, 6, walkPointerKeys()) }

func TestSyncMapRange(t *testing.T) { mustNotBeginWith(t, 2, walkSyncMap()) }
