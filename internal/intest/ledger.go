package intest

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/racerepro/racerepro/internal/recording"
)

// ledger numbers each running test's calls, and keeps their results for workers that pass them by.
type ledger struct {
	mu    sync.Mutex
	tests map[*testing.T]*entry
}

type entry struct {
	count   int
	results []recording.Earlier
}

var calls = ledger{tests: map[*testing.T]*entry{}}

func (l *ledger) count(t *testing.T) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.tests[t] == nil {
		l.tests[t] = &entry{}
		t.Cleanup(func() {
			l.mu.Lock()
			defer l.mu.Unlock()
			delete(l.tests, t)
		})
	}
	l.tests[t].count++
	return l.tests[t].count
}

func (l *ledger) remember(t *testing.T, n int, result string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tests[t].results = append(l.tests[t].results, recording.Earlier{Test: t.Name(), N: n, Result: result})
}

// earlier returns the results of t and of the tests that it is a subtest of.
func (l *ledger) earlier(t *testing.T) []recording.Earlier {
	l.mu.Lock()
	defer l.mu.Unlock()
	var results []recording.Earlier
	for other, e := range l.tests {
		if other == t || strings.HasPrefix(t.Name(), other.Name()+"/") {
			results = append(results, e.results...)
		}
	}
	slices.SortFunc(results, func(a, b recording.Earlier) int { return cmp.Or(cmp.Compare(a.Test, b.Test), a.N-b.N) })
	return results
}
