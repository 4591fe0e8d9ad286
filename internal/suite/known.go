package suite

// The files of known findings, of which each module has its own.

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/known"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/target"
	"github.com/racerepro/racerepro/internal/triage"
)

// KnownPath returns where the accepted findings of a package are. A dependency's are with the module that uses it.
func (o *Options) KnownPath(p build.Package) string {
	switch {
	case o.Known != "":
		return o.Known
	case p.InMainModule:
		return known.Beside(p.Dir)
	}
	return known.Beside(o.Dir)
}

// loadKnown reads the files of all packages, so that a bad one stops the command before any work.
func (s *Suite) loadKnown() error {
	s.known = map[string]known.File{}
	for _, p := range s.Packages {
		path := s.KnownPath(p)
		if _, loaded := s.known[path]; loaded {
			continue
		}
		file, err := known.Load(path, s.Known != "" && !s.Accept)
		if err != nil {
			return err
		}
		file.All = s.Accept
		s.known[path] = file
	}
	return nil
}

// KnownOf returns the accepted findings of the package with this import path.
func (s *Suite) KnownOf(importPath string) known.File {
	if s.KnownAs != nil {
		return s.KnownAs.KnownOf(importPath)
	}
	i := slices.IndexFunc(s.Packages, func(p build.Package) bool { return p.ImportPath == importPath })
	if i < 0 {
		return known.File{}
	}
	return s.known[s.KnownPath(s.Packages[i])]
}

// AcceptAll adds the findings of some rows to their files. It returns a line for each file, which says so.
func (s *Suite) AcceptAll(rows []*report.Result) (lines []string, err error) {
	entries := map[string][]known.Entry{}
	for _, r := range rows {
		path := s.KnownOf(r.Package).Path
		for i := range r.Findings {
			entries[path] = append(entries[path], entryOf(r, &r.Findings[i]))
		}
	}
	for _, path := range slices.Sorted(maps.Keys(s.known)) {
		added, err := known.Add(path, entries[path])
		if err != nil {
			return lines, err
		}
		lines = append(lines, fmt.Sprintf("added %s to %s", report.Count(added, "finding"), report.Relative(s.Dir, path)))
	}
	return lines, nil
}

func entryOf(r *report.Result, f *report.Finding) known.Entry {
	e := known.Entry{ID: f.ID, Kind: f.Kind, Package: r.Package, Test: strings.TrimSuffix(r.Test+"/"+f.Subtest, "/")}
	// An assertion that there was no time to try without its stall may be a failure already.
	untried := f.Kind == finding.Assertion && f.Reason == triage.OverBudget
	e.OnlyWarning = f.Severity == finding.Warning && !untried
	if f.Source != "" {
		e.Place = fmt.Sprintf("%s:%d", filepath.Base(f.Source), f.Line)
	}
	// Package testing looks past helpers, whose line would be the same for many entries.
	if logged := loggedPlace.FindStringSubmatch(f.Message); logged != nil && f.Kind == finding.Assertion {
		e.Place = logged[1]
	}
	return e
}

var loggedPlace = regexp.MustCompile(`^([^\s:/]+\.go:\d+): `)

// StaleNotes returns a note for each known finding that the rows could have shown, and do not.
func (s *Suite) StaleNotes(rows []*report.Result) (notes []string) {
	if s.Shards > 1 {
		return nil // another shard may have it
	}
	for _, path := range slices.Sorted(maps.Keys(s.known)) {
		for _, e := range s.known[path].Entries {
			if why := s.staleness(e, rows); why != "" {
				notes = append(notes, fmt.Sprintf("%s:%d: the known finding %s %s; if it is mended, delete the line", report.Relative(s.Dir, path), e.Line, e.ID, why))
			}
		}
	}
	return notes
}

func (s *Suite) staleness(e known.Entry, rows []*report.Result) string {
	shows := func(r *report.Result) bool {
		return slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.ID == e.ID })
	}
	if slices.ContainsFunc(rows, shows) || e.Kind == finding.Race && !s.Build.Race {
		return ""
	}
	// People may cut a line down to its id, or write the place in their own way.
	if !testName.MatchString(e.Test) {
		if s.Run != "" || s.Skip != "" {
			return ""
		}
		return "did not occur"
	}
	test, _, _ := strings.Cut(e.Test, "/")
	i := slices.IndexFunc(rows, func(r *report.Result) bool { return r.Package == e.Package && r.Test == test })
	switch {
	case !s.Selects(e.Test) || !slices.ContainsFunc(rows, func(r *report.Result) bool { return r.Package == e.Package }):
	case i < 0 && test == target.Whole:
		return "did not occur"
	case i < 0:
		return "is of " + test + ", which is not among the tests"
	case (rows[i].Verdict == report.Pass || rows[i].Verdict == report.Warn) && !rows[i].Thin:
		return fmt.Sprintf("did not occur in %s of %s", report.Count(rows[i].TotalRuns, "run"), test)
	}
	return ""
}

var testName = regexp.MustCompile(`^(Test|Example|Fuzz)`)
