//go:build !race

package duplicateresource_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/scenarios/duplicate-resource/unlocked"
	"github.com/racerepro/racerepro/scenarios/internal/expect"
	"github.com/racerepro/racerepro/sched"
)

func TestUnlockedCreatesTwiceUnderMem(t *testing.T) {
	if testing.CoverMode() != "" {
		t.Skip("-mem cannot be combined with -cover")
	}
	t.Setenv("RACEREPRO_MEM", "1")
	expect.Find(t, sameInstance(unlocked.New), expect.Failure{
		Kind: "assertion", Message: `callers got different instances of "model"`,
		Recording: "duplicate-resource-unlocked-mem",
	})
}

// With no lock, Get has no scheduling point: this is the kind of bug that -mem and -race are for.
func TestUnlockedPassesWithoutMem(t *testing.T) {
	t.Setenv("RACEREPRO_MEM", "0")
	result := sched.Find(t, sameInstance(unlocked.New), sched.Exhaustive())
	require.Empty(t, result.Findings)
	require.True(t, result.Exhaustive)
}
