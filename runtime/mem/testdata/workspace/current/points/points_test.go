// These tests pass only when instrumented: they say which accesses are reported, and in what order.
package points

import (
	"sync"
	"testing"
	"unsafe"

	"current/probe"
)

type inner struct{ deep int }

func (in inner) get() int { return in.deep }

type box struct {
	mu   sync.Mutex
	a, b int
	ok   bool
	s    []int
	m    map[int]int
	arr  [2]int
	next *box
	*inner
}

var global int

func newBox() (*box, probe.Names) {
	x := &box{s: make([]int, 2, 3), m: map[int]int{1: 1}, next: &box{}, inner: &inner{}}
	return x, probe.Names{
		"a": &x.a, "b": &x.b, "ok": &x.ok, "s": &x.s, "m": &x.m, "map": x.m, "global": &global,
		"s0": &x.s[0], "s1": &x.s[1], "s01": (*[2]int)(x.s), "spare": &x.s[:3][2], "arr": &x.arr, "arr1": &x.arr[1],
		"next": &x.next, "next.a": &x.next.a, "inner": &x.inner, "deep": &x.deep,
	}
}

func expect(t *testing.T, want string, f func(x *box)) {
	t.Helper()
	x, names := newBox()
	names.Expect(t, want, func() { f(x) })
}

func use(...int) {}

func TestReadModifyWrite(t *testing.T) {
	for i, update := range []func(*box){
		func(x *box) { x.a += 1 },
		func(x *box) { x.a++ },
		func(x *box) { x.a = x.a + 1 },
		func(x *box) { x.a = x.a + 1 + probe.Mark("f") },
		func(x *box) { p := &x.a; *p++ },
	} {
		x, _ := newBox()
		probe.Interfere(&x.a)
		probe.Record(func() { update(x) })
		if x.a != 1 {
			t.Errorf("update %d: the other goroutine's store was not lost: a = %d", i, x.a)
		}
	}
	expect(t, "r:a w:a", func(x *box) { x.a += 1 })
	expect(t, "r:global w:global", func(*box) { global-- })
	expect(t, "r:m r:map w:map", func(x *box) { x.m[1]++ })
	expect(t, "r:s w:spare w:s", func(x *box) { x.s = append(x.s, 1) })
	expect(t, "r:s w:s", func(x *box) { x.s = x.s[1:] })
	expect(t, "r:b r:next r:next.a w:next.a", func(x *box) { x.next.a *= x.b })
}

func TestFieldsAndElements(t *testing.T) {
	expect(t, "r:a r:b", func(x *box) { use(x.a + x.b) })
	expect(t, "r:inner w:deep", func(x *box) { x.deep = 1 })
	expect(t, "r:inner r:deep", func(x *box) { x.get() })
	expect(t, "w:arr1", func(x *box) { x.arr[1] = 1 })
	expect(t, "r:arr", func(x *box) { c := x.arr; use(c[0]) })
	expect(t, "r:s r:s1", func(x *box) { use(x.s[1]) })
	expect(t, "r:b r:a w:a w:b", func(x *box) { x.a, x.b = x.b, x.a })
	expect(t, "r:s w:s01", func(x *box) { clear(x.s) })
	expect(t, "w:arr r:s r:s01", func(x *box) { copy(x.arr[:], x.s) })
}

func TestMaps(t *testing.T) {
	expect(t, "r:m r:map r:m w:map", func(x *box) {
		if x.m[2] == 0 {
			x.m[2] = 1
		}
	})
	expect(t, "r:m r:map w:a w:ok", func(x *box) { x.a, x.ok = x.m[1] })
	expect(t, "r:a r:m r:map", func(x *box) { use(x.m[x.a]) })
	expect(t, "key() r:m w:map", func(x *box) { delete(x.m, probe.Mark("key")) })
	expect(t, "r:m r:map r:m w:map", func(x *box) { use(len(x.m)); clear(x.m) })
}

