package stores

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/allegro/bigcache/v3"
	"github.com/bep/lazycache"
	"github.com/dgraph-io/ristretto/v2"
	burrow "github.com/goburrow/cache"
	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jellydator/ttlcache/v3"
	gocache "github.com/patrickmn/go-cache"
	"github.com/racerepro/racerepro/sched"
	"github.com/racerepro/racerepro/sched/prop"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// closedOnce keeps two calls of Close from meeting, which panics too.
type closedOnce struct {
	c    *ristretto.Cache[int, int]
	once sync.Once
}

func newRistretto() *closedOnce {
	return &closedOnce{c: must(ristretto.NewCache(&ristretto.Config[int, int]{NumCounters: 100, MaxCost: 1000, BufferItems: 64}))}
}

func (c *closedOnce) Set(key int) { c.c.Set(key, key, 1) }
func (c *closedOnce) Close()      { c.once.Do(c.c.Close) }

func TestBuggyRistretto(t *testing.T) { prop.Safe(t, newRistretto) }

// lazy deletes by value.
type lazy struct{ c *lazycache.Cache[int, int] }

func newLazy() lazy { return lazy{lazycache.New(lazycache.Options[int, int]{MaxEntries: 2})} }

func (l lazy) Set(value int)    { l.c.Set(1, value) }
func (l lazy) Get() (int, bool) { return l.c.Get(1) }

func (l lazy) DeleteFunc(unwanted int) {
	l.c.DeleteFunc(func(_, value int) bool { return value == unwanted })
}

func TestBuggyLazycache(t *testing.T) { prop.Linearizable(t, newLazy) }

// ranged has three keys that are never removed, so every Range should meet each.
type ranged struct{ c *ttlcache.Cache[int, int] }

func newRanged() ranged {
	c := ttlcache.New[int, int]()
	for key := 1; key <= 3; key++ {
		c.Set(key, key, ttlcache.NoTTL)
	}
	return ranged{c}
}

func (r ranged) Get(key int) int { return r.c.Get(key).Value() }

func (r ranged) Range() (distinct int) {
	met := map[int]bool{}
	r.c.Range(func(item *ttlcache.Item[int, int]) bool {
		met[item.Key()] = true
		return true
	})
	return len(met)
}

func TestBuggyTTLCacheRange(t *testing.T) { prop.Linearizable(t, newRanged) }

func burrowLosesPut() bool {
	c := burrow.New()
	defer c.Close()
	c.Put(1, "old")
	c.Invalidate(1)
	c.Put(1, "new")
	time.Sleep(time.Second) // for the cache's own goroutine to catch up
	_, has := c.GetIfPresent(1)
	return !has
}

// One goroutine's calls are enough, so Linearizable would take the loss for the specification.
func TestBuggyBurrow(t *testing.T) {
	sched.Explore(t, func(t *testing.T) {
		if burrowLosesPut() {
			t.Error("the last Put is lost")
		}
	})
}

func TestSoundBigcache(t *testing.T) {
	type methods interface {
		Get(string) ([]byte, error)
		Set(string, []byte) error
		Append(string, []byte) error
		Delete(string) error
		Reset() error
		Len() int
	}
	config := bigcache.Config{Shards: 1, LifeWindow: time.Hour, MaxEntriesInWindow: 4, MaxEntrySize: 8}
	prop.Linearizable(t, func() methods { return must(bigcache.New(context.Background(), config)) })
}

func TestSoundGoCache(t *testing.T) {
	type methods interface {
		Get(string) (any, bool)
		Add(string, any, time.Duration) error
		Replace(string, any, time.Duration) error
		IncrementInt(string, int) (int, error)
		Delete(string)
		DeleteExpired()
		ItemCount() int
	}
	prop.Linearizable(t, func() methods { return gocache.New(time.Hour, 0) })
}

func TestSoundTwoQueue(t *testing.T) {
	prop.Linearizable(t, func() *lru.TwoQueueCache[int, int] { return must(lru.New2Q[int, int](2)) })
}
