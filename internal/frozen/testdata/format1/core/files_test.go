package core

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"example.com/format1/witness"
)

// Temporary names, file times and the order of a raw listing are the machine's, so they are left out.
func probeFiles(parent string) string {
	dir, err := os.MkdirTemp(parent, "probe")
	if err != nil {
		return err.Error()
	}
	draft, final := filepath.Join(dir, "draft"), filepath.Join(dir, "final")
	_, missing := os.Stat(final)
	written := errors.Join(os.WriteFile(draft, []byte("text"), 0o600), os.Rename(draft, final), os.Mkdir(draft, 0o700))
	text, read := os.ReadFile(final)
	entries, listed := os.ReadDir(dir)
	folder, err := os.Open(dir)
	if err != nil {
		return err.Error()
	}
	names, named := folder.Readdirnames(0)
	slices.Sort(names)
	problems := errors.Join(written, read, listed, named, folder.Close(), os.RemoveAll(dir))
	return fmt.Sprint(errors.Is(missing, fs.ErrNotExist), string(text), len(entries), names, problems)
}

func TestFiles(t *testing.T) {
	dir := t.TempDir()
	witness.Pair(t, timed(func() string { return probeFiles(dir) }))
}
