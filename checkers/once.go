package checkers

import (
	"fmt"
	"strings"
	"testing"
)

// AtMostOnce checks that something never happens twice for one key.
type AtMostOnce[K comparable] struct {
	books    books
	name     string
	happened sightings[K]
}

// NewAtMostOnce returns an AtMostOnce whose messages begin with name.
func NewAtMostOnce[K comparable](t testing.TB, name string) *AtMostOnce[K] {
	return &AtMostOnce[K]{books: books{t: t}, name: name}
}

// Record notes that it happened for key, and fails the test if it has before.
func (o *AtMostOnce[K]) Record(key K) {
	if problem := o.record(key, caller()); problem != "" {
		o.books.t.Helper()
		o.books.t.Error(problem)
	}
}

func (o *AtMostOnce[K]) record(key K, w witness) (problem string) {
	o.books.update(func() {
		if first, repeated := o.happened.add(key, w); repeated {
			problem = fmt.Sprintf("%s: %s happens twice: by %v, and before by %v", o.name, show(key), w, first)
		}
	})
	return problem
}

// ExactlyOnce checks that something happens once for each expected key, and for no other.
type ExactlyOnce[K comparable] struct {
	once     AtMostOnce[K]
	expected sightings[K]
}

// NewExactlyOnce returns an ExactlyOnce whose messages begin with name. Keys that are missing or
// unexpected fail the test when it ends.
func NewExactlyOnce[K comparable](t testing.TB, name string) *ExactlyOnce[K] {
	t.Helper()
	o := &ExactlyOnce[K]{once: AtMostOnce[K]{books: books{t: t}, name: name}}
	o.once.books.auditAtEnd(o.audit)
	return o
}

// Expect says that it must happen for these keys. It may already have: a job can be done before
// the call that accepts it returns. To expect a key again changes nothing.
func (o *ExactlyOnce[K]) Expect(keys ...K) {
	w := caller()
	o.once.books.update(func() {
		for _, key := range keys {
			o.expected.add(key, w)
		}
	})
}

// Record notes that it happened for key, and fails the test if it has before.
func (o *ExactlyOnce[K]) Record(key K) {
	if problem := o.once.record(key, caller()); problem != "" {
		o.once.books.t.Helper()
		o.once.books.t.Error(problem)
	}
}

func (o *ExactlyOnce[K]) audit() string {
	var problems []string
	var values valuePrinter
	name, happened := o.once.name, &o.once.happened
	for _, key := range o.expected.without(happened) {
		problems = append(problems, fmt.Sprintf("%s: %s never happens: expected by %v", name, values.print(key), o.expected.by[key]))
	}
	for _, key := range happened.without(&o.expected) {
		problems = append(problems, fmt.Sprintf("%s: %s is never expected: recorded by %v", name, values.print(key), happened.by[key]))
	}
	return strings.Join(problems, "\n")
}
