package meaning

import (
	"fmt"
	"testing"

	"current/probe"
)

type flag bool

type node struct {
	n, k  int
	mask  uint8
	set   flag
	any   any
	s     []int
	m     map[string]int
	next  *node
	apply func(int) int
	bytes []byte
	arr   [3]int
}

//go:noinline
func newNode() *node { return &node{s: []int{1, 2, 3}, m: map[string]int{}} }

// replace gives x new contents, and returns 1.
func (x *node) replace() int {
	x.n, x.s, x.m, x.next = 10, []int{10, 20}, map[string]int{"a": 10}, &node{n: 10}
	return 1
}

func check(t *testing.T, want string, got ...any) {
	t.Helper()
	if got := fmt.Sprintln(got...); got != want+"\n" {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCallsComeBeforeLoads(t *testing.T) {
	for want, f := range map[string]func(*node) int{
		"11": func(x *node) int { return x.n + x.replace() },
		"12": func(x *node) int { return x.next.n + 1 + x.replace() },
		"20": func(x *node) int { return x.s[x.replace()] },
		"9":  func(x *node) int { return x.m["a"] - x.replace() },
		"4":  func(x *node) int { return len(x.s) + x.replace() },
		"13": func(x *node) int { x.n += x.replace() + 2; return x.n },
		"1":  func(x *node) int { x.next.n = x.replace(); return x.next.n },
		"2":  func(x *node) int { x.m["b"] = x.replace(); return len(x.m) },
		"3":  func(x *node) int { x.s = append(x.s, x.replace()); return len(x.s) },
		"10": func(x *node) int { return node{n: x.n, k: x.replace()}.n },
	} {
		check(t, want, f(newNode()))
	}
	n, _ := func() (int, bool) {
		var n int
		return n, func(p *int) bool { *p = 7; return true }(&n)
	}()
	check(t, "7", n)
}

func TestTupleAssignment(t *testing.T) {
	x, i := newNode(), 0
	i, x.s[i] = 1, 9
	x.s[1], x.s[2] = x.s[2], x.s[1]
	check(t, "1 [9 3 2]", i, x.s)

	x.next = newNode()
	old := x.next
	x.next, x.next.n = nil, 5
	check(t, "5", old.n)

	probe.PanicLine(func() { x.n, x.next.n = 6, 7 })
	check(t, "6", x.n)
}

func TestLineNumbers(t *testing.T) {
	x, start := newNode(), probe.Line()
	x.s = []int{
		probe.Line(), // a comment
		probe.Line(),
	}
	check(t, "2 3 5", x.s[0]-start, x.s[1]-start, probe.Line()-start)
	if x.n = 0 +
		probe.Line(); x.n > 0 {
		check(t, "7 8", x.n-start, probe.Line()-start)
	}
	line := probe.PanicLine(func() {
		x.next.s = []int{
			probe.Line(),
		}
	})
	check(t, "11", line-start)
	line = probe.PanicLine(func() { x.k = x.next.n })
	check(t, "16", line-start)
	for _, v := range append(x.s,
		probe.Line()) {
		x.n, x.k = v, probe.Line()
	}
	check(t, "19 20 22", x.n-start, x.k-start, probe.Line()-start)
}
