// Package coverage gathers the statements that all the runs of a search have reached, as go test -cover does for one.
//
// Each process adds its counters to its package's folder when it ends. The go command joins them.
package coverage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/tools/cover"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/goflags"
)

// Options holds the flags of go test. Any of Mode, Packages and Profile implies On.
type Options struct {
	On                      bool
	Mode, Packages, Profile string
	// OutputDir is where a relative Profile starts from, if not the working folder.
	OutputDir string
}

// Wanted reports whether to measure anything.
func (o Options) Wanted() bool { return o.On || o.Mode != "" || o.Packages != "" || o.Profile != "" }

// Collector measures the packages of one command.
type Collector struct {
	toolchain *build.Toolchain
	build     build.Options
	// partial says that a package's figure is for those of -coverpkg that its tests import.
	partial bool
	// profile is nil without -coverprofile.
	profile *os.File
}

// Start changes the options of the builds to come, so that their binaries count. Close must follow.
func Start(ctx context.Context, o Options, toolchain *build.Toolchain, b *build.Options) (*Collector, error) {
	mode := o.Mode
	switch {
	case b.Mem:
		return nil, errors.New("-mem cannot be combined with -cover, which ignores instrumented files")
	case mode == "" && b.Race:
		mode = "atomic"
	case mode == "":
		mode = "set"
	}
	flags := goflags.List{{Name: "cover", Value: "true"}, {Name: "covermode", Value: mode}}
	if o.Packages != "" {
		packages, err := toolchain.Coverable(ctx, *b, o.Packages)
		if err != nil {
			return nil, err
		}
		flags = append(flags, goflags.Flag{Name: "coverpkg", Value: packages})
	}
	root, err := build.NewScratch()
	if err != nil {
		return nil, err
	}
	b.Flags, b.CoverRoot = slices.Concat(b.Flags, flags), root
	c := &Collector{toolchain: toolchain, build: *b, partial: o.Packages != ""}
	if err := c.createProfile(o, mode); err != nil {
		return nil, errors.Join(fmt.Errorf("-coverprofile: %w", err), c.Close())
	}
	return c, nil
}

func (c *Collector) createProfile(o Options, mode string) (err error) {
	path := o.Profile
	if path == "" {
		return nil
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(o.OutputDir, path)
	}
	if c.profile, err = os.Create(path); err == nil {
		_, err = fmt.Fprintln(c.profile, "mode:", mode)
	}
	return err
}

// Add takes in a package whose processes have all ended, and returns its line of the report.
func (c *Collector) Add(ctx context.Context, p build.Package) (string, error) {
	text, err := c.profileOf(ctx, p)
	if err != nil {
		return "", fmt.Errorf("the coverage of %s: %w", p.ImportPath, err)
	}
	if c.profile != nil {
		_, blocks, _ := bytes.Cut(text, []byte("\n"))
		if _, err := c.profile.Write(blocks); err != nil {
			return "", fmt.Errorf("-coverprofile: %w", err)
		}
	}
	profiles, err := cover.ParseProfilesFromReader(bytes.NewReader(text))
	return c.describe(profiles), err
}

func (c *Collector) profileOf(ctx context.Context, p build.Package) ([]byte, error) {
	if !p.HasTests {
		return c.toolchain.EmptyProfile(ctx, c.build, p)
	}
	counters := c.build.CoverDir(p.ImportPath)
	if _, err := os.Stat(counters); err != nil { // there was nothing to count
		return nil, nil
	}
	return c.toolchain.Profile(ctx, counters)
}

func (c *Collector) describe(profiles []*cover.Profile) string {
	all, reached := 0, 0
	for _, profile := range profiles {
		for _, block := range profile.Blocks {
			all += block.NumStmt
			if block.Count > 0 {
				reached += block.NumStmt
			}
		}
	}
	if all == 0 {
		return "coverage: [no statements]"
	}
	line := fmt.Sprintf("coverage: %.1f%% of statements", 100*float64(reached)/float64(all))
	if c.partial {
		line += " in the packages of -coverpkg that it uses"
	}
	return line
}

// Close completes the profile, and removes the counters.
func (c *Collector) Close() error {
	_ = os.RemoveAll(c.build.CoverRoot) // nothing depends on it
	if c.profile == nil {
		return nil
	}
	return c.profile.Close()
}
