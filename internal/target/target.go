// Package target is one package's hooked test binary: how to list its tests, and how to run one.
package target

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/known"
	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
)

// Target is a package and its hooked test binary.
type Target struct {
	build.Package
	Binary string
	// Source is GOROOT/src.
	Source, ModCache string
	Race, Mem        bool
	Tags             string
	// Flags are the other build flags that can change what the binary does.
	Flags []string
	// Uninstrumented lists what -mem had to leave alone.
	Uninstrumented []string

	// Known holds the findings that the user has accepted.
	Known known.File

	// Args are the user's own arguments for the test binary.
	Args []string
	// Deadline is its -test.timeout, if not that of go test.
	Deadline          time.Duration
	Scratch, CoverDir string
	Env               []string `json:"-"`
	// TempRoot and SharesInputs are those of proc.Program.
	TempRoot     string `json:"-"`
	SharesInputs bool   `json:"-"`
}

// New describes a binary that t has built, or could have.
func New(t *build.Toolchain, o build.Options, p build.Package, binary, scratch string) *Target {
	return &Target{
		Package: p, Binary: binary, Source: t.Source(), ModCache: t.ModCache,
		Race: o.Race, Mem: o.Mem, Tags: o.Tags, Flags: o.Altering(), Scratch: scratch, CoverDir: o.CoverDir(p.ImportPath), Env: t.TestEnv(),
	}
}

// Build compiles p's tests below scratch.
func Build(ctx context.Context, t *build.Toolchain, o build.Options, p build.Package, scratch string) (*Target, error) {
	binary, err := t.Build(ctx, o, p, scratch)
	if err != nil {
		return nil, err
	}
	built := New(t, o, p, binary.Path, scratch)
	built.Uninstrumented = binary.Uninstrumented
	return built, nil
}

// Remove deletes a binary made by Build.
func (t *Target) Remove() {
	proc.Forget(t.Binary)
	_ = os.RemoveAll(filepath.Dir(t.Binary)) // or it goes with the scratch folder
}

// Selection holds the flags of go test that say what runs, and how.
type Selection struct {
	Run, Skip      string
	Short, Verbose bool
	// MostParallel is -parallel, or 0.
	MostParallel int
	// Shuffle is the seed of -shuffle, or "". It orders the list of the tests, and a run of them all, which Count repeats.
	Shuffle string
	Count   int
	recording.Network
}

// Subject describes a test, or a subtest given by its full name.
func (t *Target) Subject(name string, s Selection) recording.Subject {
	test, subtest, _ := strings.Cut(name, "/")
	return recording.Subject{
		Package: t.ImportPath, Test: test, Call: recording.Call{Subtest: subtest},
		Race: t.Race, Mem: t.Mem, Tags: t.Tags, Flags: t.Flags, Short: s.Short, Verbose: s.Verbose, Parallel: s.MostParallel,
		Run: narrow(s.Run, name, true), Skip: narrow(s.Skip, name, false), Network: s.Network,
	}
}

// Program returns what runs the subject.
func (t *Target) Program(s recording.Subject) *proc.Program {
	p := t.program(Selection{Run: RunPattern(s), Skip: s.Skip, Short: s.Short, Verbose: s.Verbose, MostParallel: s.Parallel, Network: s.Network})
	p.Setup.Test, p.Setup.Tests, p.Setup.After = s.Test, s.Tests, s.After
	if s.N > 0 {
		p.Setup.Call = wire.Call{Test: s.Name(), N: s.N}
	}
	for _, call := range s.Earlier {
		p.Setup.Earlier = append(p.Setup.Earlier, wire.Call(call))
	}
	return p
}

// RunPattern returns the value of -run that selects the subject.
func RunPattern(s recording.Subject) string { return cmp.Or(s.Run, Exactly(s.Name())) }

func (t *Target) program(s Selection) *proc.Program {
	const goTestTimeout = 10 * time.Minute
	args := []string{"-test.timeout=" + max(t.Deadline, goTestTimeout).String(), "-test.run=" + s.Run, "-test.skip=" + s.Skip}
	if s.Short {
		args = append(args, "-test.short")
	}
	if s.Verbose {
		args = append(args, "-test.v")
	}
	if s.MostParallel > 0 {
		args = append(args, "-test.parallel="+strconv.Itoa(s.MostParallel))
	}
	if s.Shuffle != "" {
		args = append(args, "-test.shuffle="+s.Shuffle)
	}
	return &proc.Program{
		Binary: t.Binary, Dir: t.Dir, Args: append(args, t.Args...), Env: withNetwork(t.Env, s.Network),
		Setup: wire.Setup{Roots: t.Roots}, Source: t.Source, Scratch: t.Scratch, CoverDir: t.CoverDir,
		TempRoot: t.TempRoot, SharesInputs: t.SharesInputs,
	}
}

// List returns the selected tests and examples, by their ids, and the selected fuzz tests.
func (t *Target) List(ctx context.Context, s Selection, limit time.Duration) (tests, others []string, err error) {
	return t.program(s).List(ctx, limit)
}

// ListPlainly is List for a binary that does not get as far as its tests under control. If it does
// not get there in a plain run either, it returns that run.
func (t *Target) ListPlainly(ctx context.Context, s Selection, limit time.Duration) (names []string, run proc.PlainRun, err error) {
	p := t.program(s)
	p.Args = slices.Insert(p.Args, 0, "-test.list=^(Test|Example|Fuzz)")
	if run, err = p.Plain(ctx, limit); err != nil || !run.Passed {
		return nil, run, err
	}
	for _, name := range strings.Split(run.Output, "\n") {
		if name = strings.TrimSpace(name); testName.MatchString(name) && selects(s, name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, run, nil
}

// Matching returns what go test -list prints for a pattern. If the run fails, that is the error.
func (t *Target) Matching(ctx context.Context, pattern string, s Selection, limit time.Duration) (string, error) {
	p := t.program(s)
	p.Args = slices.Insert(p.Args, 0, "-test.list="+pattern)
	run, err := p.Whole(ctx, false, limit)
	if err == nil && !run.Passed {
		err = fmt.Errorf("%s does not get as far as its tests:\n%s", t.ImportPath, run.Output)
	}
	return run.Output, err
}

// RunWhole runs the selection once, as go test does. In virtual time, it is controlled by the default policy.
func (t *Target) RunWhole(ctx context.Context, s Selection, virtual bool, limit time.Duration) (proc.PlainRun, error) {
	p := t.program(s)
	if s.Count > 1 {
		p.Args = slices.Insert(p.Args, 0, "-test.count="+strconv.Itoa(s.Count))
	}
	return p.Whole(ctx, virtual, limit)
}

// Sources reads the package's source for reports.
func (t *Target) Sources() *report.Sources {
	return report.NewSources(slices.Concat(t.Roots, []string{t.Source, t.ModCache, t.Scratch})...)
}
