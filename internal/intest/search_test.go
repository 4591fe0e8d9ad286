package intest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/search"
)

func TestASearchIsFittedToItsShareOfTheTime(t *testing.T) {
	type limits struct {
		runs int
		time time.Duration
	}
	for name, c := range map[string]struct {
		asked, want          limits
		share                time.Duration
		budgeted, manyInputs bool
	}{
		"a far deadline":               {share: time.Minute},
		"a near deadline":              {share: time.Second, want: limits{search.DefaultRuns, time.Second}},
		"each input keeps its default": {share: time.Second, manyInputs: true, want: limits{0, time.Second}},
		"a budget lifts the defaults":  {share: time.Minute, budgeted: true, want: limits{0, time.Minute}},
		"given runs stand":             {asked: limits{runs: 5}, share: time.Minute, budgeted: true, want: limits{5, time.Minute}},
		"a shorter time stands":        {asked: limits{time: time.Second}, share: time.Minute, budgeted: true, want: limits{0, time.Second}},
	} {
		var config pipeline.Config
		config.Runs, config.Time = c.asked.runs, c.asked.time
		(&Options{ManyInputs: c.manyInputs}).fit(&config, c.share, c.budgeted)
		assert.Equal(t, c.want, limits{config.Runs, config.Time}, name)
	}
}
