package meaning

import "testing"

//go:noinline
func (x *node) consume() { x.bytes = x.bytes[1:] }

//go:noinline
func call(f func()) { f() }

//go:noinline
func keep(f func() int) { kept = f }

var kept func() int

type cursor struct{ s []int }

func (x *node) cursor() *cursor { return &cursor{x.s[x.k:]} }

func TestAllocations(t *testing.T) {
	shared := newNode()
	shared.bytes = make([]byte, 100)
	for name, c := range map[string]struct {
		want float64
		f    func()
	}{
		"reslice": {0, func() {
			var buf [8]byte
			x := node{bytes: buf[:]}
			x.consume()
		}},
		"captured pointer": {0, func() {
			var p *int
			n := 0
			call(func() { _ = p })
			p = &n
			*p++
		}},
		"captured by value": {1, func() {
			n := 0
			n = shared.n
			keep(func() int { return n })
		}},
		"bytes as key":      {0, func() { shared.n += shared.m[string(shared.bytes)] }},
		"small constructor": {0, func() { shared.n = len(shared.cursor().s) }},
	} {
		if got := testing.AllocsPerRun(10, c.f); got != c.want {
			t.Errorf("%s: %v allocations, want %v", name, got, c.want)
		}
	}
}
