package target

// Subjects of more than one top-level test.
//
// A test's id is its name, unless that is taken: a package and its external test package may each
// have a TestOpen. The second is then "TestOpen#external". Flags and rows know only the name.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/recording"
)

// Whole stands for a package as a whole, where a test's name would.
const Whole = "TestMain"

// Name returns the name of the test with this id.
func Name(id string) string { return strings.TrimSuffix(id, wire.External) }

// Names returns the distinct names of these tests, in order.
func Names(ids []string) (names []string) {
	seen := map[string]bool{}
	for _, id := range ids {
		if name := Name(id); !seen[name] {
			seen[name] = true
			names = append(names, name)
		}
	}
	return names
}

// Sequence describes runs of the tests with these ids, in a process that has run those in after.
func (t *Target) Sequence(after, ids []string, s Selection) recording.Subject {
	name := Whole
	if len(ids) == 1 {
		name = Name(ids[0])
	}
	subject := t.Subject(name, s)
	subject.After, subject.Tests = after, ids
	subject.Run, subject.Skip = s.Only(slices.Concat(after, ids)).Run, s.Skip
	return subject
}

// longestPattern fits in a command line on every platform.
const longestPattern = 24_000

// Only narrows s to the tests with these ids. If they are too many to name, it leaves the others in.
func (s Selection) Only(ids []string) Selection {
	var patterns []string
	for _, name := range Names(ids) {
		patterns = append(patterns, cmp.Or(narrow(s.Run, name, true), Exactly(name)))
	}
	if pattern := strings.Join(patterns, "|"); len(pattern) <= longestPattern {
		s.Run = pattern
	}
	s.Run = cmp.Or(s.Run, ".")
	return s
}

// Without makes s skip the tests with these ids, or as many of them as can be named.
func (s Selection) Without(ids []string) Selection {
	for _, name := range Names(ids) {
		if s.Skip == "" {
			s.Skip = Exactly(name)
		} else if len(s.Skip) < longestPattern {
			s.Skip += "|" + Exactly(name)
		}
	}
	return s
}
