package wire

import "strings"

// Sometimes is one call of sched.Sometimes. It travels in Facts.Observed, as an undecided check does.
type Sometimes struct {
	Name     string
	Happened bool
	// Place is the call's file and line, as in "/src/store_test.go:41".
	Place string
}

const (
	happenedPrefix = "\x00happened: "
	missedPrefix   = "\x00missed: "
)

// Value returns s as a value for Facts.Observed.
func (s Sometimes) Value() string {
	if s.Happened {
		return happenedPrefix + s.Place + "\x00" + s.Name
	}
	return missedPrefix + s.Place + "\x00" + s.Name
}

// SometimesOf undoes Value. It reports false for any other value.
func SometimesOf(value string) (s Sometimes, ok bool) {
	rest, happened := strings.CutPrefix(value, happenedPrefix)
	if !happened {
		rest, ok = strings.CutPrefix(value, missedPrefix)
	}
	s.Happened = happened
	s.Place, s.Name, _ = strings.Cut(rest, "\x00")
	return s, happened || ok
}
