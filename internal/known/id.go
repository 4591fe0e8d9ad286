// Package known gives each finding a lasting id, and reads and adds to the file of accepted ones.
package known

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// idLength is in hex digits. Users commit ids, so neither it nor what an id hashes may ever change.
const idLength = 12

// Hash returns an id for these words.
func Hash(words ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", words)))[:idLength]
}

// ID identifies a finding of a package's test, which is given by its full name.
func (s *Statements) ID(pkg, test string, f *finding.Finding) string {
	if own := f.Test(); own != "" {
		test = own
	}
	return Hash(pkg, test, s.Fault(f))
}

// Fault identifies a finding whichever test shows it.
func (s *Statements) Fault(f *finding.Finding) string {
	places := f.Places()
	if len(places) == 0 {
		return Hash(f.Key())
	}
	return Hash(string(f.Kind), s.Lines(places...))
}

// Operations identifies the steps with these stacks, whichever test makes them. The line of a getter or a
// setter says too little, since unrelated bugs meet there, so its caller's goes with it.
func (s *Statements) Operations(stacks ...model.Stack) string {
	var lines []model.Frame
	for _, stack := range stacks {
		line := stack.Line()
		lines = append(lines, line)
		caller := slices.Index(stack, line) + 1
		if s.file(line.File).sole[line.Line] && 0 < caller && caller < len(stack) && stack[caller].Origin >= model.Dependency && !finding.InTest(stack[caller]) {
			lines = append(lines, stack[caller])
		}
	}
	return s.Lines(lines...)
}

// Lines identifies a set of source lines.
func (s *Statements) Lines(places ...model.Frame) string {
	var words []string
	for _, place := range places {
		words = append(words, model.Enclosing(place.Func)+": "+s.describe(place))
	}
	slices.Sort(words)
	return Hash(slices.Compact(words)...)
}
