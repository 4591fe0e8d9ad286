package build

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/goflags"
	"github.com/racerepro/racerepro/runtime/mem"
)

// Options says how to build.
type Options struct {
	Race, Mem bool
	Tags      string
	// Debug keeps the symbols and turns optimisation off.
	Debug bool
	// Flags are further flags for go test. They follow those that Shaping takes from GOFLAGS.
	Flags goflags.List
	// Recorded holds the flags that a recording names. See Altering.
	Recorded []string
	// Vet is the value of go test -vet. If it is empty, nothing is checked.
	Vet string
	// CoverRoot, if set, has a folder for each package's coverage counters. Flags must ask for those.
	CoverRoot string
	// Origin is the folder that relative paths in flags start from, if not the toolchain's.
	Origin string
	// OriginLost says that nobody knows that folder, so that a relative path is an error.
	OriginLost bool
	// Mirror is for building a copy of the user's tree. It returns a folder's counterpart there.
	Mirror func(dir string) string
	// Instrument adds the scheduling points of Mem.
	Instrument func(context.Context, mem.Request) (mem.Result, error)
}

// CoverDir returns the folder for a package's coverage counters, or "" if they are not wanted.
func (o Options) CoverDir(importPath string) string {
	if o.CoverRoot == "" {
		return ""
	}
	return filepath.Join(o.CoverRoot, fmt.Sprintf("%.8x", sha256.Sum256([]byte(importPath))))
}

// Binary is a hooked test binary.
type Binary struct {
	Path string
	// Uninstrumented lists what Mem had to leave alone, with the reasons.
	Uninstrumented []string
}

// Build compiles p's tests into a new folder below scratch.
func (t *Toolchain) Build(ctx context.Context, o Options, p Package, scratch string) (Binary, error) {
	if p.Problem != "" {
		return Binary{}, errors.New(p.Problem)
	}
	if err := t.checkRecorded(o); err != nil {
		return Binary{}, err
	}
	dir, err := os.MkdirTemp(scratch, "build")
	if err != nil {
		return Binary{}, err
	}
	b := Binary{Path: filepath.Join(dir, filepath.Base(p.Dir)+".test")}
	if t.OS == "windows" {
		b.Path += ".exe"
	}
	s, err := t.settings(o)
	if err != nil {
		return Binary{}, err
	}
	overlayPath, err := t.overlayFor(ctx, o, s, p, &b)
	if err != nil {
		return Binary{}, err
	}
	gcflags := s.flags.Values("gcflags")
	args := append([]string{"test", "-c", "-o", b.Path}, s.flags.Without("gcflags").Words()...)
	if o.Debug {
		gcflags = append(gcflags, "all=-N -l")
	} else if _, given := s.flags.Last("ldflags"); !given {
		args = append(args, "-ldflags=-w") // a faster link, which keeps the symbols that say where variables are
	}
	if _, err := t.runIn(ctx, dir, slices.Concat(args, hookFlags(overlayPath, gcflags).Words(), p.patterns)...); err != nil {
		return b, err
	}
	return b, t.vet(ctx, s, o.Vet, p)
}

// Unhooked returns the content of the binary that go test -c makes.
func (t *Toolchain) Unhooked(ctx context.Context, o Options, p Package) ([]byte, error) {
	s, err := t.settings(o)
	if err != nil {
		return nil, err
	}
	return inScratch(func(dir string) ([]byte, error) {
		path := filepath.Join(dir, "unhooked.test")
		args := slices.Concat([]string{"-c", "-o", path, "-vet=off"}, s.flags.Words(), p.patterns)
		if _, err := t.runOverlaid(ctx, s, "test", args); err != nil {
			return nil, err
		}
		return os.ReadFile(path)
	})
}

// vet checks p without the hooks, since go vet cannot enter the packages that exist only in their overlay.
func (t *Toolchain) vet(ctx context.Context, s settings, checks string, p Package) error {
	if checks == "" || checks == "off" {
		return nil
	}
	args := s.listFlags()
	if checks != "all" {
		for check := range strings.SplitSeq(checks, ",") {
			args = append(args, "-"+check)
		}
	}
	_, err := t.runOverlaid(ctx, s, "vet", append(args, p.patterns...))
	return err
}

// overlayFor joins the hooks, the user's own overlay and the files of Mem.
func (t *Toolchain) overlayFor(ctx context.Context, o Options, s settings, p Package, b *Binary) (string, error) {
	path, replaced, err := t.hooksAndUsers(ctx, s)
	if err != nil || !o.Mem && len(s.replaced) == 0 {
		return path, err
	}
	var instrumented mem.Result
	if o.Mem {
		if _, covered := s.flags.Last("cover"); covered {
			return "", errors.New("-mem cannot be combined with -cover, which ignores instrumented files")
		}
		if len(s.replaced) > 0 {
			return "", errors.New("-mem cannot be combined with an -overlay of your own")
		}
		request := mem.Request{Go: t.command, Dir: t.Dir, Env: t.ownEnv(filepath.Dir(b.Path)), BuildFlags: s.listFlags(), Patterns: p.patterns}
		if instrumented, err = o.Instrument(ctx, request); err != nil {
			return "", err
		}
		b.Uninstrumented = instrumented.Skipped
	}
	if path, err = writeOverlay(filepath.Dir(b.Path), instrumented.Files, replaced); err != nil {
		return "", fmt.Errorf("cannot write the overlay: %w", err)
	}
	return path, nil
}
