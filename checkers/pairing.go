package checkers

import (
	"fmt"
	"strings"
	"testing"
)

// Pairing checks that each call gets exactly one result, and that no result comes without its call,
// or before it. A key names one call for the whole test.
type Pairing[K comparable] struct {
	books          books
	name           string
	calls, results sightings[K]
}

// NewPairing returns a Pairing whose messages begin with name. Calls that have no result fail the
// test when it ends.
func NewPairing[K comparable](t testing.TB, name string) *Pairing[K] {
	t.Helper()
	p := &Pairing[K]{books: books{t: t}, name: name}
	p.books.auditAtEnd(p.audit)
	return p
}

// Call notes a call, and fails the test if its key has been used for another.
func (p *Pairing[K]) Call(key K) {
	w, problem := caller(), ""
	p.books.update(func() {
		if first, repeated := p.calls.add(key, w); repeated {
			problem = fmt.Sprintf("%s: call %s is made twice: by %v, and before by %v", p.name, show(key), w, first)
		}
	})
	if problem != "" {
		p.books.t.Helper()
		p.books.t.Error(problem)
	}
}

// Result notes a result, and fails the test unless its call is waiting for one.
func (p *Pairing[K]) Result(key K) {
	w, problem := caller(), ""
	p.books.update(func() {
		if first, repeated := p.results.add(key, w); repeated {
			problem = fmt.Sprintf("%s: call %s gets two results: from %v, and before from %v", p.name, show(key), w, first)
		} else if !p.calls.has(key) {
			problem = fmt.Sprintf("%s: result %s has no call before it: from %v", p.name, show(key), w)
		}
	})
	if problem != "" {
		p.books.t.Helper()
		p.books.t.Error(problem)
	}
}

func (p *Pairing[K]) audit() string {
	var problems []string
	var values valuePrinter
	for _, key := range p.calls.without(&p.results) {
		problems = append(problems, fmt.Sprintf("%s: call %s never gets a result: made by %v", p.name, values.print(key), p.calls.by[key]))
	}
	return strings.Join(problems, "\n")
}
