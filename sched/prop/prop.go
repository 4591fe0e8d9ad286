// Package prop joins rapid's generated inputs to racerepro's schedules. [Check] does so for a body of
// your own. [Linearizable] and [Safe] need none: they check a type through its methods.
package prop

import (
	"context"
	"testing"

	"pgregory.net/rapid"

	"github.com/racerepro/racerepro/internal/intest"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/sched"
)

// Check draws inputs with rapid, and explores the body that property returns for each, as
// [sched.Explore] would. A failure comes back as the smallest input found, with its shrunk schedule,
// in one recording.
//
// Property is called again before every run. It must make all its draws before it returns, and depend
// on nothing else. Assertions belong in the body, on the body's own t.
//
// [sched.Runs] counts the runs of each input, 100 by default; rapid's flag -rapid.checks counts the
// inputs. [sched.Time] covers all inputs together. Shrinking a failure may take as long again.
func Check(t *testing.T, property func(*rapid.T) func(*testing.T), options ...sched.Option) {
	t.Helper()
	body := func(t *testing.T, input []byte) {
		var run func(*testing.T)
		rapid.MakeFuzz(func(draws *rapid.T) { run = property(draws) })(t, input)
		run(t)
	}
	intest.Explore(t, body, func(ctx context.Context, s *pipeline.Session) (*pipeline.Outcome, error) {
		return newChecker(ctx, s, t.Name(), property).check()
	}, collect(options))
}

func collect(options []sched.Option) (o intest.Options) {
	o.ManyInputs = true
	for _, option := range options {
		option(&o)
	}
	return o
}
