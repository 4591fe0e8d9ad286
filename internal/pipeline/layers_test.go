package pipeline_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

// What describes a finding must stay usable without what searches for one.
func TestRecordingsAndReportsKnowOnlyTheModel(t *testing.T) {
	const internal = "github.com/racerepro/racerepro/internal/"
	allowed := []string{"files", "inproc/abi", "inproc/finding", "inproc/model"}
	config := &packages.Config{Context: t.Context(), Mode: packages.NeedName | packages.NeedImports}
	loaded, err := packages.Load(config, internal+"recording", internal+"report", internal+"timeline")
	require.NoError(t, err)
	require.Len(t, loaded, 3)
	for _, p := range loaded {
		require.NotEmpty(t, p.Imports, p.PkgPath)
		for path := range p.Imports {
			if name, own := strings.CutPrefix(path, internal); own {
				assert.Contains(t, allowed, name, p.PkgPath)
			}
		}
	}
}
