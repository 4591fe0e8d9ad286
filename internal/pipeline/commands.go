package pipeline

// The lines below a report, which replay it.

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/target"
)

func (p *Pipeline) commands(s recording.Subject, f *report.Finding, o Output) []string {
	var commands []string
	add := func(words ...string) {
		if o.Entered != "" {
			words = slices.Concat([]string{"-C", o.Entered}, words)
		}
		if len(p.Target.Args) > 0 {
			words = slices.Concat(words, []string{"-args"}, p.Target.Args)
		}
		commands = append(commands, "racerepro replay "+report.Command(words...))
	}
	if f.File != "" {
		add(append(build.ToRetype(s.Flags), operand(report.Relative(o.From, f.File)))...)
	}
	add(slices.Concat([]string{"-seed", f.Seed}, flagsOf(s), []string{p.pattern(o.From)})...)
	return commands
}

// flagsOf returns what a seed needs beside it, and a recording holds itself.
func flagsOf(s recording.Subject) (words []string) {
	for _, flag := range []struct {
		set   bool
		words []string
	}{
		{s.Race, []string{"-race"}}, {s.Mem, []string{"-mem"}}, {s.Tags != "", []string{"-tags", s.Tags}},
		{s.Short, []string{"-short"}}, {s.Verbose, []string{"-v"}}, {s.Skip != "", []string{"-skip", s.Skip}},
		{s.Split, []string{"-split"}}, {s.Offline, []string{"-offline"}},
		{s.Parallel > 0, []string{"-parallel", strconv.Itoa(s.Parallel)}}, {true, s.Flags},
	} {
		if flag.set {
			words = append(words, flag.words...)
		}
	}
	return append(words, "-run", target.RunPattern(s))
}

// operand keeps a path from reading as a flag.
func operand(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}

// pattern names the package to a command typed in from.
func (p *Pipeline) pattern(from string) string {
	rel := report.Relative(from, p.Target.Dir)
	switch {
	case !p.Target.InMainModule || filepath.IsAbs(rel):
		return p.Target.ImportPath
	case rel == ".":
		return rel
	}
	return "./" + filepath.ToSlash(rel)
}
