package search

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// notebook is a listener that keeps the runs with findings, and has enough at the first sure one.
type notebook struct {
	sightings []*Sighting
	// tireless never has enough, and each finding takes it as long as ponders.
	tireless bool
	ponders  time.Duration
	// curious wants workers to stop at every finding.
	curious bool
}

func (n *notebook) Hear(seen *Sighting) (bool, error) {
	if len(seen.Findings) > 0 {
		n.sightings = append(n.sightings, seen)
		time.Sleep(n.ponders)
	}
	return slices.ContainsFunc(seen.Findings, n.isEnough), nil
}

func (n *notebook) isEnough(f finding.Finding) bool { return !n.tireless && !f.Doubtful() }

func (n *notebook) IsNews(f *finding.Finding) bool { return n.curious || n.isEnough(*f) }

func (n *notebook) schedules() (all []model.Schedule) {
	for _, seen := range n.sightings {
		all = append(all, seen.Schedule)
	}
	return all
}

// rig is a runner of a fake test, and what a listener has heard from it.
type rig struct {
	notebook
	program *runnertest.Program
	runner  *runner.Runner
	slots   runner.Slots
}

func newRig(test func(*runnertest.Run), workers int) *rig {
	r := &rig{program: &runnertest.Program{Test: test}, slots: make(runner.Slots, workers-1)}
	r.runner = runner.New(r.program, r.slots, DefaultTimeout)
	return r
}

func (r *rig) try(t *testing.T, c Config) (Result, error) {
	t.Helper()
	result, err := Run(t.Context(), r.runner, c, &r.notebook)
	require.Empty(t, r.slots, "a slot was not given back")
	return result, err
}

func (r *rig) search(t *testing.T, c Config) Result {
	t.Helper()
	result, err := r.try(t, c)
	require.NoError(t, err)
	return result
}

func runs(n int) Config { return Config{Runs: n, Seed: 1, Strategy: model.Auto, Stall: DefaultStall} }

// taking makes each run of a test last as long as d.
func taking(d time.Duration, test func(*runnertest.Run)) func(*runnertest.Run) {
	return func(r *runnertest.Run) {
		r.Take(d)
		test(r)
	}
}
