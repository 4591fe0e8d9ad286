package pipeline_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
)

func TestOneLeakHidesNoOther(t *testing.T) {
	for name, disguise := range map[string]func(*finding.Finding){
		"in one function":    func(f *finding.Finding) { f.Functions = []string{"Start"} },
		"through one helper": func(f *finding.Finding) { f.Functions, f.Line = []string{"Start"}, model.Hash("helper") },
	} {
		p := fake(t, func(r *runnertest.Run) {
			both(runnertest.Janitor, runnertest.Leaky)(r)
			for i := range r.Findings {
				disguise(&r.Findings[i])
			}
		})
		r := request()
		r.Output.Dir = t.TempDir()
		require.Equal(t, "failure leak Start", summary(run(t, p, r))[0], name)
	}
}
