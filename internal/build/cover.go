package build

// The go commands behind -cover.

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/goflags"
)

// Coverable returns a value of -coverpkg without the standard library, if it has any of that. The go
// command would add the counters to the distribution's own files, and so lose the hooks.
func (t *Toolchain) Coverable(ctx context.Context, o Options, patterns string) (string, error) {
	s, err := t.settings(o)
	if err != nil {
		return "", err
	}
	out, err := t.list(ctx, s, append([]string{"-e", "-find", "-json=ImportPath,Standard", "--"}, strings.Split(patterns, ",")...)...)
	if err != nil {
		return "", err
	}
	matched, err := decodeAll[Node](out)
	var paths []string
	for _, p := range matched {
		if !p.Standard {
			paths = append(paths, p.ImportPath)
		}
	}
	if len(paths) == len(matched) {
		return patterns, err
	}
	return strings.Join(paths, ","), err
}

// Profile turns the counters in a folder into the text of go test -coverprofile.
func (t *Toolchain) Profile(ctx context.Context, counters string) ([]byte, error) {
	return inScratch(func(dir string) ([]byte, error) {
		path := filepath.Join(dir, "profile")
		if _, err := t.runIn(ctx, dir, "tool", "covdata", "textfmt", "-i="+counters, "-o="+path); err != nil {
			return nil, err
		}
		return os.ReadFile(path)
	})
}

// EmptyProfile returns the profile of a package that has no tests, in which nothing has run.
func (t *Toolchain) EmptyProfile(ctx context.Context, o Options, p Package) ([]byte, error) {
	s, err := t.settings(o)
	if err != nil {
		return nil, err
	}
	return inScratch(func(dir string) ([]byte, error) {
		path := filepath.Join(dir, "profile")
		flags := slices.Concat(s.flags, goflags.List{{Name: "vet", Value: "off"}, {Name: "coverprofile", Value: path}})
		if _, err := t.runOverlaid(ctx, s, "test", slices.Concat(flags.Words(), p.patterns)); err != nil {
			return nil, err
		}
		return os.ReadFile(path)
	})
}
