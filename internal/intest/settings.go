package intest

// What a call's options, the environment and the flags of go test ask for.

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/target"
)

// config combines the options with the environment and the command line. Those override the options of
// Explore, so that CI can search longer. The options of Find stand, since the test judges its result.
func (c *call) config() (pipeline.Config, error) {
	env, err := environment()
	if err != nil {
		return pipeline.Config{}, err
	}
	config := pipeline.DefaultConfig(pipeline.NewSeed())
	c.options.Apply(&config)
	if env.Apply(&config); c.terms != nil {
		if env.Seed == nil && c.options.Seed == nil {
			config.Seed = c.terms.DefaultSeed
		}
		c.terms.Apply(&config)
	}
	if c.find {
		c.options.Apply(&config)
	}
	if c.options.Strategy != "" {
		config.Strategy = c.options.Strategy
	}
	if config.Strategy == model.Exhaustive {
		config.Shard, config.Shards = 0, 0
	}
	c.seed = config.Seed
	return config, nil
}

// environment is read during the test, so that go test knows to run it again when a variable changes.
func environment() (o pipeline.Overrides, err error) {
	for _, variable := range []struct {
		name string
		set  func(string) error
	}{
		{"RACEREPRO_RUNS", o.SetRuns}, {"RACEREPRO_TIME", o.SetTime}, {"RACEREPRO_SEED", o.SetSeed}, {"RACEREPRO_SHARD", o.SetShard},
	} {
		if value := os.Getenv(variable.name); value != "" {
			if err := variable.set(value); err != nil {
				return o, fmt.Errorf("%s=%s: %w", variable.name, value, err)
			}
		}
	}
	return o, nil
}

const memVariable = "RACEREPRO_MEM"

func wantsMem() (bool, error) {
	value := os.Getenv(memVariable)
	on, err := strconv.ParseBool(value)
	if err != nil && value != "" {
		return false, fmt.Errorf("RACEREPRO_MEM=%s: want 1 or 0", value)
	}
	return on, nil
}

func (c *call) output() pipeline.Output {
	var o pipeline.Output
	if c.terms != nil {
		o = c.terms.Output
	}
	o.Strict, o.Commit, o.Allow, o.Discard = true, true, c.options.Allow, c.find
	if o.File = c.options.File; o.File != "" && !filepath.IsAbs(o.File) {
		o.File = filepath.Join(started.dir, o.File)
	}
	return o
}

func testFlag(name string) string {
	if f := flag.Lookup("test." + name); f != nil {
		return f.Value.String()
	}
	return ""
}

func (c *call) selection() target.Selection {
	s := target.Selection{Run: testFlag("run"), Skip: testFlag("skip"), Short: testing.Short(), Verbose: testing.Verbose()}
	s.Network = target.OwnNetwork()
	if c.terms != nil {
		s.Verbose = c.terms.Verbose // the command line always gives this process -v, to read its output
	}
	return s
}

// rerun returns the go test command for this test alone.
func (c *call) rerun() string {
	words, self := []string{"go", "test"}, describeSelf()
	if self.options.Race {
		words = append(words, "-race")
	}
	if self.options.Tags != "" {
		words = append(words, "-tags", self.options.Tags)
	}
	if testing.Short() {
		words = append(words, "-short")
	}
	words = append(words, self.typed.Words()...)
	command := report.Command(append(words, "-run", target.Exactly(c.t.Name()), self.importPath)...)
	if target.OwnNetwork().Split {
		command = abi.SplitVariable + "=1 " + command
	}
	if mem, _ := wantsMem(); mem { // a bad value has stopped the test by now
		return "RACEREPRO_MEM=1 " + command
	}
	return command
}

// replayAdvice names the flags of go test that choose the code, since racerepro replay takes none of them.
func replayAdvice() string {
	self := describeSelf()
	flags, err := self.typed.Only("mod", "modfile", "overlay").Join()
	if flags == "" || err != nil {
		return ""
	}
	return fmt.Sprintf("to replay it, run racerepro in %s with GOFLAGS=%s", report.Command(self.options.Origin), report.Command(flags))
}
