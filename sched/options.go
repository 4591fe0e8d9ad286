package sched

import (
	"fmt"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/intest"
)

// Option changes a search. Use the functions that return one; its underlying type is not API.
type Option func(*intest.Options)

func collect(options []Option) (o intest.Options) {
	for _, option := range options {
		option(&o)
	}
	return o
}

// Runs ends the search after n runs. With neither Runs nor [Time], it ends after 1,000 runs or 10
// seconds; giving only one of them lifts the other limit.
func Runs(n int) Option {
	return func(o *intest.Options) {
		if o.Runs = n; n < 1 {
			o.Problem = fmt.Sprintf("sched.Runs(%d): want at least 1", n)
		}
	}
}

// Time ends the search after d of real time.
func Time(d time.Duration) Option {
	return func(o *intest.Options) {
		if o.Time = d; d <= 0 {
			o.Problem = fmt.Sprintf("sched.Time(%v): want a duration above zero", d)
		}
	}
}

// Seed fixes the schedules that are tried. Without it, each search tries others.
func Seed(seed uint64) Option { return func(o *intest.Options) { o.Seed = &seed } }

// Stall sets the most virtual time that may pass in one run while a goroutine could run, as if the
// machine had stalled. The default is 100 ms. With 0, time passes only when every goroutine waits.
func Stall(d time.Duration) Option {
	return func(o *intest.Options) {
		if o.Stall = &d; d < 0 {
			o.Problem = fmt.Sprintf("sched.Stall(%v): want 0 or more", d)
		}
	}
}

// Exhaustive tries every schedule that can make a difference, instead of random ones. It suits small
// tests, and assumes that the code has no data race. [Explore] fails if the budget runs out first.
func Exhaustive() Option { return func(o *intest.Options) { o.Strategy = model.Exhaustive } }

// Allow logs warnings of these kinds instead of failing. There are four:
//
//   - "assertion": one that fails only when time passes during a stall;
//   - "lock-order": locks taken in a cycle that never deadlocked;
//   - "leak": a goroutine left behind, unless it is stuck for ever in some runs and ends in others;
//   - "unreached": a call of [Sometimes] that no run made true.
//
// A failure of the same kind still fails.
func Allow(kinds ...string) Option {
	return func(o *intest.Options) {
		for _, name := range kinds {
			kind := finding.Kind(name)
			if kind != finding.Assertion && kind != finding.LockOrder && kind != finding.Leak && kind != finding.Unreached {
				o.Problem = fmt.Sprintf(`sched.Allow(%q): the kinds of warning are "assertion", "lock-order", "leak" and "unreached"`, kind)
			}
			o.Allow = append(o.Allow, kind)
		}
	}
}

// SaveTo saves the recording of the gravest finding as file, which is relative to the package's folder.
func SaveTo(file string) Option { return func(o *intest.Options) { o.File = file } }
