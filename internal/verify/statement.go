package verify

// Recognising a place, and a finding, on the other side of a change.
//
// A finding's key names the functions on its stack. That is too much, since a change may rename them,
// and too little, since a test's check of its result and its own timeout are in one function. So a place
// is known by the text of its line, and an assertion by the test's own lines on its stack.

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/report"
)

// statement is a line of source, wherever it has moved.
type statement struct {
	function, text string
	// repeats counts the equal lines above it in its function.
	repeats int
}

// source reads one side's statements.
type source struct {
	*report.Sources
	// dir is the package's folder.
	dir string
}

func (s side) source() source { return source{s.Pipeline.Target.Sources(), s.Pipeline.Target.Dir} }

var logPrefix = regexp.MustCompile(`(?m)^\s*(\S+_test\.go):(\d+): `)

// loggers returns the lines of the test that wrote a log's messages.
func (s source) loggers(log string) (places []model.Frame) {
	for _, match := range logPrefix.FindAllStringSubmatch(log, -1) {
		line, _ := strconv.Atoi(match[2]) // digits
		places = append(places, model.Frame{File: filepath.Join(s.dir, filepath.Base(match[1])), Line: line, Origin: model.User})
	}
	return places
}

func (s source) statement(at model.Frame) statement {
	found := statement{function: model.Enclosing(at.Func)}
	lines := s.Lines(at.File)
	if at.Line < 1 || at.Line > len(lines) {
		return found
	}
	found.text = withoutComment(lines[at.Line-1])
	for i := at.Line - 1; i > 0 && !strings.HasPrefix(lines[i], "func "); i-- {
		if withoutComment(lines[i-1]) == found.text {
			found.repeats++
		}
	}
	return found
}

func withoutComment(line string) string {
	code, _, _ := strings.Cut(line, " //")
	return strings.Join(strings.Fields(code), " ")
}

func inTest(f model.Frame) bool {
	return f.Origin == model.User && strings.HasSuffix(f.File, "_test.go")
}

// testStatements returns the test's own lines on a finding's first stack.
func (s source) testStatements(f *finding.Finding) (all []statement) {
	if len(f.Parties) == 0 {
		return nil
	}
	for _, frame := range f.Parties[0].Stack {
		if inTest(frame) {
			all = append(all, s.statement(frame))
		}
	}
	return all
}

// identity is equal for the same finding on both sides, whatever its severity.
type identity string

func (s source) identify(f *finding.Finding) identity {
	switch lines := s.testStatements(f); {
	case f.Kind == finding.LockOrder: // it is the warning of this deadlock
		return identity(finding.Key(finding.Deadlock, f.Functions))
	case f.Kind == finding.Leak && len(f.Parties) > 0:
		return identity(fmt.Sprint(f.Kind, s.statement(f.Parties[0].Spawn.Site())))
	case f.Kind == finding.Assertion && len(lines) > 0:
		return identity(fmt.Sprint(f.Kind, lines))
	}
	return identity(f.Key())
}
