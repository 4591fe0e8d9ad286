package proc

import (
	"debug/elf"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/globals"
)

func TestLayoutHoldsOnlyVariablesOutsideTheStandardLibrary(t *testing.T) {
	source := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(source, "net", "v1.0"), 0o700))
	require.NoError(t, os.Mkdir(filepath.Join(source, "runtime"), 0o700))
	layout := layoutOf([]elf.Symbol{
		{Name: "runtime.data", Value: 1000}, {Name: "runtime.edata", Value: 1100},
		{Name: "app.ids", Value: 1000, Size: 8},
		{Name: "net/v1%2e0.DefaultClient", Value: 1008, Size: 8},
		{Name: "example.com/lib/v2.cache", Value: 1040, Size: 16},
		{Name: "app..typeAssert.0", Value: 1056, Size: 8},
		{Name: "main.tests", Value: 1064, Size: 8},
		{Name: "github.com/racerepro/racerepro/checkers.books", Value: 1072, Size: 28},
		{Name: "app.constant", Value: 500, Size: 8},
	}, ownerFilter(source))
	require.Equal(t, globals.Layout{
		Known:     true,
		Variables: []globals.Span{{Offset: 0, Size: 8, Pointers: true}, {Offset: 40, Size: 16, Pointers: true}},
		Unnamed:   []globals.Span{{Offset: 16, Size: 24, Pointers: true}},
	}, layout)

	require.False(t, layoutOf(nil, ownerFilter(source)).Known)
}
