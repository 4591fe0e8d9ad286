package verify

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/runner/runnertest"
	"github.com/racerepro/racerepro/internal/suite"
)

// racesIn reads a report for each pair of lines.
func racesIn(t *testing.T, text string, pairs ...[2]int) []race {
	const report = `==================
WARNING: DATA RACE
Write at 0x01 by goroutine 8:
  example.com/p.(*Counter).Inc()
      %[1]s:%[2]d +0x44

Previous read at 0x01 by goroutine 7:
  example.com/p.(*Counter).Inc()
      %[1]s:%[3]d +0x32

Goroutine 8 (running) created at:
  example.com/p.TestCounter()
      %[1]s:99 +0x10
==================
`
	file, output := lines(t, "p.go", text)(1).File, ""
	for _, pair := range pairs {
		output += fmt.Sprintf(report, file, pair[0], pair[1])
	}
	s := fakeSide(t, runnertest.Healthy, suite.Options{})
	s.Pipeline.Target.Roots = []string{filepath.Dir(file)}
	return s.readRaces(output)
}

func TestAnOldRaceIsNotAddedAndHidesNone(t *testing.T) {
	old := racesIn(t, "c.hits++\n", [2]int{1, 1})
	const moved = "c.n++\n\tc.hits++\n"
	assert.Nil(t, firstAdded(old, racesIn(t, moved, [2]int{2, 2})))

	added := firstAdded(old, racesIn(t, moved, [2]int{2, 2}, [2]int{1, 2}))
	require.NotNil(t, added)
	assert.Equal(t, []string{"c.n++", "c.hits++"}, added.lines)
}
