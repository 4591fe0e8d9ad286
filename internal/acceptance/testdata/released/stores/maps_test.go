// Package stores checks released maps, sets and caches.
package stores

import (
	"sync"
	"testing"

	"github.com/alphadose/haxmap"
	mapset "github.com/deckarep/golang-set/v2"
	cmap "github.com/orcaman/concurrent-map/v2"
	"github.com/puzpuzpuz/xsync/v4"
	"github.com/racerepro/racerepro/sched"
	"github.com/racerepro/racerepro/sched/prop"
)

// newHaxmap has room to spare, since a Set during a resize is documented to show late.
func newHaxmap() *haxmap.Map[int, int] { return haxmap.New[int, int](64) }

func TestBuggyHaxmapGetOrSet(t *testing.T) {
	type methods interface{ GetOrSet(int, int) (int, bool) }
	prop.Linearizable(t, func() methods { return newHaxmap() })
}

// taker leaves out the value of a key that is absent, which means nothing.
type taker struct{ m *haxmap.Map[int, int] }

func (t taker) Set(key int) { t.m.Set(key, key) }

func (t taker) GetAndDel(key int) bool {
	_, ok := t.m.GetAndDel(key)
	return ok
}

func TestBuggyHaxmapGetAndDel(t *testing.T) {
	prop.Linearizable(t, func() taker { return taker{newHaxmap()} })
}

type members struct{ m *haxmap.Map[int, int] }

func (m members) Set(key int) { m.m.Set(key, key) }
func (m members) Del(key int) { m.m.Del(key) }

func (m members) Has(key int) bool {
	_, ok := m.m.Get(key)
	return ok
}

func TestBuggyHaxmapSet(t *testing.T) {
	prop.Linearizable(t, func() members { return members{newHaxmap()} })
}

func TestBuggySetUnion(t *testing.T) {
	sched.Explore(t, func(*testing.T) {
		a, b := mapset.NewSet(1), mapset.NewSet(2)
		var wg sync.WaitGroup
		wg.Go(func() { a.Union(b) })
		wg.Go(func() { b.Union(a) })
		wg.Go(func() { a.Add(3) })
		wg.Go(func() { b.Add(3) })
		wg.Wait()
	}, sched.Allow("lock-order"))
}

func TestSoundSet(t *testing.T) {
	type methods interface {
		Add(int) bool
		Append(...int) int
		Contains(...int) bool
		Remove(int)
		Pop() (int, bool)
		Clear()
		Cardinality() int
		ToSlice() []int
	}
	prop.Linearizable(t, func() methods { return mapset.NewSet[int]() })
}

func TestSoundConcurrentMap(t *testing.T) {
	type methods interface {
		Get(string) (int, bool)
		Set(string, int)
		SetIfAbsent(string, int) bool
		Upsert(string, int, cmap.UpsertCb[int]) int
		Pop(string) (int, bool)
		RemoveCb(string, cmap.RemoveCb[string, int]) bool
	}
	prop.Linearizable(t, func() methods { return cmap.New[int]() })
}

func TestBuggyXsync(t *testing.T) {
	type methods interface {
		Load(int) (int, bool)
		Store(int, int)
		Clear()
	}
	prop.Linearizable(t, func() methods { return xsync.NewMap[int, int]() })
}

func TestSoundXsync(t *testing.T) {
	type methods interface {
		Load(int) (int, bool)
		LoadAndStore(int, int) (int, bool)
		LoadAndDelete(int) (int, bool)
		LoadOrCompute(int, func() (int, bool)) (int, bool)
		Compute(int, func(int, bool) (int, xsync.ComputeOp)) (int, bool)
	}
	prop.Linearizable(t, func() methods { return xsync.NewMap[int, int]() })
}
