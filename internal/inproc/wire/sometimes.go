package wire

import (
	"strconv"
	"strings"
)

// Sometimes is one call of sched.Sometimes. It travels in Facts.Observed, as an undecided check does.
type Sometimes struct {
	Name     string
	Happened bool
	// File and Line are added by the engine.
	File string
	Line int
}

const (
	happenedPrefix = "\x00happened: "
	missedPrefix   = "\x00missed: "
)

// Value returns s as a value for Facts.Observed.
func (s Sometimes) Value() string {
	prefix := missedPrefix
	if s.Happened {
		prefix = happenedPrefix
	}
	return prefix + s.File + "\x00" + strconv.Itoa(s.Line) + "\x00" + s.Name
}

// SometimesOf undoes Value. It reports false for any other value.
func SometimesOf(value string) (s Sometimes, ok bool) {
	rest, happened := strings.CutPrefix(value, happenedPrefix)
	rest, missed := strings.CutPrefix(rest, missedPrefix)
	if !happened && !missed {
		return s, false
	}
	file, rest, _ := strings.Cut(rest, "\x00")
	number, name, _ := strings.Cut(rest, "\x00")
	line, err := strconv.Atoi(number)
	return Sometimes{Name: name, Happened: happened, File: file, Line: line}, err == nil
}
