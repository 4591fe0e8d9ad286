package gen

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

func generate(t *testing.T, pkg, name string) (string, error) {
	test, err := Test(t.Context(), Request{Dir: "testdata/kinds", Package: pkg, Name: name})
	return string(test), err
}

func TestWhatIsPrintedCompiles(t *testing.T) {
	dir, err := filepath.Abs("testdata/kinds")
	require.NoError(t, err)
	overlay := map[string][]byte{}
	for _, c := range []struct {
		pkg, name string
		has       []string
	}{
		{".", "NewMap", []string{
			"kinds.NewMap[int, int](2)", "Get(ctx context.Context, key int) (value int, ok bool)", "panic(err)",
			"Dump: there are no values for its argument of type io.Writer", "Peek: this package cannot name kinds.secret",
		}},
		{".", "NewSorted", []string{"Add([]int)", "return &v"}},
		{".", "NewHeap", []string{"(time.Minute)", ") Less("}},
		{".", "Pool", []string{") Reset() {}"}},
		{".", "Zero", []string{"return new(kinds.Zero)", "Has(key.Key) bool", "Unlock: it comes from an embedded lock"}},
		{".", "Open", []string{`kinds.Open(t.TempDir(), filepath.Join(t.TempDir(), "a"), slog.Default())`}},
		{".", "newHidden", []string{"package kinds\n", "return newHidden()"}},
		{"sync/atomic", "Pointer", []string{"package kinds_test\n", "new(atomic.Pointer[int])"}},
	} {
		test, err := generate(t, c.pkg, c.name)
		require.NoError(t, err, c.name)
		for _, text := range c.has {
			require.Contains(t, test, text)
		}
		overlay[filepath.Join(dir, "for"+c.name+"_test.go")] = []byte(test)
	}
	loaded, err := packages.Load(&packages.Config{Dir: dir, Tests: true, Overlay: overlay, Mode: packages.NeedTypes | packages.NeedSyntax | packages.NeedImports}, ".")
	require.NoError(t, err)
	require.Greater(t, len(loaded), 2, "with the tests")
	require.Zero(t, packages.PrintErrors(loaded))
}

func TestBadRequestsSayWhy(t *testing.T) {
	for _, c := range [][3]string{
		{".", "New", "has no New; it has NewHeap, NewMap, NewSorted"},
		{".", "Number", "returns nothing that has methods"},
		{".", "Heap", "is an interface"},
		{".", "Bare", "kinds.Bare has no method that can be called"},
		{"./absent", "New", "absent"},
		{"container/...", "New", "matches 3 packages"},
	} {
		_, err := generate(t, c[0], c[1])
		require.ErrorContains(t, err, c[2])
	}
}
