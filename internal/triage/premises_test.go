package triage

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

func TestPinRecordsTheZoneAndNoValue(t *testing.T) {
	t.Setenv("TZ", "Asia/Tokyo")
	read := []model.Variable{{Name: "TZ", Set: true}, {Name: "TOKEN", Set: true}, {Name: "MODE"}, {Name: "TMPDIR", Set: true}}
	asFound, bare, set := pin(model.Premises{}, read)
	require.Equal(t, model.Premises{Zone: "Asia/Tokyo", Unset: []string{"MODE"}}, asFound)
	require.Equal(t, model.Premises{Zone: "Asia/Tokyo", Unset: []string{"MODE", "TOKEN"}}, bare)
	require.Equal(t, []string{"TOKEN"}, set)

	t.Setenv("TZ", "Europe/Paris")
	_, again, _ := pin(bare, read)
	require.Equal(t, bare, again, "a recording keeps its own")
}

func TestLocalZoneIsNeverAPath(t *testing.T) {
	for value, want := range map[string]string{"": "UTC", ":Europe/Oslo": "Europe/Oslo", "/no/such/file": "UTC", "../../etc/passwd": "UTC"} {
		t.Setenv("TZ", value)
		require.Equal(t, want, localZone())
	}
}
