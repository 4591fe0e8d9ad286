package verify

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPruneBlanksWhatTheCompilerBlames(t *testing.T) {
	const text = `package p
import (
	"fmt"
	"testing"
)
func TestNew(t *testing.T) {
	fmt.Print(missing)
}
func TestOld(t *testing.T) {}
func TestMain(m *testing.M) {}
`
	path := lines(t, "p_test.go", text)(1).File
	pruned, err := prune(filepath.Dir(path), "# p\n./p_test.go:7:12: undefined: missing\np/p_test.go:3:2: \"fmt\" imported and not used")
	require.NoError(t, err)
	require.True(t, pruned)
	left, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, `package p import ( "testing" ) func TestOld(t *testing.T) {} func TestMain(m *testing.M) {}`, strings.Join(strings.Fields(string(left)), " "))
	assert.Contains(t, strings.Split(string(left), "\n")[8], "TestOld", "lines keep their numbers")

	for _, hopeless := range []string{"./p_test.go:10:1: in TestMain", "./p_test.go:7:1: blank already", "./p.go:1:1: not a test"} {
		pruned, err = prune(filepath.Dir(path), hopeless)
		require.NoError(t, err)
		assert.False(t, pruned, hopeless)
	}
}
