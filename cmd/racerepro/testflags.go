package main

// The flags of go test and go build. Each has its usual meaning, or is refused with a reason.
//
// Those that a user of go test knows anyway have no usage text, which keeps them out of the help.

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/goflags"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/suite"
)

// takeGoFlags names the commands that have these flags.
var takeGoFlags = []string{"test", "verify", "replay"}

// declare adds a flag of the go command, which has a value if it has one there.
func declare(flags *flag.FlagSet, name string, set func(string) error) {
	if goflags.HasValue(name) {
		flags.Func(name, "", set)
	} else {
		flags.BoolFunc(name, "", set)
	}
}

// passedOnFlags declares the flags that go to the go command as they are. It checks their values.
func passedOnFlags(flags *flag.FlagSet, o *build.Options) {
	for _, name := range []string{
		"asan", "asmflags", "buildmode", "buildvcs", "gcflags", "installsuffix", "ldflags", "linkshared", "mod", "modcacherw",
		"modfile", "msan", "overlay", "pgo", "pkgdir", "toolexec",
	} {
		declare(flags, name, func(value string) error {
			o.Flags = append(o.Flags, goflags.Flag{Name: name, Value: value})
			return nil
		})
	}
	declare(flags, "vet", checked(&o.Vet, func(checks string) error {
		if !vetChecks.MatchString(checks) {
			return errors.New("want off, all, or names of checks separated by commas")
		}
		return nil
	}))
}

var vetChecks = regexp.MustCompile(`^(\w+(,\w+)*)?$`)

// shuffleAnyhow stands for -shuffle=on until the search's seed is known.
const shuffleAnyhow = "on"

// orderFlags declares the flags that say how often the tests run, and in which order.
func orderFlags(flags *flag.FlagSet, o *suite.Options) {
	declare(flags, "count", pipeline.Positive(&o.Count))
	declare(flags, "shuffle", func(value string) error {
		_, err := strconv.ParseInt(value, 10, 64)
		switch {
		case value == "off":
			o.Shuffle = ""
		case value == shuffleAnyhow || err == nil:
			o.Shuffle = value
		default:
			return errors.New("want off, on or a whole number")
		}
		return nil
	})
}

// refusal is a flag that a command does not follow.
type refusal struct {
	name, reason string
	// harmless are the values that ask for nothing.
	harmless []string
	given    string
}

func (r *refusal) String() string   { return r.given }
func (r *refusal) IsBoolFlag() bool { return !goflags.HasValue(r.name) }

func (r *refusal) Set(value string) error {
	r.given = value
	return nil
}

func (r *refusal) objects(value string) bool {
	on, err := strconv.ParseBool(value)
	switchedOff := r.IsBoolFlag() && err == nil && !on
	return value != "" && !switchedOff && !slices.Contains(r.harmless, value)
}

// refusals gives the reason for each flag that a command may lack.
var refusals = []struct{ names, reason string }{
	{"bench benchmem benchtime", "a controlled run has a virtual clock, so benchmarks are for go test"},
	{"fuzz fuzzminimizetime fuzztime", "a fuzz test's seeds run once, and fuzzing is for go test"},
	{
		"blockprofile blockprofilerate cpuprofile memprofile memprofilerate mutexprofile mutexprofilefraction trace",
		"it would measure racerepro's scheduler, over many processes; racerepro show -html draws the timeline of a run",
	},
	{"artifacts", "every run would add a folder of them"},
	{"cpu", "a controlled test always sees 4 processors, so that its recordings replay on any machine"},
	{"exec", "racerepro must start each test process itself, to talk to it; run racerepro under that program instead"},
	{"c o n x work", "racerepro's binaries are temporary; to see or keep a hooked build, run GOFLAGS=$(racerepro flags) go test -c"},
	{"a", "each package has a build of its own, and would compile the standard library again; go clean -cache has that done once"},
	{"trimpath", "racerepro tells your code from libraries by the whole paths in a binary"},
	{"compiler gccgoflags", "the hooks are for the gc compiler's runtime"},
	{"count cover covermode coverpkg coverprofile failfast fullpath list outputdir shuffle", "it is a flag of racerepro test"},
}

var harmlessValues = map[string][]string{"compiler": {"gc"}, "count": {"1"}, "cpu": {"4"}, "shuffle": {"off"}}

// forTestBinary names the flags that may also be spelled -test.NAME.
var forTestBinary = strings.Fields(`artifacts bench benchmem benchtime blockprofile blockprofilerate count coverprofile cpu cpuprofile
	failfast fullpath fuzz fuzzminimizetime fuzztime list memprofile memprofilerate mutexprofile mutexprofilefraction outputdir
	parallel run short shuffle skip timeout trace v`)

// completeGoFlags declares the flags of go test that a command has not, and the other spellings.
func completeGoFlags(flags *flag.FlagSet) {
	for _, group := range refusals {
		for name := range strings.FieldsSeq(group.names) {
			if flags.Lookup(name) == nil {
				flags.Var(&refusal{name: name, reason: group.reason, harmless: harmlessValues[name]}, name, "")
			}
		}
	}
	for _, name := range forTestBinary {
		declare(flags, "test."+name, func(value string) error { return flags.Set(name, value) })
	}
}

// refused returns the objection to the first flag that has one.
func refused(flags *flag.FlagSet) (err error) {
	flags.Visit(func(f *flag.Flag) {
		if r, ok := f.Value.(*refusal); ok && r.objects(r.given) {
			err = cmp.Or(err, fmt.Errorf("-%s cannot be used here: %s", f.Name, r.reason))
		}
	})
	return err
}
