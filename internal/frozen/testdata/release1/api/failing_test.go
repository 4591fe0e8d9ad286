//go:build failing

package api

import (
	"testing"

	"github.com/racerepro/racerepro/sched"
)

func TestFailsInASubtest(t *testing.T) {
	t.Run("inner", func(t *testing.T) {
		sched.Explore(t, func(t *testing.T) {
			if sched.Choose(2) == 1 {
				t.Error("the fault struck")
			}
		})
	})
}
