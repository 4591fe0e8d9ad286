package acceptance

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/report"
)

func TestNetworkBetweenHosts(t *testing.T) {
	t.Parallel()
	built := compile(t, "links", build.Options{})

	t.Run("no real server is reached", func(t *testing.T) {
		require.Empty(t, requirePasses(t, built, "TestRealServersAreOutOfReach", config(1, 20)).Inexact.Text)
	})
	t.Run("a socket of the kernel's ends the run", func(t *testing.T) {
		row := verdictOf(t, built, "TestKernelSocket", config(1, 20))
		require.Equal(t, report.Inconclusive, row.Verdict)
		require.Contains(t, row.Message, abi.Sealed)
	})
	t.Run("a shared connection is noted", func(t *testing.T) {
		row := verdictOf(t, built, "TestSharedConnection", config(1, 20))
		require.Equal(t, report.Pass, row.Verdict, row.Message)
		require.Regexp(t, `a socket that two share.*links_test.go:\d+`, strings.Join(row.Notes, "\n"))
	})
	t.Run("a fault and its message are traced", func(t *testing.T) {
		found := run(t, withWorkers(built, 1), "TestOneReadIsEnough", config(1, 200))
		require.Equal(t, report.Fail, found.Row.Verdict, found.Row.Message)
		text := strings.Join(found.Row.Findings[0].Report, "\n")
		require.Contains(t, text, "a write of 5 bytes from server to client arrives in two parts")
		messages := found.Outcome.Cases[0].Run.Trace.Messages
		require.Len(t, messages, 1)
		require.Equal(t, "5 bytes", messages[0].Text)
		require.Less(t, messages[0].Sent, messages[0].Received)
		requireExactReplays(t, built, &found.Row)
	})
}
