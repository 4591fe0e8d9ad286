package timeline

import (
	"flag"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

var pagesDir = flag.String("pages", "", "write the sample pages to this `directory`, to look at them")

func render(t *testing.T, p Page) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, Write(&out, p))
	return out.String()
}

func TestSamplePagesAreValidAndRepeatable(t *testing.T) {
	samples := map[string]Page{
		"deadlock": deadlockPage(), "large": largePage(), "hostile": hostilePage(), "broken": brokenPage(), "empty": {},
		"crowd": crowdPage(), "handover": handoverPage(), "cluster": clusterPage(),
	}
	for name, p := range samples {
		t.Run(name, func(t *testing.T) {
			page := render(t, p)
			assert.True(t, utf8.ValidString(page), "valid UTF-8")
			assert.True(t, page == render(t, p), "the same on every call")
			assert.Less(t, len(page), 5<<20)
			assert.Contains(t, page[:300], "default-src &#39;none&#39;")
			if *pagesDir != "" {
				require.NoError(t, os.WriteFile(filepath.Join(*pagesDir, name+".html"), []byte(page), 0o644))
			}
		})
	}
}

func TestHostileTextAddsNoTags(t *testing.T) {
	page := render(t, hostilePage())
	assert.Equal(t, 2, strings.Count(page, "<script"))
	assert.Equal(t, 2, strings.Count(page, "</script"))
	assert.NotContains(t, page, "<img")
	assert.NotContains(t, page, "<!--")
}

func TestOnlyLinesNearFramesAreEmbedded(t *testing.T) {
	p := deadlockPage()
	p.Trace.Goroutines, p.Trace.Steps = nil, p.Trace.Steps[14:]
	data := newTraceData(p)

	require.Len(t, data.Files, 2)
	assert.Empty(t, data.Files[0].Lines, "unreadable file")
	assert.Equal(t, []int{19, 20, 21, 22, 23, 24, 25, 26, 27}, slices.Sorted(maps.Keys(data.Files[1].Lines)))
	assert.NotContains(t, render(t, p), "package supervisor")
}

func TestSourceIsReadOncePerFile(t *testing.T) {
	var read []string
	p := deadlockPage()
	p.Source = func(file string) []string {
		read = append(read, file)
		return nil
	}
	render(t, p)
	assert.ElementsMatch(t, []string{"supervisor.go", "supervisor_test.go", "sync/mutex.go"}, read)
}

func TestSourceIsOptional(t *testing.T) {
	p := deadlockPage()
	p.Source = nil
	assert.Contains(t, render(t, p), "(*Supervisor).work")
}

func TestIndicesOutOfRangeAreRepaired(t *testing.T) {
	data := newTraceData(brokenPage())

	assert.Equal(t, []goroutineData{{Name: "goroutine 1"}, {Name: "unknown"}}, data.Goroutines)
	assert.Equal(t, []int{1, 1, 0}, data.Steps.Goroutine)
	assert.Equal(t, []int{0, 0, 1}, data.Steps.Stack)
	assert.Equal(t, []int{none, none, none}, data.Steps.Cause)
	assert.Equal(t, "unknown", data.Texts[data.Steps.Op[0]])
	assert.Equal(t, []holdData{{From: 2, To: none}, {From: 2, To: none}}, data.Holds)
	assert.Empty(t, data.Logs)
	assert.Equal(t, none, data.Failing)
	assert.Equal(t, none, data.First)
}

func TestAWaitThatNeverEndsCanBeTheSecondOfTheDecidingPair(t *testing.T) {
	const waiter, lock = 2, 4
	p := handoverPage()
	p.Trace.Goroutines[waiter].Next = model.Operation{Op: abi.OpLock, Object: 1}
	p.Trace.Steps, p.Trace.Diagnosis = p.Trace.Steps[:7], model.Diagnosis{First: lock, Held: waiter}
	data := newTraceData(p)

	require.NotEqual(t, none, data.Second)
	assert.Equal(t, waiter, data.Steps.Goroutine[data.Second])
	assert.Equal(t, flagBlocks|flagInterlude, data.Steps.Flags[data.Second])
}

func TestClipCutsBetweenRunes(t *testing.T) {
	longest := strings.Repeat("é", maxLabelRunes)
	assert.Equal(t, longest, clip(longest))
	assert.Equal(t, longest+"…", clip(longest+"é"))
}

func TestWriteReportsTheWritersError(t *testing.T) {
	reader, writer := io.Pipe()
	require.NoError(t, reader.Close())
	assert.ErrorIs(t, Write(writer, deadlockPage()), io.ErrClosedPipe)
}
