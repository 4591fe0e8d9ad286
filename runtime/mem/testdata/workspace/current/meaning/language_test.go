package meaning

import (
	"slices"
	"testing"
	"unsafe"
)

func identity[T any](v T) T { return v }

func TestTypesFromContext(t *testing.T) {
	x := newNode()
	x.n = 3
	x.mask = 1<<x.n - 1
	x.mask |= ^(1 << x.n)
	x.set = x.n > 2 && !(x.k > 0)
	x.apply, x.next, x.any = identity, nil, 1.0
	check(t, "247 true 4", x.mask, x.set, x.apply(4))
	x.k, x.set = x.m["absent"]
	check(t, "false", x.set)
	_, x.set = x.any.(float64)
	check(t, "true", x.set)
	for x.mask = range 3 {
	}
	check(t, "2", x.mask)
}

func TestLabels(t *testing.T) {
	x := newNode()
	goto start
start:
	for x.n = 0; x.n < 5; x.n++ {
		switch x.k++; {
		case x.k == 2:
			goto start
		case x.n == 1:
			continue start
		case x.n == 3:
			break start
		}
	}
	check(t, "3 6", x.n, x.k)
outer:
	switch x.any = x.n; v := x.any.(type) {
	case int:
		for range x.s {
			x.k = v
			break outer
		}
	}
	goto end
end:
	x.k++
	if x.n = 1; x.n == 0 {
	} else if x.n = 2; x.n == 2 {
		x.k++
	}
	check(t, "5", x.k)
}

func TestRangeForms(t *testing.T) {
	x := newNode()
	for i := range x.next.arr {
		x.n += i
	}
	var closures []func() int
	for i, v := range x.s {
		x.s = append(x.s, v)
		v := v * 2
		closures = append(closures, func() int { return i + v })
	}
	for x.k = range slices.Values(x.s) {
		x.n += x.k
	}
	check(t, "15 2 8", x.n, closures[0](), closures[2]())
}

func TestRedeclaredVariable(t *testing.T) {
	n := 1
	get := func() int { return n }
	n, other := 2, n
	check(t, "2 1", get(), other)
}

func TestRecoverInHeader(t *testing.T) {
	x := newNode()
	func() {
		defer func() {
			if x.any = recover(); x.any == nil {
				t.Error("nothing recovered")
			}
		}()
		panic("expected")
	}()
}

func TestShadowedNames(t *testing.T) {
	x := newNode()
	len, true, append := func([]int) int { return -1 }, 0, func(m map[string]int) int { return 4 }
	for _, v := range x.s {
		x.set = v+true > len(x.s)+append(x.m)
	}
	check(t, "false", x.set)
}

type cell[T any] struct{ v T }

func (c *cell[T]) swap(v T) (old T, size uintptr) {
	old, c.v = c.v, v
	return old, unsafe.Sizeof(c.v)
}

func bump[T ~[]int | ~[2]int](p *T) { (*p)[0]++ }

func count[M ~map[K]int, K comparable](m M, k K) int {
	m[k]++
	return m[k]
}

func TestGenerics(t *testing.T) {
	c, arr := &cell[int32]{1}, [2]int{}
	old, size := c.swap(2)
	bump(&arr)
	check(t, "1 4 2 [1 0] 1", old, size, c.v, arr, count(map[int]int{}, 1))
}
