// Package sched explores the schedules of concurrent code from an ordinary Go test.
//
// [Explore] runs a body many times, each time with the goroutines, select statements, timers and map
// walks taking another course, and fails the test with the first course that goes wrong:
//
//	func TestCache(t *testing.T) {
//		sched.Explore(t, func(t *testing.T) {
//			c := NewCache()
//			var wg sync.WaitGroup
//			for range 2 {
//				wg.Go(func() { c.Get("model") })
//			}
//			wg.Wait()
//			require.Equal(t, 1, c.Created())
//		})
//	}
//
// Plain go test runs this, with no flag, build tag or installed program. The first call builds a
// second test binary, in which the Go runtime has racerepro's hooks, so the go command and the source
// must be at hand. Where there can be no control, the test fails and says why.
//
// # The body runs in other processes
//
// Each of them runs the test from its start up to the call, and then the body over and over. So the
// test must reach the call the same way every time, and the body cannot hand results back through
// variables: use [Observe]. Make the state under test inside the body.
//
// # Environment
//
// RACEREPRO_RUNS, RACEREPRO_TIME and RACEREPRO_SEED override the options of Explore, and are defaults
// for those of [Find]. RACEREPRO_SHARD=I/N makes only part I of the runs, from 0. RACEREPRO_MEM=1 also
// preempts at plain accesses to shared memory in the main module.
package sched

import (
	"testing"

	"github.com/racerepro/racerepro/internal/intest"
	"github.com/racerepro/racerepro/internal/pipeline"
)

// Explore runs body under many schedules, and fails t if any of them ends in a failed assertion, a
// panic, a deadlock, a livelock, a crash or, under -race, a data race. It is strict: warnings fail
// too, unless [Allow] names them.
//
// The failing schedule is shrunk and saved under testdata/racerepro, from where it runs first on every
// later call. Only that run's logs are shown. The search stops well before t.Deadline.
//
// Passing means that no failure was found. It means more only with [Exhaustive]. If a history of
// package checkers was too hard to check, the test passes, and says that it is inconclusive.
func Explore(t *testing.T, body func(t *testing.T), options ...Option) {
	t.Helper()
	intest.Explore(t, func(t *testing.T, _ []byte) { body(t) }, pipeline.Explore, collect(options))
}

// Find searches like [Explore], but returns what it finds. It fails t only if body cannot be
// explored. It neither runs saved recordings nor, without [SaveTo], saves one.
func Find(t *testing.T, body func(t *testing.T), options ...Option) Result {
	t.Helper()
	found := intest.Find(t, func(t *testing.T, _ []byte) { body(t) }, collect(options))
	result := Result{Runs: found.Runs, Exhaustive: found.Exhaustive, Observed: found.Observed, failed: found.Failed}
	for _, f := range found.Findings {
		result.Findings = append(result.Findings, Finding(f))
	}
	return result
}

// Result is what [Find] found.
type Result struct {
	// Findings has the gravest first. A search ends at its first failure, and goes on after a warning.
	Findings []Finding
	// Runs is the number of runs made.
	Runs int
	// Exhaustive says that every schedule was covered. Only the option [Exhaustive] can bring that about.
	Exhaustive bool
	// Observed holds the distinct values given to [Observe] in all runs, sorted.
	Observed []string

	failed bool
}

// Failed reports whether [Explore] would have failed the test with these findings.
func (r Result) Failed() bool { return r.failed }

// Finding is one thing that went wrong.
type Finding struct {
	// Kind is "assertion", "panic", "deadlock", "livelock", "leak", "race", "lock-order", "crash" or "unreached".
	Kind string
	// Message is the headline of the report.
	Message string
	// Warning says that correct code often has such findings too. See [Allow].
	Warning bool
}
