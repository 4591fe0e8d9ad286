package acceptance

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/inproc/finding"
)

func TestLoopbackIsControlled(t *testing.T) {
	for dir, runs := range map[string]int{"network/conn": effort(3, 20), "network/web": effort(50, 1000)} {
		t.Run(dir, func(t *testing.T) {
			t.Parallel()
			built := compile(t, dir, build.Options{})
			for _, test := range listTests(t, built) {
				require.Empty(t, requirePasses(t, built, test, config(1, runs)).Inexact.Text, test)
			}
		})
	}
}

func TestBugInAnHTTPHandler(t *testing.T) {
	t.Parallel()
	built := compile(t, "network/planted", build.Options{})
	for _, test := range listTests(t, built) {
		found := judge(t, built, test, config(1, 1000))
		require.Equal(t, finding.Assertion, found.Kind, test)
		require.Contains(t, found.Message, "stock = -1")
		requireExactReplays(t, built, found)
	}
}

func TestBugInAGRPCService(t *testing.T) {
	if !thorough {
		t.Skip("gRPC takes a minute to download and build: make acceptance runs this")
	}
	built := compile(t, "grpc", build.Options{})
	found := judge(t, built, "TestBuggy", config(1, 10_000))
	require.Contains(t, found.Message, "calls = 1")
	requireExactReplays(t, built, found)
	requirePasses(t, built, "TestFixed", config(1, 1000))
}
