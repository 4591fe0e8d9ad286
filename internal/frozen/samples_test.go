package frozen

// Replaying the recordings and seed lines that a release made.

import (
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// formats names the folders of samples in testdata.
var formats = []string{"format1", "format2", "release2"}

const broken = "this sample no longer replays as it did: mend the code, and leave the sample alone"

// sample is a run, and what the release reported when it replayed it.
type sample struct {
	Name, Kind, Fingerprint string
	Race                    bool
	// Go is the release of Go whose library is in the fingerprint, if that matters.
	Go string
}

type recording struct {
	sample
	// Report is what show printed.
	Report []string
}

type seedLine struct {
	sample
	// Line is what follows "racerepro replay".
	Line string
}

// index is a format's samples.json.
type index struct {
	// Go gives sample.Go for the recordings that have one.
	Go    map[string]string `json:"recordings_tied_to_go"`
	Seeds []seedLine
}

func decodeFile[T any](t *testing.T, path string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal(readFile(t, path), &value), path)
	return value
}

func (m module) recordings(t *testing.T) []recording {
	t.Helper()
	type file struct {
		recording
		Finding struct{ Kind string }
	}
	tied := decodeFile[index](t, m.path("samples.json")).Go
	names, err := fs.Glob(os.DirFS(m.dir), "recordings/*/*.json")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	var all []recording
	for _, name := range names {
		f := decodeFile[file](t, m.path(name))
		f.Name, f.Kind, f.Go = name, f.Finding.Kind, tied[name]
		all = append(all, f.recording)
	}
	return all
}

func forEachFormat(t *testing.T, test func(*testing.T, module)) {
	for _, format := range formats {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			test(t, copyModule(t, format))
		})
	}
}

// skipUnderAnotherGo lets "go1.26" stand for all its patch releases.
func (s sample) skipUnderAnotherGo(t *testing.T, goVersion string) {
	t.Helper()
	if s.Go != "" && !strings.HasPrefix(goVersion+".", s.Go+".") {
		t.Skipf("its run depends on the source of the library of %s", s.Go)
	}
}

func (s sample) assertReplayed(t *testing.T, row object) {
	t.Helper()
	want := object{"verdict": "fail", "kind": s.Kind, "fingerprint": s.Fingerprint, "exact": true, "diverged": nil}
	got := object{}
	for name := range want {
		got[name] = row[name]
	}
	assert.Equal(t, want, got, "%s\n%v\n%v", broken, row["message"], row["notes"])
}

// replayTogether uses one command, which builds each package once.
func replayTogether(t *testing.T, m module, recordings []recording) {
	if len(recordings) == 0 {
		t.Skip("the format has no such sample")
	}
	args := []string{"replay", "-json"}
	for _, r := range recordings {
		args = append(args, r.Name)
	}
	o, goVersion := m.run(t, binary, args...), m.goEnv(t, "GOVERSION")
	assert.Equal(t, failure, o.status, o.stderr)
	for _, r := range recordings {
		t.Run(path.Base(r.Name), func(t *testing.T) {
			row := o.row(t, "file", m.path(r.Name))
			r.skipUnderAnotherGo(t, goVersion)
			r.assertReplayed(t, row)
		})
	}
}

func TestRecordingsReplay(t *testing.T) {
	t.Parallel()
	forEachFormat(t, func(t *testing.T, m module) {
		replayTogether(t, m, slices.DeleteFunc(m.recordings(t), func(r recording) bool { return r.Race }))
	})
}

func TestRecordingsReplayUnderRace(t *testing.T) {
	t.Parallel()
	needRaceDetector(t)
	forEachFormat(t, func(t *testing.T, m module) {
		replayTogether(t, m, slices.DeleteFunc(m.recordings(t), func(r recording) bool { return !r.Race }))
	})
}

func TestRecordingsShow(t *testing.T) {
	t.Parallel()
	forEachFormat(t, func(t *testing.T, m module) {
		for _, r := range m.recordings(t) {
			shown := m.racerepro(t, clean, "show "+r.Name).stdout
			for _, line := range append(r.Report, r.Kind) {
				assert.Contains(t, shown, line, r.Name)
			}
		}
	})
}

func TestSeedLinesReplay(t *testing.T) {
	t.Parallel()
	forEachFormat(t, func(t *testing.T, m module) {
		seeds, goVersion := decodeFile[index](t, m.path("samples.json")).Seeds, m.goEnv(t, "GOVERSION")
		require.NotEmpty(t, seeds)
		for _, s := range seeds {
			t.Run(s.Name, func(t *testing.T) {
				t.Parallel()
				if s.Race {
					needRaceDetector(t)
				}
				s.skipUnderAnotherGo(t, goVersion)
				o := m.run(t, binary, strings.Fields("replay -json "+s.Line)...)
				assert.Equal(t, failure, o.status, o.stderr)
				rows := o.rows(t)
				require.Len(t, rows, 1)
				s.assertReplayed(t, rows[0])
			})
		}
	})
}
