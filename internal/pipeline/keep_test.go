package pipeline_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/files"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/pipeline/pipelinetest"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
)

func TestWhereRecordingsGo(t *testing.T) {
	const testdata, cache, out, nowhere = "testdata", "cache", "out", ""
	dir := t.TempDir()
	for name, c := range map[string]struct {
		test       func(*runnertest.Run)
		output     pipeline.Output
		dependency bool
		want       string
	}{
		"a failure":                    {test: runnertest.Leaky, want: testdata},
		"a warning":                    {test: runnertest.Janitor, want: cache},
		"a warning under -strict":      {test: runnertest.Janitor, output: pipeline.Output{Strict: true}, want: cache},
		"a warning under sched":        {test: runnertest.Janitor, output: pipeline.Output{Strict: true, Commit: true}, want: testdata},
		"a failure in a dependency":    {test: runnertest.Leaky, dependency: true, want: cache},
		"a failure under verify":       {test: runnertest.Leaky, output: pipeline.Output{Cache: true}, want: cache},
		"-out":                         {test: runnertest.Janitor, output: pipeline.Output{Dir: dir}, want: out},
		"sched.Find":                   {test: runnertest.Leaky, output: pipeline.Output{Discard: true}, want: nowhere},
		"sched.Find with sched.SaveTo": {test: runnertest.Leaky, output: pipeline.Output{Discard: true, File: filepath.Join(dir, "x.json")}, want: out},
	} {
		t.Run(name, func(t *testing.T) {
			p, r := fake(t, c.test), request()
			p.Target.InMainModule, r.Output = !c.dependency, c.output
			row := run(t, p, r)
			require.Len(t, row.Findings, 1)
			if c.want == nowhere {
				require.Empty(t, row.File)
				return
			}
			folders := map[string]string{testdata: recording.Dir(p.Target.Dir, "TestFake"), cache: os.Getenv(files.CacheVariable), out: dir}
			require.True(t, files.Within(folders[c.want], row.File), row.File)
			saved, err := recording.Load(row.File)
			require.NoError(t, err)
			require.Equal(t, row.Findings[0].Severity, saved.Finding.Severity)
			require.Equal(t, row.Fingerprint, saved.Fingerprint)
			require.Equal(t, r.Config.Stall, saved.Stall.Duration())
			require.True(t, saved.Exact)
		})
	}
}

func TestSavedFailureRunsFirstAndIsLeftAlone(t *testing.T) {
	program := &runnertest.Program{Test: runnertest.Flaky(100)}
	p, r := pipelinetest.New(t, program), request()
	first := run(t, p, r)
	require.Greater(t, first.Runs, 1)
	content, err := os.ReadFile(first.File)
	require.NoError(t, err)
	content = append(content, '\n')
	require.NoError(t, os.WriteFile(first.File, content, 0o600))

	r.Config.Seed++
	again := run(t, p, r)
	require.Equal(t, 1, again.Runs)
	require.Equal(t, first.File, again.File)
	require.Equal(t, first.Fingerprint, again.Fingerprint)
	kept, err := os.ReadFile(first.File)
	require.NoError(t, err)
	require.Equal(t, content, kept)

	program.Test = runnertest.Healthy
	fixed := run(t, p, r)
	require.Equal(t, report.Pass, fixed.Verdict)
	require.Len(t, fixed.Notes, 1)
	require.Contains(t, fixed.Notes[0], "no longer fits the code")
}

func TestSavedRecordingIsOnlyForItsOwnSubject(t *testing.T) {
	p := fake(t, runnertest.Flaky(100))
	file := run(t, p, request()).File
	for name, c := range map[string]struct {
		change func(*pipeline.Request)
		notes  []string
	}{
		"not asked for": {change: func(r *pipeline.Request) { r.Saved = false }},
		"another call":  {change: func(r *pipeline.Request) { r.Subject.N = 1 }},
		"-mem":          {func(r *pipeline.Request) { r.Subject.Mem = true }, []string{file + " was not run: it was recorded without -mem"}},
	} {
		r := request()
		r.Config.Runs = 1
		c.change(&r)
		row := run(t, p, r)
		assert.Equal(t, report.Pass, row.Verdict, name)
		assert.Equal(t, c.notes, row.Notes, name)
	}
}

func TestUnusableRecordingIsAnError(t *testing.T) {
	p := fake(t, runnertest.Flaky(10))
	file := run(t, p, request()).File
	saved, err := recording.Load(file)
	require.NoError(t, err)
	saved.Seed = recording.Token{Schedule: model.Schedule{Strategy: "future", Seed: 1}}.String()
	require.NoError(t, saved.Save(file))
	_, err = p.Run(t.Context(), request())
	require.ErrorContains(t, err, "cannot replay a seed of strategy \"future\"")

	require.NoError(t, os.WriteFile(file, []byte("{"), 0o600))
	_, err = p.Run(t.Context(), request())
	require.ErrorContains(t, err, "cannot read the recording "+file)
}

func TestVerdictSurvivesAFailureToSave(t *testing.T) {
	r := request()
	r.Output.Dir = filepath.Join(t.TempDir(), "a file")
	require.NoError(t, os.WriteFile(r.Output.Dir, nil, 0o600))
	result, err := fake(t, runnertest.Flaky(10)).Run(t.Context(), r)
	require.ErrorContains(t, err, "cannot save the recording")
	require.Equal(t, report.Fail, result.Row.Verdict)
	require.Empty(t, result.Row.File)
	require.Len(t, result.Row.Findings[0].Replay, 1, "the seed needs no file")
}

func TestReplayCommandsCarryWhatTheRunNeeds(t *testing.T) {
	p, r := fake(t, runnertest.Flaky(10)), request()
	p.Target.Args = []string{"-db", "a b"}
	r.Subject.Race, r.Subject.Tags = true, "x,y"
	r.Output.From, r.Output.Entered = p.Target.Dir, "sub"
	row := run(t, p, r)
	require.Equal(t, []string{
		"racerepro replay -C sub " + report.Command(report.Relative(p.Target.Dir, row.File)) + " -args -db 'a b'",
		"racerepro replay -C sub -seed " + row.Seed + " -race -tags x,y -run '^TestFake$' . -args -db 'a b'",
	}, row.Findings[0].Replay)
}
