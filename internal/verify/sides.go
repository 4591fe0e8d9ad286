package verify

// The builds of one package.

import (
	"context"
	"fmt"
	"slices"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/suite"
	"github.com/racerepro/racerepro/internal/target"
)

// sides builds each version of a package when it is first needed.
type sides struct {
	build.Package
	trees         *trees
	testFix, race bool
	now           side
	built         map[version]side
}

// sidesOf builds the working tree's side. The caller closes them all, unless there is an error.
func (v *verifier) sidesOf(ctx context.Context, p build.Package, race bool) (*sides, error) {
	s := &sides{Package: p, trees: v.trees, testFix: v.TestFix, race: race, now: noSide(), built: map[version]side{}}
	if !p.HasTests && p.Problem == "" {
		return s, nil
	}
	builder := s.builder(v.now)
	built, err := builder.Compile(ctx, p)
	if err != nil {
		return nil, err
	}
	s.now, err = listed(ctx, builder, built)
	return s, err
}

func (s *sides) builder(usual *suite.Suite) *suite.Suite {
	if usual == nil || !s.race {
		return usual
	}
	racing := *usual
	racing.Build.Race = true
	return &racing
}

func (s *sides) close() {
	s.now.close()
	for _, built := range s.built {
		built.close()
	}
}

func (s *sides) at(ctx context.Context, v version) (side, error) {
	if built, ok := s.built[v]; ok {
		return built, nil
	}
	laidOut, err := s.trees.get(ctx, v)
	if err != nil {
		return side{}, err
	}
	t := *laidOut
	t.suite = s.builder(t.suite)
	built, err := t.side(ctx, s.Package)
	if err == nil {
		s.built[v] = built
	}
	return built, err
}

// baseVersion is the version that the working tree is compared with.
func baseVersion(testFix bool) version {
	if testFix {
		return asCommitted
	}
	return withNewTests
}

// baseOf returns the side that a test is compared with. That is the base's own version of the test, with
// an objection, if the working tree's does not compile there.
func (s *sides) baseOf(ctx context.Context, name string) (base side, objection string, err error) {
	base, err = s.at(ctx, baseVersion(s.testFix))
	if err != nil || base.refusal == "" || base.has(name) {
		return base, "", err
	}
	base, err = s.at(ctx, asCommitted)
	return base, "the working tree's test does not compile there, so another one ran: if that is meant, run again with -test-fix", err
}

// names returns the tests of either side, and a note if those at the base are not the working tree's.
func (s *sides) names(ctx context.Context) (names []string, note string, err error) {
	base, err := s.at(ctx, baseVersion(s.testFix))
	if err != nil {
		return nil, "", err
	}
	names = s.now.Names()
	for _, name := range base.Names() {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > 0 { // the package as a whole comes last, since it leaves out the tests that have failed
		names = append(slices.DeleteFunc(names, func(name string) bool { return name == target.Whole }), target.Whole)
	}
	if base.refusal != "" {
		note = fmt.Sprintf("some tests of %s do not compile at the base, so the base's own tests ran there in their place (%s)", s.ImportPath, base.refusal)
	} else if !base.built && len(names) > 0 {
		note = s.ImportPath + " has no tests at the base"
	}
	return names, note, nil
}
