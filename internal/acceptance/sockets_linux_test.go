package acceptance

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/testenv"
)

func TestSocketsAreLinuxs(t *testing.T) { requireAnswers(t, "sockets") }

func TestSocketsLetEveryScheduleBeCovered(t *testing.T) {
	t.Parallel()
	built := compile(t, "sockets/orders", build.Options{})
	for _, test := range []string{"TestTakesEitherOrder", "TestGreetingArrives"} {
		listed := verdictOf(t, built, test, exhaustively(5000))
		require.True(t, listed.Exhaustive, "%s: %s", test, listed.Message)
	}
}

func TestRealServersAreReached(t *testing.T) {
	t.Parallel()
	built := compile(t, "sockets/real-server", build.Options{})
	require.Contains(t, requirePasses(t, built, "TestTCP", config(1, 10)).Inexact.Text, "a real server")
	require.Contains(t, requirePasses(t, built, "TestUDP", config(1, 10)).Inexact.Text, "a real UDP socket")
}

func TestRaceDetectorSeesNoMoreOfSocketsThanOfTheKernel(t *testing.T) {
	testenv.Need(t, "a C compiler", testenv.Cgo())
	t.Parallel()
	built := compile(t, "sockets/races", build.Options{Race: true})
	requirePasses(t, built, "TestOrderedByAWrite", config(1, 100))
	require.Equal(t, finding.Race, judge(t, built, "TestNotOrderedByADatagram", config(1, 100)).Kind)
}
