package model

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/hosts"
)

func TestAnOutageKnowsItsStep(t *testing.T) {
	step := Place{Goroutine: "db#1", Site: "store.go:41", What: "Syscall", Nth: 2}
	for _, outage := range []Place{AfterStep(step), AlsoAfterStep(step, "db"), AlsoAfterStep(step, "after")} {
		followed, ok := outage.FollowedStep()
		require.True(t, ok && outage.IsFault(), outage)
		require.Equal(t, step, followed)
	}
	for _, other := range []Place{step, OutcomeOf(AfterStep(step), 1), {What: FaultWhat(hosts.Maybe) + " on a after b"}} {
		_, ok := other.FollowedStep()
		require.False(t, ok, other)
	}
}
