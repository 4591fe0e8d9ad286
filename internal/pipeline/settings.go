package pipeline

// Reading the settings that flags and environment variables share.

import (
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/search"
)

// Overrides holds the settings that a user has given from outside a test. A zero was not given.
type Overrides struct {
	Runs, MinRuns int
	Time, Timeout time.Duration
	Shrink        time.Duration
	Seed          *uint64
	Stall         *time.Duration
	Strategy      string
	Shard, Shards int
}

// NewSeed returns a seed that is short enough to type.
func NewSeed() uint64 { return 1 + rand.Uint64N(1e9) }

// DefaultConfig returns the search that runs when nothing is set.
func DefaultConfig(seed uint64) Config {
	return Config{Config: search.Config{Seed: seed, Strategy: model.Auto, Stall: search.DefaultStall, Timeout: search.DefaultTimeout}}
}

// Apply changes c. A budget replaces the whole of c's, so that giving only one limit lifts the other.
func (o *Overrides) Apply(c *Config) {
	if o.Runs > 0 || o.Time > 0 {
		c.Runs, c.Time = o.Runs, o.Time
	}
	if o.MinRuns > 0 {
		c.MinRuns = o.MinRuns
	}
	if o.Timeout > 0 {
		c.Timeout = o.Timeout
	}
	if o.Shrink > 0 {
		c.Shrink = o.Shrink
	}
	if o.Seed != nil {
		c.Seed = *o.Seed
	}
	if o.Stall != nil {
		c.Stall = *o.Stall
	}
	if o.Strategy != "" {
		c.Strategy = o.Strategy
	}
	if o.Shards > 0 {
		c.Shard, c.Shards = o.Shard, o.Shards
	}
}

// Positive returns a function that reads a count into value.
func Positive(value *int) func(string) error {
	return func(text string) (err error) {
		if *value, err = strconv.Atoi(text); err != nil || *value < 1 {
			return errors.New("want a whole number of at least 1")
		}
		return nil
	}
}

// SetRuns reads a number of runs.
func (o *Overrides) SetRuns(text string) error { return Positive(&o.Runs)(text) }

// PositiveDuration returns a function that reads a span of time into value.
func PositiveDuration(value *time.Duration) func(string) error {
	return func(text string) (err error) {
		if *value, err = time.ParseDuration(text); err != nil || *value <= 0 {
			return errors.New("want a duration above zero, such as 30s")
		}
		return nil
	}
}

// SetTime reads a time budget.
func (o *Overrides) SetTime(text string) error { return PositiveDuration(&o.Time)(text) }

// SetShrink reads the time for shrinking one finding.
func (o *Overrides) SetShrink(text string) error { return PositiveDuration(&o.Shrink)(text) }

// SetTimeout reads the limit of one run. As in go test, 0 lifts it.
func (o *Overrides) SetTimeout(text string) (err error) {
	const unlimited = 365 * 24 * time.Hour
	if o.Timeout, err = time.ParseDuration(text); err != nil || o.Timeout < 0 {
		return errors.New("want a duration, such as 30s")
	}
	if o.Timeout == 0 || o.Timeout > unlimited {
		o.Timeout = unlimited
	}
	return nil
}

// SetSeed reads a search's seed.
func (o *Overrides) SetSeed(text string) error {
	seed, err := strconv.ParseUint(text, 10, 64)
	if err != nil && strings.Contains(text, ".") {
		return errors.New("want a whole number; a seed from a report is for racerepro replay")
	} else if err != nil {
		return errors.New("want a whole number, 0 or more")
	}
	o.Seed = &seed
	return nil
}

// SetStall reads a stall.
func (o *Overrides) SetStall(text string) error {
	stall, err := time.ParseDuration(text)
	if err != nil || stall < 0 {
		return errors.New("want a duration, such as 100ms, or 0")
	}
	o.Stall = &stall
	return nil
}

// SetStrategy reads a strategy's name.
func (o *Overrides) SetStrategy(text string) error {
	if err := strategy.CheckSearch(text); err != nil {
		return err
	}
	o.Strategy = text
	return nil
}

// SetShard reads I/N.
func (o *Overrides) SetShard(text string) error {
	const mostShards = 1 << 20
	index, total, _ := strings.Cut(text, "/")
	i, indexErr := strconv.Atoi(index)
	n, totalErr := strconv.Atoi(total)
	if indexErr != nil || totalErr != nil || i < 0 || i >= n || n > mostShards {
		return errors.New("want I/N with I from 0 to N-1, such as 0/4")
	}
	o.Shard, o.Shards = i, n
	return nil
}
