package strategy

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

func TestUpcomingTasksAreTheNextTwoInRank(t *testing.T) {
	var r ranking
	r.Reset(&model.Schedule{Seed: 1})
	for slot := range 100 {
		r.Ready(&Task{Slot: slot})
	}
	for range 150 {
		next, after := r.Upcoming()
		r.demote(r.at(0))
		require.Same(t, next, r.at(0))
		r.demote(r.at(0))
		require.Same(t, after, r.at(0))
	}
}
