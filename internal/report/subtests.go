package report

// Telling the subtests that a finding concerns from their siblings.

import (
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// siblings reports, for each goroutine, whether it belongs to a subtest that has none of the culprits,
// and neither runs nor is run by one that has.
func siblings(t *model.Trace, culprits []int) []bool {
	subtests := map[string]bool{}
	for _, g := range t.Goroutines {
		if startsSubtest(t.Stacks[g.Spawn]) {
			subtests[g.Path] = true
		}
	}
	// testOf returns the path of the innermost subtest that a goroutine descends from, or "".
	testOf := func(g model.Goroutine) string {
		path := g.Path
		for path != "" && !subtests[path] {
			path = path[:max(strings.LastIndex(path, "."), 0)]
		}
		return path
	}
	var concerned []string
	for _, id := range culprits {
		concerned = append(concerned, testOf(t.Goroutines[id]))
	}
	// A test that is a culprit beside one of its subtests only waits for that.
	innermost := slices.DeleteFunc(slices.Clone(concerned), func(outer string) bool {
		return slices.ContainsFunc(concerned, func(test string) bool { return test != outer && runs(outer, test) })
	})
	apart := make([]bool, len(t.Goroutines))
	for id, g := range t.Goroutines {
		own := testOf(g)
		related := slices.ContainsFunc(innermost, func(test string) bool { return runs(own, test) || runs(test, own) })
		apart[id] = len(innermost) > 0 && !related
	}
	return apart
}

// runs reports whether one test is another, or runs it.
func runs(outer, inner string) bool { return outer == "" || strings.HasPrefix(inner+".", outer+".") }

func startsSubtest(spawn model.Stack) bool {
	at := slices.IndexFunc(spawn, func(f model.Frame) bool { return f.Origin > model.Tool })
	return at >= 0 && spawn[at].Origin == model.Standard && spawn[at].Func == "(*T).Run"
}
