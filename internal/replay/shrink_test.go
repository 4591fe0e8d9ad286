package replay

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/pipeline/pipelinetest"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
)

// shrinkOn shrinks a recording with another test in the place of the one that it was made of.
func shrinkOn(t *testing.T, test func(*runnertest.Run), f found) (shrunk *Shrunk, changed bool) {
	t.Helper()
	before, err := os.ReadFile(f.File)
	require.NoError(t, err)
	through := pipelinetest.New(t, &runnertest.Program{Test: test})
	replay, err := play(t.Context(), through, f.asFile(), 0, false)
	require.NoError(t, err)
	request := pipeline.Request{Subject: f.file.Subject, Output: pipeline.Output{Strict: true, File: f.File}}
	request.Config.Shrink = time.Minute
	shrunk, err = replay.shrink(t.Context(), through, request, f.asFile())
	require.NoError(t, err)
	after, err := os.ReadFile(f.File)
	require.NoError(t, err)
	return shrunk, string(before) != string(after)
}

func TestARecordingIsReplacedOnlyByASimplerOne(t *testing.T) {
	flaky := runnertest.Flaky(20)
	f := find(t, flaky)
	for name, test := range map[string]func(*runnertest.Run){"as simple as can be": flaky, "fixed": runnertest.Healthy} {
		shrunk, changed := shrinkOn(t, test, f)
		require.Equal(t, name != "fixed", shrunk.Recurred, name)
		require.False(t, shrunk.Replaced, name)
		require.False(t, changed, name)
	}

	f.file.Schedule = append(f.file.Schedule, recording.Departure{Goroutine: "test", Op: "b", Nth: 1, Pick: 1})
	require.NoError(t, f.file.Save(f.File))
	shrunk, changed := shrinkOn(t, flaky, f)
	require.True(t, shrunk.Replaced && changed)
	saved, err := recording.Load(f.File)
	require.NoError(t, err)
	require.Equal(t, f.file.Schedule[:1], saved.Schedule)
	require.Equal(t, f.file.Finding, saved.Finding)
	require.True(t, saved.Exact)
}

func TestOnlyAFaithfulReplayRepeatsWhatShrinkingFound(t *testing.T) {
	flaky := runnertest.Flaky(20)
	f := find(t, flaky)
	f.file.Deciding, f.file.CutShort = &recording.Pair{First: 2, Second: 3}, true
	diagnosis := func(test func(*runnertest.Run)) model.Diagnosis {
		replay, err := play(t.Context(), pipelinetest.New(t, &runnertest.Program{Test: test}), f.asFile(), 0, false)
		require.NoError(t, err)
		require.NotNil(t, replay.Finding)
		return replay.Run.Trace.Diagnosis
	}
	require.Equal(t, model.Diagnosis{First: 2, Second: 3, Confirmed: true, CutShort: true}, diagnosis(flaky))
	require.Zero(t, diagnosis(func(r *runnertest.Run) {
		r.Step("new code")
		flaky(r)
	}))
}
