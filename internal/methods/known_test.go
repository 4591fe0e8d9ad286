package methods

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFailuresAreToldApartByTheirConcurrentMethods(t *testing.T) {
	failing := func(results string, first, a, b string) *failure {
		calls := []call{{lane: before, method: first}, {lane: laneA, method: a}, {lane: laneB, method: b}}
		return &failure{scenario: scenario{calls: calls}, charge: ended(results)}
	}
	wrong, hang := failing("a b c", "Set", "Get", "Del"), failing("a b waits", "Set", "Get", "Del")
	require.Equal(t, "Del, Get", wrong.culprits())
	require.Equal(t, "Del", wrong.inTurn(order{0, 1, 2}).culprits())

	l := &leader{known: []likeness{wrong.likeness(), {}}}
	require.True(t, l.isKnown(failing("x y z", "Add", "Del", "Get")))
	require.False(t, l.isKnown(failing("a b c", "Set", "Get", "Get")))
	require.False(t, l.isKnown(hang))
	require.False(t, l.isKnown(&failure{scenario: wrong.scenario}), "the engine judges its own findings")

	l.known = []likeness{hang.likeness()}
	require.True(t, l.isKnown(hang))
	require.False(t, l.isKnown(failing("a b waits", "Add", "Get", "Del")), "it may hang at another line")
}
