package verify

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/files"
)

func TestEditsReachThePackagesThatTheyCanChange(t *testing.T) {
	root := resolved(t.TempDir())
	graph := []build.Node{
		{ImportPath: "low", EmbedPatterns: []string{"assets"}, EmbedFiles: []string{"assets/page"}},
		{ImportPath: "high", Deps: []string{"low"}},
		{ImportPath: "group/tested"},
		{ImportPath: "group/apart"},
	}
	var packages []build.Package
	for i := range graph {
		n := &graph[i]
		n.Dir, n.Module = filepath.Join(root, n.ImportPath), &struct{ GoMod string }{filepath.Join(root, "go.mod")}
		require.NoError(t, files.WriteAtomic(filepath.Join(n.Dir, "source.go"), nil))
		packages = append(packages, build.Package{ImportPath: n.ImportPath, Dir: n.Dir})
	}
	graph = append(graph, build.Node{ImportPath: "group/tested.test", Deps: []string{"high", "low"}})
	const importers, all = "low high group/tested", "low high group/tested group/apart"
	for name, want := range map[string]string{
		"low/source.go":           importers,
		"low/include/header.h":    importers,
		"low/assets/page":         importers,
		"low/assets/deleted":      importers,
		"high/source.go":          "high group/tested",
		"low/source_test.go":      "low",
		"low/testdata/program.go": "low",
		"high/fixtures/input":     "high",
		"group/testdata/input":    "group/tested group/apart",
		"go.mod":                  all,
		"go.work":                 all,
		"README.md":               "",
	} {
		r := newReach(graph)
		r.add(root, filepath.FromSlash(name), strings.HasSuffix(name, "deleted"))
		var affected []string
		for _, p := range packages {
			if r.affects(p) {
				affected = append(affected, p.ImportPath)
			}
		}
		assert.Equal(t, want, strings.Join(affected, " "), name)
	}
}
