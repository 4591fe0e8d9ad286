package model

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMessageSurvivesAndATruncatedOneIsAnError(t *testing.T) {
	sent := &Job{
		Schedule: Schedule{Strategy: Sites, Seed: 1 << 63, Coarse: true, Prefix: []int{StallPick, 3}, Points: []ChangePoint{{Site: 7, Nth: 2}}},
		Input:    []byte{0, 255}, Detail: Traced,
	}
	var wire bytes.Buffer
	require.NoError(t, Send(NewConn(nil, &wire), sent))
	received, err := Receive[Job](NewConn(bytes.NewReader(wire.Bytes()), nil))
	require.NoError(t, err)
	require.Equal(t, sent, received)
	for n := range wire.Len() {
		_, err := Receive[Job](NewConn(bytes.NewReader(wire.Bytes()[:n]), nil))
		require.Error(t, err, n)
	}
}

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
