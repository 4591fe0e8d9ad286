package prop

import (
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/racerepro/racerepro/internal/intest"
	"github.com/racerepro/racerepro/internal/methods"
	"github.com/racerepro/racerepro/sched"
)

// Linearizable checks a type that is meant to be safe for concurrent use, with no test of its own. It
// calls T's exported methods from two or three goroutines, with a few calls before and after. Some order
// of the same calls, made one at a time on a fresh value, must give the same results:
//
//	type methods interface {
//		Get(int) (int, bool)
//		GetOrSet(int, int) (int, bool)
//	}
//	prop.Linearizable(t, func() methods { return NewMap[int, int]() })
//
// An interface picks the methods, and a wrapper type adapts awkward ones. Each argument is one of three
// values of its type, or comes from [Values]. A method that cannot be called fails the test.
//
// Results are compared by value, unless they vary even one call at a time. A call left waiting is fine
// if it would also wait at the end of that order. Any panic fails the test. A value with a method Close,
// Stop or Shutdown is shut down after each run.
//
// A failure comes back as the fewest calls found, with a recording and an ordinary test to paste.
//
// The search ends after 2,500 scenarios of 40 runs each, or 10 seconds. With [sched.Time] it goes on
// for that long instead. [sched.Runs] counts the runs of each scenario, and means at most 100 of those.
func Linearizable[T any](t *testing.T, create func() T, options ...sched.Option) {
	t.Helper()
	checkMethods(t, create, true, options)
}

// Safe makes the same calls as [Linearizable], but compares no results. It looks for data races, and for
// panics and hangs that no order of the same calls has when they are made one at a time.
func Safe[T any](t *testing.T, create func() T, options ...sched.Option) {
	t.Helper()
	checkMethods(t, create, false, options)
}

// Values has [Linearizable] and [Safe] draw arguments of type V from generator, also within slices and
// structs. Each scenario uses three of its values, so that calls still meet.
func Values[V any](generator *rapid.Generator[V]) sched.Option {
	return func(o *intest.Options) {
		if generator == nil {
			o.Problem = "prop.Values(nil): want a generator"
		}
		if o.Generators == nil {
			o.Generators = methods.Generators{}
		}
		o.Generators[reflect.TypeFor[V]()] = func(seed int) reflect.Value {
			return reflect.ValueOf(new(generator.Example(seed))).Elem()
		}
	}
}

func checkMethods[T any](t *testing.T, create func() T, compares bool, options []sched.Option) {
	t.Helper()
	o := collect(options)
	subject, err := methods.NewSubject(create, compares, o.Generators, methods.Locate(t.Name(), 1))
	if err != nil {
		t.Fatal("racerepro:", err)
	}
	intest.Explore(t, subject.Body(), subject.Lead, o)
}
