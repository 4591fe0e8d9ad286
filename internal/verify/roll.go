package verify

// Which subtests a test still runs.

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/proc"
)

// roll lists the test and the subtests that one run began, and says whether each skipped itself.
type roll struct {
	skipped map[string]bool
	// cutShort says that the run did not get to its end, so that others may be missing.
	cutShort bool
}

var rollLine = regexp.MustCompile(`(?m)(=== RUN  |--- SKIP:) (\S+)`)

func readRoll(run proc.PlainRun) roll {
	cut := strings.Contains(run.Output, "\n...\n") // the middle of a long output is not kept
	r := roll{skipped: map[string]bool{}, cutShort: !run.Passed || cut}
	for _, match := range rollLine.FindAllStringSubmatch(run.Output, -1) {
		r.skipped[match[2]] = r.skipped[match[2]] || match[1] == "--- SKIP:"
	}
	return r
}

func (s side) callRoll(ctx context.Context, name string) (roll, error) {
	if !s.has(name) {
		return roll{}, nil
	}
	run, err := s.runPlainly(ctx, name)
	return readRoll(run), err
}

// A loss is a test or a subtest that runs at the base, and not in the working tree.
type loss struct {
	name    string
	skipped bool
}

func (l loss) String() string {
	if l.skipped {
		return l.name + " is skipped"
	}
	return l.name + " is gone"
}

// lostFrom returns what base ran and r did not, leaving out the subtests of each.
func (r roll) lostFrom(base roll) (losses []loss) {
	for _, name := range slices.Sorted(maps.Keys(base.skipped)) {
		skipped, began := r.skipped[name]
		within := slices.ContainsFunc(losses, func(l loss) bool { return strings.HasPrefix(name, l.name+"/") })
		if !base.skipped[name] && !within && (skipped || !began && !r.cutShort) {
			losses = append(losses, loss{name, skipped})
		}
	}
	return losses
}

// siblings returns the names that share a parent with name.
func (r roll) siblings(name string) []string {
	all := slices.Sorted(maps.Keys(r.skipped))
	return slices.DeleteFunc(all, func(other string) bool { return path.Dir(other) != path.Dir(name) })
}

// losses compares one test's rolls. Subtests whose names differ from run to run are only counted.
func losses(ctx context.Context, base, now side, name string) ([]loss, error) {
	before, err := base.callRoll(ctx, name)
	if err != nil {
		return nil, err
	}
	after, err := now.callRoll(ctx, name)
	lost := after.lostFrom(before)
	if err != nil || len(lost) == 0 {
		return nil, err
	}
	again, err := now.callRoll(ctx, name)
	return slices.DeleteFunc(lost, func(l loss) bool {
		names := after.siblings(l.name)
		return !l.skipped && len(names) >= len(before.siblings(l.name)) && !slices.Equal(names, again.siblings(l.name))
	}), err
}
