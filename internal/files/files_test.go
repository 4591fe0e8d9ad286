package files

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReadersSeeOnlyWholeFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "file")
	contents := []string{strings.Repeat("a", 1<<16), strings.Repeat("b", 1<<15)}
	var writers sync.WaitGroup
	for _, content := range contents {
		writers.Go(func() {
			for range 50 {
				assert.NoError(t, WriteAtomic(path, []byte(content)))
				read, err := os.ReadFile(path)
				assert.NoError(t, err)
				assert.True(t, string(read) == contents[0] || string(read) == contents[1], "%d bytes", len(read))
			}
		})
	}
	writers.Wait()
}

func TestFailedWriteLeavesNothingBehind(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "taken"), 0o777))
	require.Error(t, WriteAtomic(filepath.Join(dir, "taken"), []byte("content")))
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, entries, 1)
}
