package main

import (
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/suite"
	"github.com/racerepro/racerepro/internal/target"
	"github.com/racerepro/racerepro/runtime/mem/load"
)

func newFlagSet() *flag.FlagSet {
	flags := flag.NewFlagSet("racerepro", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Func("C", "change to `DIR` before anything else; it must be the first flag", func(string) error {
		return errors.New("it must be the first flag")
	})
	return flags
}

// enter carries out a leading -C, as the go command does.
func enter(words []string) (rest []string, dir string, err error) {
	switch {
	case len(words) > 1 && words[0] == "-C":
		dir, rest = words[1], words[2:]
	case len(words) > 0 && strings.HasPrefix(words[0], "-C="):
		dir, rest = words[0][len("-C="):], words[1:]
	default:
		return words, "", nil
	}
	return rest, dir, os.Chdir(dir)
}

// parse accepts flags before, between and after the operands.
func parse(flags *flag.FlagSet, words []string) (in invocation, err error) {
	for i, word := range words {
		if word == "-args" || word == "--args" {
			words, in.args = words[:i], words[i+1:]
			break
		}
	}
	for len(words) > 0 {
		if err := flags.Parse(words); err != nil {
			return in, err
		}
		rest := flags.Args()
		if used := len(words) - len(rest); len(rest) == 0 || used > 0 && words[used-1] == "--" {
			in.operands = append(in.operands, rest...)
			break
		}
		in.operands, words = append(in.operands, rest[0]), rest[1:]
	}
	return in, nil
}

func checked(value *string, check func(string) error) func(string) error {
	return func(text string) error {
		*value = text
		return check(text)
	}
}

func selectionFlags(flags *flag.FlagSet, s *target.Selection) {
	flags.Func("run", "only the tests that match `PATTERN`, as in go test", checked(&s.Run, target.CheckPattern))
	flags.Func("skip", "not the tests that match `PATTERN`", checked(&s.Skip, target.CheckPattern))
	flags.BoolVar(&s.Short, "short", false, "make testing.Short report true")
	flags.BoolFunc("v", "list every test, with its logs, and print warnings in full", func(text string) (err error) {
		if s.Verbose, err = strconv.ParseBool(ownSpelling("v", text)); err != nil {
			return errors.New("want true or false")
		}
		return nil
	})
	declare(flags, "parallel", pipeline.Positive(&s.MostParallel))
	flags.BoolFunc("split", "let a TCP read return part of what was written, as on a real network", onLinux(&s.Split))
	flags.BoolFunc("offline", "send nothing to another host or a name server; a test that tries is inconclusive", onLinux(&s.Offline))
}

func onLinux(value *bool) func(string) error {
	return func(text string) (err error) {
		if *value, err = strconv.ParseBool(text); err != nil {
			return errors.New("want true or false")
		}
		if *value && runtime.GOOS != "linux" {
			return errors.New("it works only on Linux")
		}
		return nil
	}
}

func buildFlags(flags *flag.FlagSet, o *build.Options) {
	o.Instrument = load.Instrument
	passedOnFlags(flags, o)
	flags.BoolVar(&o.Race, "race", false, "build with the race detector")
	flags.BoolVar(&o.Mem, "mem", false, "also preempt at plain accesses to shared memory in the main module")
	flags.Func("tags", "a comma-separated `LIST` of build tags", checked(&o.Tags, func(tags string) error {
		if !recording.ValidTags(tags) {
			return errors.New("want build tags separated by commas")
		}
		return nil
	}))
}

func timeoutFlag(flags *flag.FlagSet, o *pipeline.Overrides) {
	flags.Func("timeout", "bound the real time of one run to `D` (default 1m)", o.SetTimeout)
}

func jsonFlag(flags *flag.FlagSet) *bool {
	return flags.Bool("json", false, "print one JSON object per test on standard output, and nothing else there")
}

// suiteFlags declares the flags that test and verify share.
func suiteFlags(flags *flag.FlagSet) *suite.Options {
	o := &suite.Options{Parallel: runtime.GOMAXPROCS(0), DefaultSeed: pipeline.NewSeed()}
	selectionFlags(flags, &o.Selection)
	buildFlags(flags, &o.Build)
	timeoutFlag(flags, &o.Overrides)
	orderFlags(flags, o)
	flags.Func("runs", "make at most `N` runs of each test (default 1000); given alone, it lifts -time", o.SetRuns)
	flags.Func("time", "spend at most `D` on each test (default 10s); given alone, it lifts -runs", o.SetTime)
	flags.Func("known", "read the findings that are accepted for now from `FILE` (default: racerepro.known beside go.mod)", func(path string) (err error) {
		if path == "" {
			return errors.New("want a file")
		}
		o.Known, err = filepath.Abs(path)
		return err
	})
	flags.Func("shrink", "spend up to `D` on shrinking each finding (default: a fixed number of attempts)", o.SetShrink)
	flags.Func("seed", "derive every schedule from the number `S` (default: random, and printed)", o.SetSeed)
	flags.Func("strategy", "search by `NAME`, one of "+strings.Join(strategy.SearchNames(), ", ")+" (default auto)", o.SetStrategy)
	flags.Func("stall", "let at most `D` of virtual time pass in one run while a goroutine could run (default 100ms)", o.SetStall)
	flags.Func("p", "use up to `N` worker processes (default: one per core)", pipeline.Positive(&o.Parallel))
	flags.BoolVar(&o.Output.Strict, "strict", false, "make warnings fail, and an inconclusive test exit with status 3")
	flags.Func("out", "save recordings in `DIR`", func(dir string) (err error) {
		if dir == "" {
			return errors.New("want a folder")
		}
		o.Output.Dir, err = filepath.Abs(dir)
		return err
	})
	return o
}

// complete adds what only the whole command line tells.
func complete(o *suite.Options, c *console, in invocation) {
	if o.Patterns = in.operands; len(o.Patterns) == 0 {
		o.Patterns = []string{"."}
	}
	if o.Seed != nil {
		o.DefaultSeed = *o.Seed
	}
	if o.Shuffle == shuffleAnyhow {
		o.Shuffle = strconv.FormatInt(int64(o.DefaultSeed), 10)
	}
	o.Dir, o.Args, o.Output.From, o.Status = in.dir, in.args, in.dir, c.status
	o.Output.Entered, c.Verbose = in.entered, o.Verbose
	o.Build.Origin = in.dir
}
