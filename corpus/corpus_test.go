package corpus_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/replay"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/testenv"
	"github.com/racerepro/racerepro/runtime/mem/load"
)

func TestEveryRecordingIsListedAndReplaysExactly(t *testing.T) {
	dir, err := filepath.Abs(".")
	require.NoError(t, err)
	paths, err := recording.Under(dir)
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	index, err := os.ReadFile("README.md")
	require.NoError(t, err)
	player := replay.Player{Dir: dir, Status: func(string, string) {}}
	player.Build.Instrument = load.Instrument
	defer player.Close()
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			require.Contains(t, string(index), "`"+filepath.Base(path)+"`")
			r, err := recording.Load(path)
			require.NoError(t, err)
			testenv.Need(t, "a C compiler", !r.Race || testenv.Cgo())
			testenv.Need(t, "Linux, for package sim", runtime.GOOS == "linux" || filepath.Base(r.Package) != "remote-restart")
			replayed, err := player.File(t.Context(), path, r)
			require.NoError(t, err)
			const stale = "the recording is stale: run make corpus"
			require.Equal(t, report.Fail, replayed.Result.Verdict, "%s: %s", stale, replayed.Result.Message)
			require.Equal(t, r.Finding.Kind, replayed.Result.Kind, stale)
			require.Equal(t, r.Fingerprint, replayed.Result.Fingerprint, stale)
		})
	}
}
