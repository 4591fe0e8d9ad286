package verify

// The versions of the code that verify builds, besides the working tree itself.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/files"
	"github.com/racerepro/racerepro/internal/suite"
	"github.com/racerepro/racerepro/internal/target"
)

// version is the base with some of the working tree's files on top.
type version uint8

const (
	// asCommitted is the base with its own tests.
	asCommitted version = iota
	// withFixtures tells whether those tests lack only a file.
	withFixtures
	// withNewTests differs from the working tree in the program alone.
	withNewTests
	// withEverything differs from the working tree only in where it lies.
	withEverything
)

var borrowed = map[version][]role{
	withFixtures:   {fixture},
	withNewTests:   {fixture, testSource},
	withEverything: {fixture, testSource, program},
}

// tree is a version, laid out.
type tree struct {
	*checkout
	version version
	// suite is nil if the working folder does not exist there.
	suite *suite.Suite
}

// trees lays out each version when it is first needed.
type trees struct {
	working         *workingTree
	commit, scratch string
	options         suite.Options
	change          change
	made            map[version]*tree
}

// newTrees lays out the first version, and learns the change from it.
func newTrees(ctx context.Context, r repository, commit, scratch string, now *suite.Suite, first version) (*trees, error) {
	working, err := readWorkingTree(ctx, r, now)
	if err != nil {
		return nil, err
	}
	ts := &trees{working: working, commit: commit, scratch: scratch, options: now.Options, made: map[version]*tree{}}
	ts.options.KnownAs = now // a change that mends a known bug deletes its line
	_, err = ts.get(ctx, first)
	return ts, err
}

func (ts *trees) close() {
	for _, t := range ts.made {
		if t.suite != nil {
			t.suite.Close()
		}
	}
}

func (ts *trees) get(ctx context.Context, v version) (*tree, error) {
	if t := ts.made[v]; t != nil {
		return t, nil
	}
	ts.options.Status("build", "checking out the base")
	defer ts.options.Status("build", "")
	c, err := checkOut(ctx, ts.working, ts.commit, ts.scratch)
	if err != nil {
		return nil, err
	}
	if len(ts.made) == 0 {
		if ts.change, err = ts.working.since(c.root()); err != nil {
			return nil, err
		}
	}
	if err := c.borrow(ts.change, borrowed[v]); err != nil {
		return nil, fmt.Errorf("cannot lay out the base: %w", err)
	}
	t := &tree{checkout: c, version: v}
	ts.made[v] = t
	if c.holds(ts.options.Dir) {
		err = t.open(ctx, ts.options)
	}
	return t, err
}

func (t *tree) open(ctx context.Context, o suite.Options) (err error) {
	if o.Output.Dir == "" {
		if o.Output.Dir, err = files.CacheDir(); err != nil {
			return err
		}
	}
	o.Output.Dir = filepath.Join(o.Output.Dir, "base")
	if t.version == withFixtures || t.version == withEverything { // no report names their recordings
		o.Output.Dir = filepath.Join(t.mirror, ".recordings")
	}
	if work := os.Getenv("GOWORK"); filepath.IsAbs(work) {
		o.Env = append(slices.Clone(o.Env), "GOWORK="+t.path(work))
	}
	o.Build.Mirror = t.path
	status := o.Status
	o.Status = func(activity, text string) {
		if text != "" {
			text = "base: " + text
		}
		status(activity, text)
	}
	o.Dir, o.Patterns = t.path(o.Dir), nil
	t.suite, err = open(ctx, o)
	return err
}

// open returns a suite whose tests will be run one at a time.
func open(ctx context.Context, o suite.Options) (*suite.Suite, error) {
	s, err := suite.Open(ctx, o)
	if err != nil {
		return nil, err
	}
	s.Occupy()
	return s, nil
}

// side builds the counterpart of the working tree's package p. The caller closes it. If some or all of
// the working tree's tests do not compile there, it has only the others, and a refusal.
func (t *tree) side(ctx context.Context, p build.Package) (side, error) {
	pattern := p.ImportPath
	if p.InMainModule {
		pattern = t.path(p.Dir)
		if !files.Within(t.root(), pattern) {
			return side{}, fmt.Errorf("%s lies outside the repository, so it has no base", p.ImportPath)
		}
	}
	if t.suite == nil || p.InMainModule && (!t.holds(p.Dir) || !exists(filepath.Join(t.path(p.Root), "go.mod"))) {
		return noSide(), nil
	}
	built, refusal := t.compile(ctx, pattern)
	switch {
	case refusal == nil:
		return listed(ctx, t.suite, built)
	case t.version != withNewTests || !p.InMainModule:
		return side{}, fmt.Errorf("%s does not build at the base: %w", p.ImportPath, refusal)
	}
	built, err := t.compileWithNewModules(ctx, p)
	if err != nil {
		return side{}, err
	}
	if built != nil {
		return listed(ctx, t.suite, built)
	}
	if built, err = t.compileWhatFits(ctx, pattern, refusal); err != nil {
		return side{}, err
	}
	s, err := listed(ctx, t.suite, built)
	s.refusal = firstComplaint(refusal)
	return s, err
}

// compile returns nil if there are no tests.
func (t *tree) compile(ctx context.Context, pattern string) (*target.Target, error) {
	packages, err := t.suite.Toolchain.Packages(ctx, t.suite.Build, []string{pattern})
	if err != nil {
		return nil, err
	}
	if p := packages[0]; !p.HasTests && (p.Problem == "" || strings.Contains(p.Problem, "no Go files")) {
		return nil, nil
	}
	return t.suite.Compile(ctx, packages[0])
}

// compileWithNewModules returns nil, and leaves go.mod as it was, if those are not what was missing.
func (t *tree) compileWithNewModules(ctx context.Context, p build.Package) (*target.Target, error) {
	undo, err := borrowModules(p.Root, t.path(p.Root))
	if undo == nil || err != nil {
		return nil, err
	}
	built, refusal := t.compile(ctx, t.path(p.Dir))
	if refusal != nil {
		return nil, undo()
	}
	return built, nil
}

// compileWhatFits returns nil if no test is left.
func (t *tree) compileWhatFits(ctx context.Context, dir string, refusal error) (built *target.Target, err error) {
	for refusal != nil {
		pruned, err := prune(dir, refusal.Error())
		if !pruned {
			return nil, errors.Join(err, ctx.Err())
		}
		built, refusal = t.compile(ctx, dir)
	}
	return built, nil
}

func firstComplaint(err error) string {
	lines := slices.DeleteFunc(strings.Split(err.Error(), "\n"), func(line string) bool { return strings.HasPrefix(line, "#") })
	return strings.Join(lines[:min(1, len(lines))], "")
}
