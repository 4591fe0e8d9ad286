package model

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/racerepro/racerepro/internal/inproc/abi"
)

// Premises are what a run takes from its process, and so must be settled before that starts. The zero
// value stands for the newest rules and the environment as it is.
type Premises struct {
	Rules abi.Rules
	// Zone is the name of the local time zone.
	Zone string
	// Unset lists the environment variables to take away.
	Unset []string
}

// Revision returns the rules in force.
func (p *Premises) Revision() abi.Rules { return cmp.Or(p.Rules, abi.NewestRules) }

// Equal reports whether one process will do for both.
func (p *Premises) Equal(other *Premises) bool {
	return p.Revision() == other.Revision() && p.Zone == other.Zone && slices.Equal(p.Unset, other.Unset)
}

// Variable is one that a program has read from the environment that it was started with.
type Variable struct {
	Name string
	Set  bool
}

// ZoneVariable is read by package time when it first needs the local zone.
const ZoneVariable = "TZ"

// ValidZone reports whether a name can only pick one of the system's zones, and no other file.
func ValidZone(name string) bool { return !strings.HasPrefix(name, "/") && madeOf(name, "/_+-") }

// ValidVariable reports whether a name is one that a shell could have set.
func ValidVariable(name string) bool { return name != "" && madeOf(name, "_") }

func madeOf(text, punctuation string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(punctuation, r)
	})
}

// Valid reports whether premises from a file or a seed are fit to start a process with.
func (p *Premises) Valid() bool {
	return ValidZone(p.Zone) && !slices.ContainsFunc(p.Unset, func(name string) bool { return !ValidVariable(name) })
}
