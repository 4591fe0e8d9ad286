// Package pipelinetest puts a fake test binary behind a real pipeline.
package pipelinetest

import (
	"testing"

	"github.com/racerepro/racerepro/internal/files"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
	"github.com/racerepro/racerepro/internal/target"
)

// Subject is the one test of the fake package.
var Subject = recording.Subject{Package: "example.com/fake", Test: "TestFake"}

// New returns the pipeline of a package in a temporary folder. The user's cache is another, until t ends.
func New(t *testing.T, program *runnertest.Program) *pipeline.Pipeline {
	t.Setenv(files.CacheVariable, t.TempDir())
	t.Cleanup(func() {
		if alive := program.Alive.Load(); alive != 0 {
			t.Errorf("%d workers were left behind", alive)
		}
	})
	built := &target.Target{}
	built.ImportPath, built.Dir, built.InMainModule = Subject.Package, t.TempDir(), true
	return &pipeline.Pipeline{Target: built, Program: func(recording.Subject) runner.Program { return program }}
}
