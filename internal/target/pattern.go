package target

// The patterns of -run and -skip: alternatives separated by "|", each a regular expression per level
// of subtests, separated by "/".

import (
	"fmt"
	"regexp"
	"strings"
)

var testName = regexp.MustCompile(`^(Test|Example|Fuzz)[\pL\pN_]*$`)

func alternatives(pattern string) [][]string {
	all := [][]string{nil}
	start, parentheses, brackets := 0, 0, 0
	cut := func(end int) {
		all[len(all)-1] = append(all[len(all)-1], pattern[start:end])
		start = end + 1
	}
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '[':
			brackets++
		case c == ']':
			brackets = max(brackets-1, 0)
		case brackets > 0:
		case c == '(':
			parentheses++
		case c == ')':
			parentheses--
		case parentheses == 0 && c == '/':
			cut(i)
		case parentheses == 0 && c == '|':
			cut(i)
			all = append(all, nil)
		}
	}
	cut(len(pattern))
	return all
}

// CheckPattern refuses a pattern that go test would.
func CheckPattern(pattern string) error {
	for _, levels := range alternatives(pattern) {
		for _, level := range levels {
			if _, err := regexp.Compile(level); err != nil {
				return fmt.Errorf("it is not a valid pattern: %w", err)
			}
		}
	}
	return nil
}

// Exactly returns the pattern that matches only the named test or subtest.
func Exactly(name string) string {
	levels := strings.Split(name, "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	return strings.Join(levels, "/")
}

// below returns what each alternative that fits name says of deeper levels, and whether one says nothing.
func below(pattern, name string) (deeper []string, whole bool) {
	names := strings.Split(name, "/")
	for _, levels := range alternatives(pattern) {
		fits := true
		for i := range min(len(levels), len(names)) {
			// Subtests have underscores for spaces, and go test reads patterns likewise.
			matched, _ := regexp.MatchString(strings.ReplaceAll(levels[i], " ", "_"), names[i]) // a bad one matches nothing
			fits = fits && matched
		}
		if fits && len(levels) > len(names) {
			deeper = append(deeper, Exactly(name)+"/"+strings.Join(levels[len(names):], "/"))
		} else if fits {
			whole = true
		}
	}
	return deeper, whole
}

// narrow returns the part of a pattern that picks among name's subtests, or "" if there is none.
func narrow(pattern, name string, isRun bool) string {
	deeper, whole := below(pattern, name)
	if whole && isRun {
		return ""
	}
	return strings.Join(deeper, "|")
}

func selects(s Selection, test string) bool {
	deeper, whole := below(s.Run, test)
	_, skipped := below(s.Skip, test)
	return (whole || len(deeper) > 0) && (s.Skip == "" || !skipped)
}

// Selects reports whether the selection has any of the test or subtest with this full name.
func (s Selection) Selects(name string) bool { return selects(s, name) }

// NameOf undoes Exactly. It reports false for any other pattern.
func NameOf(pattern string) (name string, exact bool) {
	levels := strings.Split(pattern, "/")
	for i, level := range levels {
		levels[i] = escaped.ReplaceAllString(strings.TrimSuffix(strings.TrimPrefix(level, "^"), "$"), "$1")
	}
	name = strings.Join(levels, "/")
	return name, Exactly(name) == pattern
}

var escaped = regexp.MustCompile(`\\(.)`)
