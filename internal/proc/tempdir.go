package proc

// The tests' temporary folders. Each process has its own, since a run that is abandoned half way cannot
// remove its files.

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

// newTempDir makes a folder in parent, or where go test would if that is empty. Its name is as short as
// can be, since tests put Unix sockets there, whose paths hold only 108 bytes.
func newTempDir(parent string) (string, error) {
	prefix, names := "", int64(36)
	if parent == "" {
		prefix, names = "r", 36*36*36
	}
	parent, err := filepath.Abs(cmp.Or(parent, os.Getenv("GOTMPDIR"), os.TempDir()))
	if err != nil {
		return "", err
	}
	for ; ; names *= 2 {
		dir := filepath.Join(parent, prefix+strconv.FormatInt(rand.Int64N(names), 36))
		if err := os.Mkdir(dir, 0o700); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
	}
}

// removeTempDir also removes the folders that a test has made read-only, and would have unlocked at its end.
func removeTempDir(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	// There is nothing more to try for what fails here.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}

// NewGuardedDir makes a temporary folder that the caller removes before ctx ends. If the process dies
// first, a shell that waits for just that removes it.
//
// It is for a test's own process, which Ctrl-C or the timeout of go test ends with no deferred call, and
// whose signals are the test's to handle. Where there is no shell, the folder is an ordinary one.
func NewGuardedDir(ctx context.Context) (string, error) {
	dir, err := newTempDir("")
	if err != nil {
		return "", err
	}
	// The workers die at the same moment, and may add a last file.
	const script = `read _; for try in 1 2 3; do command -p chmod -R u+rwx "$0"; command -p rm -rf "$0" && break; done 2>/dev/null`
	guard := exec.CommandContext(ctx, "/bin/sh", "-c", script, dir)
	guard.Stdout = os.Stdout // go test waits until all have closed that
	detach(guard)
	if _, err := guard.StdinPipe(); err == nil && guard.Start() == nil {
		context.AfterFunc(ctx, func() { _ = guard.Wait() }) // ctx has killed it
	}
	return dir, nil
}
