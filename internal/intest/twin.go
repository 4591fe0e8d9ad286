package intest

// Getting a hooked binary of the running test.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/racerepro/racerepro/internal/bridge"
	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/files"
	"github.com/racerepro/racerepro/internal/handover"
	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/target"
	"github.com/racerepro/racerepro/runtime/mem"
)

// started is the process as go test started it. Workers must start likewise, whatever tests change.
var started = func() (s struct {
	dir, handover string
	env, args     []string
}) {
	s.handover = os.Getenv(handover.Variable)
	_ = os.Unsetenv(handover.Variable) // it is not for child processes; the name is valid
	s.dir, _ = os.Getwd()              // without one, the build fails and says so
	s.env, s.args = os.Environ(), slices.Clone(os.Args[1:])
	return s
}()

// commandLine returns the terms of the racerepro command that runs this test, or nil under go test.
var commandLine = sync.OnceValues(func() (*handover.Terms, error) {
	if started.handover == "" {
		return nil, nil
	}
	return handover.Accept(started.handover)
})

// twins holds the outcome of the one build without -mem, and of the one with it.
var twins struct {
	sync.Mutex
	built map[bool]twin
}

type twin struct {
	target *target.Target
	err    error
}

// target returns the hooked binary, with a scratch folder of its own, which the caller removes before ctx ends.
func (c *call) target(ctx context.Context) (*target.Target, error) {
	shared, err := c.sharedTarget(ctx)
	if err != nil {
		return nil, err
	}
	t := *shared
	t.Env, t.CoverDir = started.env, testFlag("gocoverdir")
	t.SharesInputs = testFlag("testlogfile") != ""
	if t.Scratch != "" {
		t.Scratch, err = os.MkdirTemp(t.Scratch, "")
	} else {
		t.Scratch, err = proc.NewGuardedDir(ctx)
		t.TempRoot = t.Scratch
	}
	return &t, err
}

func (c *call) sharedTarget(ctx context.Context) (*target.Target, error) {
	withMem, err := wantsMem()
	if err != nil {
		return nil, err
	}
	// A test that sets the variable itself depends on it, whatever the command line says.
	if h := c.terms; h != nil && (os.Getenv(memVariable) == "" || withMem == h.Target.Mem) {
		return h.Target, nil
	}
	twins.Lock()
	defer twins.Unlock()
	if twins.built == nil {
		twins.built = map[bool]twin{}
	}
	built, ok := twins.built[withMem]
	if !ok {
		if built.target, built.err = buildTwin(ctx, withMem, c.terms); ctx.Err() != nil {
			built.err = errors.New("the deadline of go test -timeout came before the hooked build was done")
		}
		twins.built[withMem] = built
	}
	return built.target, built.err
}

// buildTwin returns the running binary if that has the hooks and may serve.
func buildTwin(ctx context.Context, withMem bool, terms *handover.Terms) (*target.Target, error) {
	self := describeSelf()
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	o, usable := self.options, terms == nil && bridge.Hooked && self.hookedAtomics && !withMem
	o.Mem, o.Instrument = withMem, mem.Instrument
	if terms != nil {
		o.Origin = terms.Target.ListedIn
		o.OriginLost = false
	}
	toolchain, p, err := findPackage(ctx, o, self.importPath)
	var t *target.Target
	switch {
	case err != nil && usable:
		t = withoutToolchain(self, executable)
	case err != nil:
		return nil, err
	case usable:
		t = target.New(toolchain, o, p, executable, "")
	default:
		if o.OriginLost {
			if err := checkProvenance(ctx, toolchain, o, p, executable); err != nil {
				return nil, err
			}
		}
		home, err := twinFolder(executable)
		if err != nil {
			return nil, err
		}
		cover, err := coverFlags(ctx, executable, home)
		if err != nil {
			return nil, err
		}
		o.Flags = slices.Concat(o.Flags, cover)
		if t, err = target.Build(ctx, toolchain, o, p, home); err != nil {
			return nil, fmt.Errorf("the hooked build failed: %w", err)
		}
		t.Scratch = ""
	}
	t.Args = ownArguments(started.args)
	return t, nil
}

// findPackage goes by the import path, since a compiled test may run in any folder of its module. It
// asks where go test ran, if it can: the package's own folder may belong to another main module.
func findPackage(ctx context.Context, o build.Options, importPath string) (*build.Toolchain, build.Package, error) {
	dir := cmp.Or(o.Origin, started.dir)
	if importPath == "." {
		dir = started.dir
	}
	toolchain, err := build.Find(ctx, dir, started.env)
	if err != nil {
		return nil, build.Package{}, err
	}
	packages, err := toolchain.Packages(ctx, o, []string{importPath})
	if err != nil {
		return nil, build.Package{}, err
	}
	if p := packages[0]; p.Problem != "" {
		return nil, p, fmt.Errorf("its source is needed for a hooked build, unless it was built with GOFLAGS=$(racerepro flags): %s", p.Problem)
	}
	return toolchain, packages[0], nil
}

// twinFolder returns a place for a binary that nothing here can remove when the process ends. The
// go command removes its own folder; in the cache, a later process does.
func twinFolder(executable string) (string, error) {
	if inGoWorkFolder(executable) {
		return filepath.Dir(executable), nil
	}
	cache, err := files.CacheDir()
	if err != nil {
		return "", err
	}
	const kept = 24 * time.Hour
	dir := filepath.Join(cache, "twins")
	entries, _ := os.ReadDir(dir) // there may be none yet
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > kept {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name())) // or the next process does
		}
	}
	return dir, os.MkdirAll(dir, 0o777)
}

// ownArguments drops the flags of package testing.
func ownArguments(args []string) []string {
	var own []string
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		if !strings.HasPrefix(args[i], "-") || !strings.HasPrefix(name, "test.") {
			own = append(own, args[i])
		} else if !hasValue && !isBoolFlag(name) {
			i++
		}
	}
	return own
}
