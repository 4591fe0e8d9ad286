package build

// The build flags that a recording depends on.
//
// After "test -ldflags=-X=p.limit=1", a replay without that flag would run other code, and could pass
// for a fix. So a recording names such flags, and a replay takes them over. But a recording may come from
// anywhere, and -toolexec or -ldflags=-extld name a program to run. Whatever is not known to be harmless
// must be typed again.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/goflags"
	"github.com/racerepro/racerepro/runtime/overlay"
)

// altering names the flags that can change what a binary does, beyond -race and -tags.
var altering = []string{"asan", "asmflags", "buildmode", "gcflags", "ldflags", "linkshared", "mod", "modfile", "msan", "overlay", "toolexec"}

// harmless holds the values that a replay takes from a recording.
var harmless = map[string]*regexp.Regexp{
	"asan":      regexp.MustCompile(`^\w+$`),
	"msan":      regexp.MustCompile(`^\w+$`),
	"buildmode": regexp.MustCompile(`^(default|exe|pie)$`),
	"mod":       regexp.MustCompile(`^\w*$`),
	"gcflags":   regexp.MustCompile(`^(all=)? *((-N|-l|-d=checkptr(=\d)?)( +|$))*$`),
	"ldflags":   regexp.MustCompile(`^(all=)? *((-s|-w|-X=\w\S*|-X +(\w\S*|'\w[^']*'|"\w[^"]*"))( +|$))*$`),
}

// Altering returns those of o's flags that a recording must name.
func (o Options) Altering() (words []string) {
	for _, f := range o.Flags.Only(altering...) {
		// Under racerepro flags, a binary's build information has the last of those.
		if f.Name != "gcflags" || !strings.Contains(f.Value, overlay.HookFlag) {
			words = append(words, f.String())
		}
	}
	return words
}

// ToRetype returns those of a recording's flags that a replay does not take from it.
func ToRetype(recorded []string) []string {
	return slices.DeleteFunc(parseRecorded(recorded), isHarmless).Words()
}

func parseRecorded(words []string) goflags.List {
	list, _ := goflags.OfGoTest(append([]string{"test"}, words...))
	return list
}

func isHarmless(f goflags.Flag) bool {
	return harmless[f.Name] != nil && harmless[f.Name].MatchString(f.Value)
}

// recalled returns the flags of o.Recorded that a build takes over, and those that it lacks.
func (t *Toolchain) recalled(o Options) (taken, lacking goflags.List) {
	for _, f := range parseRecorded(o.Recorded) {
		_, typed := o.Flags.Last(f.Name)
		_, inGoFlags := t.goflags.Last(f.Name)
		switch {
		case typed:
		case isHarmless(f):
			taken = append(taken, f)
		case !inGoFlags:
			lacking = append(lacking, f)
		}
	}
	return taken, lacking
}

func (t *Toolchain) checkRecorded(o Options) error {
	if _, lacking := t.recalled(o); len(lacking) > 0 {
		return fmt.Errorf("it was recorded with %q, which racerepro takes from no file: give that flag again, or -%s= to build without it",
			lacking[0], lacking[0].Name)
	}
	return nil
}
