// Package variables has tests whose outcome depends on the RACEREPRO variables.
package variables

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/racerepro/racerepro/sched"
)

func TestPrintsItsSearch(t *testing.T) {
	result := sched.Find(t, func(*testing.T) { sched.Observe(fmt.Sprint(rand.Uint64())) })
	fmt.Println("runs:", result.Runs)
	fmt.Println("observed:", result.Observed)
}

func TestPlainMemory(t *testing.T) {
	sched.Explore(t, func(t *testing.T) {
		var wg sync.WaitGroup
		count := new(int)
		for range 2 {
			wg.Go(func() { *count++ })
		}
		wg.Wait()
		if *count != 2 {
			t.Error("an update was lost")
		}
	}, sched.Seed(1))
}
