package main

// What racerepro test does around a search, because go test does: it picks packages, lists tests, stops at a
// failure, measures coverage and writes events.

import (
	"context"
	"errors"
	"flag"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/coverage"
	"github.com/racerepro/racerepro/internal/gojson"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/suite"
	"github.com/racerepro/racerepro/internal/verify"
)

type habits struct {
	changed, list              string
	failFast, goJSON, fullPath bool
	cover                      coverage.Options

	// events is nil without -go-json.
	events *eventWriter
}

func habitFlags(flags *flag.FlagSet) *habits {
	h := &habits{}
	flags.Func("changed", "only the packages that differ from the git revision `REV`, or import one that does", checked(&h.changed, func(revision string) error {
		if revision == "" {
			return errors.New("want a git revision")
		}
		return nil
	}))
	flags.BoolVar(&h.goJSON, "go-json", false, "print the event stream of go test -json, for gotestsum, go-junit-report and editors")
	flags.BoolVar(&h.failFast, "failfast", false, "stop after the first test that fails")
	flags.BoolVar(&h.cover.On, "cover", false, "report the statements that any run has reached")
	flags.StringVar(&h.cover.Profile, "coverprofile", "", "write the coverage of all runs to `FILE`")
	flags.StringVar(&h.cover.Packages, "coverpkg", "", "")
	flags.StringVar(&h.cover.OutputDir, "outputdir", "", "")
	flags.BoolVar(&h.fullPath, "fullpath", false, "")
	declare(flags, "covermode", checked(&h.cover.Mode, func(mode string) error {
		if !slices.Contains([]string{"", "set", "count", "atomic"}, mode) {
			return errors.New("want set, count or atomic")
		}
		return nil
	}))
	declare(flags, "list", checked(&h.list, func(pattern string) error {
		_, err := regexp.Compile(pattern)
		return err
	}))
	return h
}

// around carries out the command, of which search is the usual part. That must call h.explore.
func (h *habits) around(ctx context.Context, c *console, o *suite.Options, search func() (int, error)) (int, error) {
	switch {
	case h.goJSON && c.json:
		return 0, errors.New("give only one of -json and -go-json")
	case h.list != "" && (h.goJSON || c.json):
		return 0, errors.New("-list prints only names, so it takes neither -json nor -go-json")
	case h.list != "":
		return h.listTests(ctx, c, *o)
	case h.goJSON:
		h.events = &eventWriter{Stream: gojson.Stream{Out: c.writer(os.Stdout), Strict: o.Output.Strict, FullPath: h.fullPath}}
		defer h.events.close()
		// Readers take whatever is on standard error for an error, so even the summary is an event.
		c.Out, c.Colour, c.Annotate = h.events, false, false
	}
	return search()
}

func (h *habits) pickPackages(ctx context.Context, c *console, s *suite.Suite) (err error) {
	if h.changed == "" {
		return nil
	}
	all := len(s.Packages)
	if s.Packages, err = verify.Affected(ctx, s, h.changed); err == nil && h.list == "" {
		c.Line("the change since %s affects %d of %s", h.changed, len(s.Packages), report.Count(all, "package"))
	}
	return err
}

func (h *habits) listTests(ctx context.Context, c *console, o suite.Options) (int, error) {
	s, err := suite.Open(ctx, o)
	if err != nil {
		return 0, err
	}
	defer s.Close()
	if err := h.pickPackages(ctx, c, s); err != nil {
		return 0, err
	}
	var problems []error
	for _, p := range s.Packages {
		problems = append(problems, h.listPackage(ctx, c, s, p))
	}
	return exitClean, errors.Join(problems...)
}

func (h *habits) listPackage(ctx context.Context, c *console, s *suite.Suite, p build.Package) error {
	if !p.HasTests && p.Problem == "" {
		c.Line("?   \t%s\t[no test files]", p.ImportPath)
		return nil
	}
	t, err := s.Compile(ctx, p)
	if err != nil {
		return err
	}
	defer t.Remove()
	began, config := time.Now(), s.Config()
	names, err := t.Matching(ctx, h.list, s.Selection, config.RunTimeout())
	if err != nil {
		return err
	}
	for name := range strings.Lines(names) {
		c.Line("%s", strings.TrimRight(name, "\r\n"))
	}
	c.Line("ok  \t%s\t%.2fs", p.ImportPath, time.Since(began).Seconds())
	return nil
}

// explore is s.Explore under these flags.
func (h *habits) explore(ctx context.Context, c *console, s *suite.Suite, emit func(suite.Event)) (err error) {
	if err := h.pickPackages(ctx, c, s); err != nil {
		return err
	}
	if h.events != nil && len(s.Packages) > 0 {
		h.events.last = s.Packages[len(s.Packages)-1].ImportPath
	}
	var collector *coverage.Collector
	if h.cover.Wanted() {
		if collector, err = coverage.Start(ctx, h.cover, s.Toolchain, &s.Build); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, collector.Close()) }()
	}
	err = h.untilFailure(ctx, s, func(e suite.Event) {
		var covered string
		if collector != nil && e.Package != nil && e.Err == nil {
			i := slices.IndexFunc(s.Packages, func(p build.Package) bool { return p.ImportPath == e.Package.ImportPath })
			covered, e.Err = collector.Add(ctx, s.Packages[i])
		}
		if h.events != nil {
			h.events.add(e, covered)
			c.Out = io.Discard
			defer func() { c.Out = h.events }()
		}
		emit(e)
		if covered != "" {
			c.Line("\t%s\t%s", e.Package.ImportPath, covered)
		}
	})
	if h.changed != "" && errors.Is(err, suite.ErrNoTests) { // they may be in the other packages
		return nil
	}
	return err
}

// untilFailure ends the search at the first test that fails, under -failfast, and that test's package with it.
func (h *habits) untilFailure(ctx context.Context, s *suite.Suite, emit func(suite.Event)) error {
	searching, stop := context.WithCancel(ctx)
	defer stop()
	var failed *suite.PackageEnd
	began := time.Now()
	err := s.Explore(searching, func(e suite.Event) {
		if failed != nil {
			return
		}
		if h.failFast && e.Test != nil && e.Test.Verdict == report.Fail {
			stop()
			failed = &suite.PackageEnd{ImportPath: e.Test.Package, HasTests: true, Elapsed: time.Since(began)}
		}
		if e.Package != nil {
			began = time.Now()
		}
		emit(e)
	})
	if failed != nil {
		if h.events != nil {
			h.events.last = failed.ImportPath
		}
		emit(suite.Event{Package: failed})
	}
	return err
}
