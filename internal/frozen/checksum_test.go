package frozen

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// checksums has a line for each folder in testdata. A line, once released, never changes.
var checksums = map[string]string{
	"format1":  "4ddd6692a231c1f8bdf669f797488e44f6c6a478dbd48f48fe2f63683b70dcda",
	"format2":  "da495ff1f59b587db01d030faf992350a814c3d5b3442d47118394a296bb8037",
	"release1": "0637b0da94ac31b461595b888594cbe34fc658d0deb36069ebb3deb0cc85a1b6",
	"release2": "eda6cb09caa16537b71d2dac21257846c641c2fbabe08bdaed55f5c18679cb91",
}

func checksum(t *testing.T, dir string) string {
	t.Helper()
	var listing []byte
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			listing = fmt.Appendf(listing, "%x  %s\n", sha256.Sum256(readFile(t, filepath.Join(dir, name))), name)
		}
		return err
	}))
	return fmt.Sprintf("%x", sha256.Sum256(listing))
}

func TestNothingFrozenHasChanged(t *testing.T) {
	entries, err := os.ReadDir("testdata")
	require.NoError(t, err)
	found := map[string]string{}
	for _, entry := range entries {
		found[entry.Name()] = checksum(t, filepath.Join("testdata", entry.Name()))
	}
	assert.Equal(t, checksums, found, "a file in testdata was edited, added, removed or recorded again. "+
		"These files stand for what users have kept: restore them with git, and put new samples in a new folder")
}
