package intest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/racerepro/racerepro/internal/goflags"
)

// coverFlags makes the twin count the same statements, so that its counters add to this process's.
func coverFlags(ctx context.Context, executable, scratch string) (goflags.List, error) {
	if testing.CoverMode() == "" {
		return nil, nil
	}
	flags := goflags.List{{Name: "cover", Value: "true"}, {Name: "covermode", Value: testing.CoverMode()}}
	// The go command leaves this file when -coverpkg is given.
	if dir := testFlag("gocoverdir"); dir != "" {
		if _, err := os.Stat(filepath.Join(dir, "metafiles.txt")); err != nil {
			return flags, nil
		}
	}
	packages, err := coveredPackages(ctx, executable, scratch)
	if err != nil {
		return nil, fmt.Errorf("cannot tell which packages -coverpkg names; build with GOFLAGS=$(racerepro flags): %w", err)
	}
	if len(packages) > 0 {
		flags = append(flags, goflags.Flag{Name: "coverpkg", Value: strings.Join(packages, ",")})
	}
	return flags, nil
}

// coveredPackages reads the profile that the binary writes when it runs no test. Nothing else lists them.
func coveredPackages(ctx context.Context, executable, scratch string) ([]string, error) {
	dir, err := os.MkdirTemp(scratch, "cover")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }() // nothing depends on it
	file := filepath.Join(dir, "profile")
	args := append([]string{"-test.run=^$", "-test.gocoverdir=" + dir, "-test.coverprofile=" + file}, ownArguments(started.args)...)
	cmd := exec.CommandContext(ctx, executable, args...)
	cmd.Dir, cmd.Env = started.dir, started.env
	_ = cmd.Run() // TestMain may object to running no test; only the profile matters
	profile, err := os.ReadFile(file)
	var packages []string
	for line := range strings.Lines(string(profile)) {
		if !strings.HasPrefix(line, "mode: ") {
			packages = append(packages, path.Dir(line))
		}
	}
	slices.Sort(packages)
	return slices.Compact(packages), err
}
