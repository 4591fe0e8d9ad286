//go:build race

package duplicateresource_test

import (
	"testing"

	"github.com/racerepro/racerepro/scenarios/duplicate-resource/unlocked"
	"github.com/racerepro/racerepro/scenarios/internal/expect"
)

func TestUnlockedHasADataRace(t *testing.T) {
	expect.Find(t, sameInstance(unlocked.New), expect.Failure{
		Kind: "race", Message: "data race.* cache.go",
		Recording: "duplicate-resource-unlocked-race",
	})
}
