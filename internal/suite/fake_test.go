package suite

import (
	"context"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/pipeline/pipelinetest"
	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
	"github.com/racerepro/racerepro/internal/target"
)

// fakeTest plays one test, in a process that has run those in ran.
type fakeTest struct {
	id   string
	play func(r *runnertest.Run, ran []string)
}

func passing(id string) fakeTest { return fakeTest{id, func(*runnertest.Run, []string) {}} }

// wholeRun is one call of runWhole.
type wholeRun struct {
	names   []string
	virtual bool
}

// fakePackage is a Package whose binary is played by functions.
type fakePackage struct {
	*Package
	// alone is what a test's own plain run does, and goTest what a run of a selection does.
	alone     proc.PlainRun
	goTest    func(wholeRun) proc.PlainRun
	wholeRuns []wholeRun
}

var green = proc.PlainRun{Passed: true}

func newFake(t *testing.T, tests ...fakeTest) *fakePackage {
	options := &Options{DefaultSeed: 1, Overrides: pipeline.Overrides{Runs: 400}}
	f := &fakePackage{alone: green, goTest: func(wholeRun) proc.PlainRun { return green }}
	f.Package = &Package{Options: options, Pipeline: pipelinetest.New(t, &runnertest.Program{}), began: time.Now(), runWhole: f.playWhole}
	for _, test := range tests {
		f.ids = append(f.ids, test.id)
	}
	f.Tests = target.Names(f.ids)
	f.Pipeline.Program = func(s recording.Subject) runner.Program {
		ids := s.Tests
		if len(ids) == 0 {
			ids = []string{s.Test}
		}
		return &runnertest.Program{Plainly: f.alone, Test: func(r *runnertest.Run) {
			for i, id := range ids {
				tests[slices.Index(f.ids, id)].play(r, slices.Concat(s.After, ids[:i]))
			}
		}}
	}
	return f
}

func (f *fakePackage) playWhole(_ context.Context, s target.Selection, virtual bool, _ time.Duration) (proc.PlainRun, error) {
	run := wholeRun{virtual: virtual}
	for _, name := range f.Tests {
		if regexp.MustCompile(s.Run).MatchString(name) && (s.Skip == "" || !regexp.MustCompile(s.Skip).MatchString(name)) {
			run.names = append(run.names, name)
		}
	}
	f.wholeRuns = append(f.wholeRuns, run)
	return f.goTest(run), nil
}

// judgeAll returns the rows by name, and the package's notes.
func (f *fakePackage) judgeAll(t *testing.T) (map[string]*report.Result, []string) {
	t.Helper()
	rows := map[string]*report.Result{}
	for _, name := range f.Names() {
		row, err := f.Test(t.Context(), name)
		require.NoError(t, err)
		rows[name] = row
	}
	whole, err := f.Whole(t.Context())
	require.NoError(t, err)
	if whole.Row != nil {
		rows[whole.Row.Test] = whole.Row
	}
	return rows, whole.Notes
}

func verdicts(rows map[string]*report.Result) map[string]string {
	all := map[string]string{}
	for name, row := range rows {
		all[name] = row.Verdict
	}
	return all
}

func load(t *testing.T, path string) *recording.Recording {
	t.Helper()
	r, err := recording.Load(path)
	require.NoError(t, err)
	return r
}
