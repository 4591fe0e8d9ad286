package build

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/racerepro/racerepro/internal/files"
	"github.com/racerepro/racerepro/runtime/mem"
)

// Options says how to build.
type Options struct {
	Race, Mem bool
	Tags      string
	// Debug keeps the symbols and turns optimisation off.
	Debug bool
	// Flags are further flags for go test, each as one word.
	Flags []string
	// Instrument adds the scheduling points of Mem.
	Instrument func(context.Context, mem.Request) (mem.Result, error)
}

// loadFlags returns the flags that decide which files make up a package.
func (o Options) loadFlags() []string {
	var flags []string
	if o.Race {
		flags = append(flags, "-race")
	}
	if o.Tags != "" {
		flags = append(flags, "-tags="+o.Tags)
	}
	for _, name := range []string{"mod", "modfile"} {
		for _, value := range flagValues(o.Flags, name) {
			flags = append(flags, "-"+name+"="+value)
		}
	}
	return flags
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
	dir, err := os.MkdirTemp(scratch, "build")
	if err != nil {
		return Binary{}, err
	}
	b := Binary{Path: filepath.Join(dir, filepath.Base(p.Dir)+".test")}
	if t.OS == "windows" {
		b.Path += ".exe"
	}
	given := slices.Concat(t.goflags, o.Flags)
	overlayPath, err := t.overlayFor(ctx, o, p, given, &b)
	if err != nil {
		return Binary{}, err
	}
	gcflags := flagValues(given, "gcflags")
	args := slices.Concat([]string{"test", "-c", "-o", b.Path}, o.Flags, o.loadFlags())
	if o.Debug {
		gcflags = append(gcflags, "all=-N -l")
	} else if len(flagValues(given, "ldflags")) == 0 {
		args = append(args, "-ldflags=-s -w") // a faster link
	}
	// Frames are told apart by their folders, so those must be whole.
	args = slices.Concat(args, []string{"-overlay=" + overlayPath, "-vet=off", "-trimpath=false"}, compilerFlags(gcflags), p.patterns)
	_, err = t.run(ctx, args...)
	return b, err
}

// overlayFor joins the hooks, the user's own overlay and the files of Mem.
func (t *Toolchain) overlayFor(ctx context.Context, o Options, p Package, given []string, b *Binary) (string, error) {
	path, err := t.hooks(ctx)
	users := slices.DeleteFunc(flagValues(given, "overlay"), func(user string) bool { return user == "" || files.Within(t.cache, user) })
	if err != nil || !o.Mem && len(users) == 0 {
		return path, err
	}
	replaced := map[string]string{}
	for _, path := range append(users[max(len(users)-1, 0):], path) {
		if !filepath.IsAbs(path) {
			path = filepath.Join(t.Dir, path)
		}
		more, err := readOverlay(path)
		if err != nil {
			return "", err
		}
		maps.Copy(replaced, more)
	}
	var instrumented mem.Result
	if o.Mem {
		for _, name := range []string{"cover", "covermode", "coverpkg", "coverprofile"} {
			if len(flagValues(given, name)) > 0 {
				return "", errors.New("-mem cannot be combined with -cover, which ignores instrumented files")
			}
		}
		if len(users) > 0 {
			return "", errors.New("-mem cannot be combined with an -overlay of your own")
		}
		request := mem.Request{Go: t.command, Dir: t.Dir, Env: t.env, BuildFlags: o.loadFlags(), Patterns: p.patterns}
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
