package with

import (
	"testing"

	"github.com/racerepro/racerepro/sched"
)

func TestNothing(t *testing.T) { sched.Explore(t, func(*testing.T) {}) }
