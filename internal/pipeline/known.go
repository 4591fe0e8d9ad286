package pipeline

// Findings that the user has accepted for now.
//
// A known finding fails no test and ends no search. It must hide nothing, so what goes wrong after it in
// the same run counts too. Without it, that would be taken for a consequence.
//
// For example, the subtests A and B both fail in one run. Only A is reported. Once A is known, B is.

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/known"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/triage"
)

// acceptance looks up one subject's findings in the file of known ones.
type acceptance struct {
	file *known.File
	id   func(*finding.Finding) string
}

func (p *Pipeline) acceptance(s recording.Subject) acceptance {
	return acceptance{&p.Target.Known, func(f *finding.Finding) string { return p.ID(s, f) }}
}

// ID returns the id that a finding has in a subject's row.
func (p *Pipeline) ID(s recording.Subject, f *finding.Finding) string {
	id := p.statements.ID(s.Package, s.Name(), f)
	if len(s.Tests) == 1 && strings.HasSuffix(s.Tests[0], wire.External) { // an internal test has the same name
		return known.Hash(id, wire.External)
	}
	return id
}

func (a acceptance) isEmpty() bool { return !a.file.All && len(a.file.Entries) == 0 }

// accepts is true of all that is listed, and of all that -accept is about to list.
func (a acceptance) accepts(f *finding.Finding, severity finding.Severity) bool {
	return a.file.All || a.lists(f, severity)
}

func (a acceptance) lists(f *finding.Finding, severity finding.Severity) bool {
	return len(a.file.Entries) > 0 && a.file.Lists(a.id(f), severity)
}

func (a acceptance) acceptsCase(c *triage.Case) bool { return a.accepts(&c.Finding, c.Severity()) }

// standalone returns a run's findings, but for those that may be consequences of one that is not known.
func (a acceptance) standalone(findings []finding.Finding) (kept []*finding.Finding) {
	// A worker leaves out a stalled assertion that it has told of before, so one may be missing in front.
	allKnown, afterWarning, first := !a.isEmpty(), false, true
	for i := range findings {
		f := &findings[i]
		afterWarning = afterWarning || first && f.Follows
		// What follows from a warning is no graver than that.
		if !f.Follows || allKnown && (f.Doubtful() || !afterWarning) {
			kept = append(kept, f)
		}
		if f.Kind != finding.Leak && f.Kind != finding.LockOrder {
			allKnown = allKnown && a.accepts(f, f.Severity(finding.Evidence{}))
			afterWarning, first = afterWarning || f.Doubtful(), false
		}
	}
	return kept
}

// KnownCase is a finding that the user has accepted, with the input that the body was given.
type KnownCase struct {
	*triage.Case
	Input []byte
}

// keepKnown describes the known cases. Their recordings stay out of the user's tree.
func (p *Pipeline) keepKnown(r Request, cases []KnownCase, all []*triage.Case) ([]report.Finding, error) {
	r.Output.Cache, r.Output.File = true, ""
	var findings []report.Finding
	for _, c := range cases {
		r.Subject.Input = c.Input
		kept, err := p.keep(r, []*triage.Case{c.Case}, all)
		kept[0].Known = true
		if findings = append(findings, kept[0]); err != nil {
			return findings, err
		}
	}
	return findings, nil
}

// bug identifies what is wrong in the code, whichever test shows it. Tests check for one bug at lines of
// their own, so an assertion goes by the two operations that decide it.
func (p *Pipeline) bug(c *triage.Case) string {
	if c.Kind != finding.Assertion {
		return p.statements.Fault(&c.Finding)
	}
	if c.OutsideTests() {
		return p.statements.Operations(c.DecidingStacks()...)
	}
	var site model.Frame
	if len(c.Parties) > 0 {
		site = c.Parties[0].Stack.Site()
	}
	return known.Hash(p.statements.Lines(site), c.Message)
}

// loggedLine matches the place that package testing puts before each message.
var loggedLine = regexp.MustCompile(`(?m)^\s+([^\s:/]+\.go):(\d+): `)

// plainID identifies the failure of a plain run. That has no stacks, and nothing tells an error from a
// log, so it goes by all the lines that wrote something.
func (p *Pipeline) plainID(r *report.Result, kind finding.Kind, output string) string {
	var lines []model.Frame
	for _, match := range loggedLine.FindAllStringSubmatch(output, -1) {
		line, _ := strconv.Atoi(match[2]) // the pattern admits only digits
		lines = append(lines, model.Frame{File: filepath.Join(p.Target.Dir, match[1]), Line: line})
	}
	return known.Hash(r.Package, r.Test, "plain", string(kind), p.statements.Lines(lines...))
}
