package model

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// Recordings hold these names, so they must not depend on inlining or on the Go release.
func TestShortName(t *testing.T) {
	for full, want := range map[string]string{
		"example.com/a.b/pool.(*Pool).Close":     "(*Pool).Close",
		"pool.(*Pool[...]).run.func1.2":          "(*Pool).run.func",
		"pool.TestX.(*Pool).start.func3":         "(*Pool).start.func",
		"pool.TestX.helper.func1":                "helper.func",
		"pool.Each[go.shape.int]-range1":         "Each",
		"example.com/pool.(*Pool).Close-fm":      "(*Pool).Close",
		"example.com/pool.(*Pool).start.gowrap1": "(*Pool).start.func",
	} {
		require.Equal(t, want, ShortName(full), full)
	}
}
