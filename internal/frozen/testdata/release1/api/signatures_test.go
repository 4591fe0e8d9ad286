// Package api uses every exported name of packages sched, prop and checkers.
package api

// This file stops compiling if a name is gone, or has another type.

import (
	"sync"
	"testing"
	"time"

	"github.com/racerepro/racerepro/checkers"
	"github.com/racerepro/racerepro/sched"
	"github.com/racerepro/racerepro/sched/prop"
	"pgregory.net/rapid"
)

var (
	_ func(int) int                                                    = sched.Choose
	_ func(*testing.T, func(*testing.T), ...sched.Option)              = sched.Explore
	_ func(*testing.T, func(*testing.T), ...sched.Option) sched.Result = sched.Find
	_ func(string, func() error)                                       = sched.Invariant
	_ func(string)                                                     = sched.Name
	_ func(string)                                                     = sched.Observe
	_ func()                                                           = sched.Yield

	_ func(...string) sched.Option     = sched.Allow
	_ func() sched.Option              = sched.Exhaustive
	_ func(int) sched.Option           = sched.Runs
	_ func(string) sched.Option        = sched.SaveTo
	_ func(uint64) sched.Option        = sched.Seed
	_ func(time.Duration) sched.Option = sched.Stall
	_ func(time.Duration) sched.Option = sched.Time

	_ *string                 = &new(sched.Finding).Kind
	_ *string                 = &new(sched.Finding).Message
	_ *bool                   = &new(sched.Finding).Warning
	_ *[]sched.Finding        = &new(sched.Result).Findings
	_ *int                    = &new(sched.Result).Runs
	_ *bool                   = &new(sched.Result).Exhaustive
	_ *[]string               = &new(sched.Result).Observed
	_ func(sched.Result) bool = sched.Result.Failed

	// Users may compare findings, and key maps by them.
	_ map[sched.Finding]bool

	_ func(*testing.T, func(*rapid.T) func(*testing.T), ...sched.Option) = prop.Check
)

// Type parameters stand in for the user's types, so a narrower constraint does not compile either.
func _[K, V comparable, S, I any]() {
	var (
		_ func(testing.TB, string) *checkers.AtMostOnce[K] = checkers.NewAtMostOnce[K]
		_ func(*checkers.AtMostOnce[K], K)                 = (*checkers.AtMostOnce[K]).Record

		_ func(testing.TB, string) *checkers.ExactlyOnce[K] = checkers.NewExactlyOnce[K]
		_ func(*checkers.ExactlyOnce[K], ...K)              = (*checkers.ExactlyOnce[K]).Expect
		_ func(*checkers.ExactlyOnce[K], K)                 = (*checkers.ExactlyOnce[K]).Record

		_ func(testing.TB, string) *checkers.Exclusion          = checkers.NewExclusion
		_ func(*checkers.Exclusion, string) *checkers.Exclusion = (*checkers.Exclusion).As
		_ func(*checkers.Exclusion) func()                      = (*checkers.Exclusion).Enter
		_ func(*checkers.Exclusion) func()                      = (*checkers.Exclusion).EnterShared

		_ func(testing.TB, checkers.Model[S, I, V]) *checkers.History[I, V] = checkers.NewHistory[S, I, V]
		_ func(*checkers.History[I, V], I) func(V)                          = (*checkers.History[I, V]).Begin

		_ *S                 = &new(checkers.Model[S, I, V]).Init
		_ *func(S, I) (S, V) = &new(checkers.Model[S, I, V]).Step
		_ *func(S, S) bool   = &new(checkers.Model[S, I, V]).Equal

		_ func(testing.TB, map[K]int) *checkers.LockOrder[K]       = checkers.NewLockOrder[K]
		_ func(*checkers.LockOrder[K], K) func()                   = (*checkers.LockOrder[K]).Acquire
		_ func(*checkers.LockOrder[K], K, sync.Locker) sync.Locker = (*checkers.LockOrder[K]).Wrap

		_ func(testing.TB) *checkers.Map[K, V]          = checkers.NewMap[K, V]
		_ func(*checkers.Map[K, V], K) func()           = (*checkers.Map[K, V]).Delete
		_ func(*checkers.Map[K, V], K) func(V, bool)    = (*checkers.Map[K, V]).Load
		_ func(*checkers.Map[K, V], K, V) func(V, bool) = (*checkers.Map[K, V]).LoadOrStore
		_ func(*checkers.Map[K, V], K, V) func()        = (*checkers.Map[K, V]).Store

		_ func(testing.TB, string) *checkers.Pairing[K] = checkers.NewPairing[K]
		_ func(*checkers.Pairing[K], K)                 = (*checkers.Pairing[K]).Call
		_ func(*checkers.Pairing[K], K)                 = (*checkers.Pairing[K]).Result

		_ func(testing.TB) *checkers.Queue[V]    = checkers.NewQueue[V]
		_ func(*checkers.Queue[V]) func(V, bool) = (*checkers.Queue[V]).Dequeue
		_ func(*checkers.Queue[V], V) func()     = (*checkers.Queue[V]).Enqueue

		_ func(testing.TB, V) *checkers.Register[V]    = checkers.NewRegister[V]
		_ func(*checkers.Register[V], V, V) func(bool) = (*checkers.Register[V]).CompareAndSwap
		_ func(*checkers.Register[V]) func(V)          = (*checkers.Register[V]).Load
		_ func(*checkers.Register[V], V) func()        = (*checkers.Register[V]).Store
	)
}
