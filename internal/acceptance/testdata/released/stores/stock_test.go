package stores

import (
	"sync/atomic"
	"testing"

	mapset "github.com/deckarep/golang-set/v2"
	"github.com/puzpuzpuz/xsync/v4"

	"released/stock"
)

func TestStockHaxmapGetOrSet(t *testing.T) {
	stock.Collide(t, func() stock.Scene {
		m := newHaxmap()
		var a, b bool
		return stock.Scene{
			A:     func() { _, a = m.GetOrSet(1, 1) },
			B:     func() { _, b = m.GetOrSet(1, 2) },
			Wrong: func() bool { return !a && !b },
		}
	})
}

func TestStockHaxmapGetAndDel(t *testing.T) {
	stock.Collide(t, func() stock.Scene {
		m := taker{newHaxmap()}
		m.Set(1)
		var a, b bool
		return stock.Scene{
			A:     func() { a = m.GetAndDel(1) },
			B:     func() { b = m.GetAndDel(1) },
			Wrong: func() bool { return a && b },
		}
	})
}

func TestStockHaxmapSet(t *testing.T) {
	stock.Collide(t, func() stock.Scene {
		m := members{newHaxmap()}
		return stock.Scene{
			A: func() { m.Set(1) },
			B: func() { m.Del(1) },
			Wrong: func() bool {
				m.Set(1)
				return !m.Has(1)
			},
		}
	})
}

func TestStockSetUnion(t *testing.T) {
	a, b := mapset.NewSet(1), mapset.NewSet(2)
	stock.Stalls(t, func() { a.Union(b) }, func() { b.Union(a) }, func() { a.Add(3) }, func() { b.Add(3) })
}

func TestStockRistretto(t *testing.T) {
	stock.Until(t, func() bool {
		c := newRistretto()
		var closed atomic.Bool
		go func() {
			c.Close()
			closed.Store(true)
		}()
		return stock.Panics(func() {
			for !closed.Load() {
				c.Set(1)
			}
		}) == "send on closed channel"
	})
}

func TestStockLazycache(t *testing.T) {
	stock.Collide(t, func() stock.Scene {
		c := newLazy()
		c.Set(1)
		return stock.Scene{
			A: func() { c.DeleteFunc(1) },
			B: func() { c.Set(2) },
			Wrong: func() bool {
				_, has := c.Get()
				return !has
			},
		}
	})
}

func TestStockTTLCacheRange(t *testing.T) {
	stock.Collide(t, func() stock.Scene {
		c := newRanged()
		var met int
		return stock.Scene{
			A:     func() { met = c.Range() },
			B:     func() { c.Get(1) },
			Wrong: func() bool { return met < 3 },
		}
	})
}

func TestStockBurrow(t *testing.T) { stock.Until(t, burrowLosesPut) }

func TestStockXsync(t *testing.T) {
	stock.Collide(t, func() stock.Scene {
		m := xsync.NewMap[int, int]()
		m.Store(1, 1)
		var a, b bool
		clearAndLoad := func(found *bool) func() {
			return func() {
				m.Clear()
				_, *found = m.Load(1)
			}
		}
		return stock.Scene{A: clearAndLoad(&a), B: clearAndLoad(&b), Wrong: func() bool { return a || b }}
	})
}
