// Package expect asserts which failure a wrong variant has, and records it for the corpus.
package expect

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/sched"
)

// Failure is what a search must find.
type Failure struct {
	// Kind is the finding's kind, and Message a regular expression for its message.
	Kind, Message string
	// Recording names its file in the corpus, without ".json".
	Recording string
}

// Find searches body for want. With RACEREPRO_UPDATE_CORPUS=1 it also rewrites the recording.
func Find(t *testing.T, body func(*testing.T), want Failure) {
	t.Helper()
	options := []sched.Option{sched.Seed(1), sched.Runs(10_000)}
	if os.Getenv("RACEREPRO_UPDATE_CORPUS") == "1" {
		options = append(options, sched.SaveTo(filepath.Join("..", "..", "corpus", want.Recording+".json")))
	}
	result := sched.Find(t, body, options...)
	require.NotEmpty(t, result.Findings, "nothing found in %d runs", result.Runs)
	got := result.Findings[0]
	require.Equal(t, want.Kind, got.Kind, got.Message)
	require.Regexp(t, want.Message, got.Message)
	require.False(t, got.Warning, "only a warning: %s", got.Message)
}
