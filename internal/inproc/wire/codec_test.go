package wire

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

func TestMessageSurvivesAndATruncatedOneIsAnError(t *testing.T) {
	sent := &Job{
		Schedule: model.Schedule{Strategy: model.Sites, Seed: 1 << 63, Coarse: true, Prefix: []int{model.StallPick, 3}, Points: []model.ChangePoint{{Site: 7, Nth: 2}}},
		Input:    []byte{0, 255}, Detail: Traced,
	}
	var encoded bytes.Buffer
	require.NoError(t, Send(NewConn(nil, &encoded), sent))
	received, err := Receive[Job](NewConn(bytes.NewReader(encoded.Bytes()), nil))
	require.NoError(t, err)
	require.Equal(t, sent, received)
	for n := range encoded.Len() {
		_, err := Receive[Job](NewConn(bytes.NewReader(encoded.Bytes()[:n]), nil))
		require.Error(t, err, n)
	}
}
