package timers

import (
	"context"
	"testing"
	"time"

	"github.com/racerepro/racerepro/sched/prop"
	"github.com/sethvargo/go-limiter"
	"github.com/sethvargo/go-limiter/memorystore"
	"github.com/sony/gobreaker/v2"
	"golang.org/x/time/rate"
)

// Get and Burst are left out: they can see a key's bucket before the Take that made it has had its token.
func TestSoundMemoryStore(t *testing.T) {
	type methods interface {
		Take(context.Context, string) (tokens, remaining, reset uint64, ok bool, err error)
	}
	create := func() limiter.Store {
		return must(memorystore.New(&memorystore.Config{Tokens: 2, Interval: time.Hour, InitialAlloc: 4}))
	}
	prop.Linearizable(t, func() methods { return create() })
}

func TestSoundRate(t *testing.T) {
	type methods interface {
		Allow() bool
		Wait(context.Context) error
		SetBurst(int)
		Burst() int
	}
	prop.Linearizable(t, func() methods { return rate.NewLimiter(1, 2) })
}

// A breaker lets calls run at the same time, so their results are not those of any one order.
func TestSoundBreaker(t *testing.T) {
	settings := gobreaker.Settings{Timeout: time.Millisecond, ReadyToTrip: func(c gobreaker.Counts) bool { return c.TotalFailures > 0 }}
	prop.Safe(t, func() *gobreaker.CircuitBreaker[int] { return gobreaker.NewCircuitBreaker[int](settings) })
}
