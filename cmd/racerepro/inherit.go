package main

// The flags in GOFLAGS that racerepro has too.
//
// Each counts exactly as if it had been typed, unless that flag was typed. Under GOFLAGS="-short -race",
// "test -race=false" is "test -short", and its recordings and seed lines say -short. Those are then
// complete, so replay inherits nothing.

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/goflags"
)

// judgedAsGoTest names the commands that inherit.
var judgedAsGoTest = []string{"test", "verify"}

// inherited leaves out -json and -p, which mean something else here, and -cover, which would overwrite a profile.
var inherited = []string{"count", "failfast", "parallel", "race", "run", "short", "shuffle", "skip", "tags", "timeout", "v"}

// unfollowed names the flags that change what go test runs or how. Where they count for nothing, a note says so.
var unfollowed = []string{"bench", "cpu", "exec", "failfast", "fuzz", "list"}

func inheritGoFlags(ctx context.Context, c *console, flags *flag.FlagSet, dir string) error {
	given, err := build.GoFlags(ctx, dir, os.Environ())
	if err != nil {
		return err
	}
	if words := ignored(flags, given).Words(); len(words) > 0 {
		// Standard output may be for JSON or Markdown alone.
		_, _ = fmt.Fprintf(c.writer(os.Stderr), "note: racerepro does not follow %s in GOFLAGS\n", strings.Join(words, " "))
	}
	return inherit(flags, given)
}

func inherit(flags *flag.FlagSet, given goflags.List) error {
	flags.Visit(func(typed *flag.Flag) { given = given.Without(typed.Name) })
	for _, name := range inherited {
		value, ok := given.Last(name)
		if !ok || !inherits(flags, name) {
			continue
		}
		if err := flags.Set(name, ownSpelling(name, value)); err != nil {
			return fmt.Errorf("invalid value %q for -%s in GOFLAGS: %w", value, name, err)
		}
	}
	return nil
}

// ownSpelling translates the values that only the go command accepts.
func ownSpelling(name, value string) string {
	switch {
	case name == "tags":
		return strings.Join(strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(", \t\r\n'\"", r) }), ",")
	case name == "v" && value == "test2json":
		return "true"
	case name == "timeout" && strings.HasPrefix(value, "-"):
		return "0"
	}
	return value
}

func ignored(flags *flag.FlagSet, given goflags.List) goflags.List {
	var list goflags.List
	for _, name := range unfollowed {
		value, _ := given.Last(name)
		idle := refusal{name: name, harmless: harmlessValues[name]}
		if idle.objects(value) && !inherits(flags, name) {
			list = append(list, goflags.Flag{Name: name, Value: value})
		}
	}
	return list
}

func inherits(flags *flag.FlagSet, name string) bool {
	_, refuses := flags.Lookup(name).Value.(*refusal)
	return slices.Contains(inherited, name) && !refuses
}
