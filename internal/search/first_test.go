package search

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
)

func TestSlowSubtestsAreSearchedApartUnlessOnlyTheirNumberMakesThemSlow(t *testing.T) {
	for name, c := range map[string]struct {
		subtests, ran int
		apart         bool
	}{
		"a few slow ones":      {subtests: 5, ran: 1, apart: true},
		"some quick ones":      {subtests: 100, ran: 50, apart: true},
		"hundreds, slow each":  {subtests: 500, ran: 2, apart: true},
		"hundreds, quick each": {subtests: 500, ran: 50},
	} {
		config := runs(30)
		config.Survey = "TestTable"
		result := newRig(func(r *runnertest.Run) {
			runnertest.Healthy(r)
			if r.Survey.Of != "" {
				r.Subtests = wire.Subtests{Names: make([]string, c.subtests), Ran: c.ran, Slow: true, LeftOut: true}
			}
		}, 1).search(t, config)
		assert.Equal(t, c.apart, result.WantsParts(), name)
		assert.Equal(t, !c.apart, result.Runs == 30, name)
	}
}