func TestRange(t *testing.T) {
	expect(t, "r:s r:s0 body() r:s1 body()", func(x *box) {
		for _, v := range x.s {
			use(v, probe.Mark("body"))
		}
	})
	expect(t, "r:m r:map body() r:map", func(x *box) {
		for range x.m {
			probe.Mark("body")
		}
	})
	expect(t, "r:m r:map r:map", func(x *box) {
	outer:
		for range x.m {
			for {
				continue outer
			}
		}
	})
	expect(t, "r:s r:s0 w:a w:b r:s1 w:a w:b", func(x *box) {
		for x.a, x.b = range x.s {
		}
	})
}

func TestPointsFollowCalls(t *testing.T) {
	expect(t, "f() w:a", func(x *box) { x.a = probe.Mark("f") })
	expect(t, "f() r:a w:a", func(x *box) { x.a += probe.Mark("f") })
	expect(t, "f() r:a r:b", func(x *box) { use(x.a, probe.Mark("f"), x.b) })
	expect(t, "i() v() r:s w:s0", func(x *box) { x.s[probe.Mark("i")] = probe.Mark("v") })
}

func TestStatementHeaders(t *testing.T) {
	expect(t, "r:ok", func(x *box) { _ = x.ok && x.a > 0 })
	expect(t, "w:a r:a r:a w:a r:a", func(x *box) {
		for x.a = 0; x.a < 1; x.a++ {
		}
	})
	expect(t, "w:a r:a r:b", func(x *box) {
		switch x.a = 1; x.a {
		case x.b:
		}
	})
	expect(t, "r:b w:a w:ok", func(x *box) {
		c := make(chan int, 1)
		c <- x.b
		select {
		case x.a, x.ok = <-c:
		}
	})
	expect(t, "r:a f()", func(x *box) {
		defer use(x.a)
		probe.Mark("f")
	})
}

func TestSharedVariables(t *testing.T) {
	expect(t, "r:? w:? r:?", func(*box) {
		n := 0
		n++
		increment := func() { n++ }
		increment()
		use(n)
	})
	expect(t, "w:?", func(*box) {
		n := 0
		func(*int) {}(&n)
		n = 1
	})
	expect(t, "r:? r:? w:?", func(*box) {
		n := 0
		defer func() { n++ }()
		func() { use(n) }()
	})
	expect(t, "w:?", func(*box) {
		func() (n int) {
			_ = func() { use(n) }
			return 1
		}()
	})
}

func first[S ~[]E, E any](s S) E { return s[0] }

func TestGenerics(t *testing.T) {
	expect(t, "r:s r:s0", func(x *box) { first(x.s) })
}

func TestNoUselessPoints(t *testing.T) {
	expect(t, "", func(x *box) { x.mu.Lock(); x.mu.Unlock() })
	expect(t, "", func(x *box) { use(len(x.arr), int(unsafe.Sizeof(x.next.a))) })
	expect(t, "", func(*box) {
		n := 1
		n++
		func() { use(n) }()
	})
	expect(t, "", func(*box) {
		for i := 0; i < 2; i++ {
			func() { use(i) }()
		}
	})
	expect(t, "", func(*box) {
		n := 0
		defer func() { n++ }()
		n++
	})
	expect(t, "", func(*box) {
		fresh, counts := &box{}, map[int]int{}
		var s []int
		fresh.a++
		counts[1]++
		s = append(s, 1)
		s[0]++
	})
	expect(t, "w:?", func(*box) {
		fresh := &box{}
		fresh.a = 1
		func(*box) {}(fresh)
		fresh.a = 2
	})
	expect(t, "w:? w:?", func(*box) {
		fresh := &box{}
		for range 2 {
			fresh.a = 1
			func(*box) {}(fresh)
		}
	})
}

func TestPointsAreOnTheirLines(t *testing.T) {
	x, _ := newBox()
	start := probe.Line()
	events := probe.Record(func() {
		x.a = 1 +
			x.b
		x.ok = true
	})
	if len(events) != 3 || events[0].Line != start+3 || events[1].Line != start+2 || events[2].Line != start+4 {
		t.Errorf("after line %d: %+v", start, events)
	}
}
