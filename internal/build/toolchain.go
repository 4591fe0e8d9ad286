// Package build makes hooked test binaries with the user's own Go.
package build

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/files"
	"github.com/racerepro/racerepro/internal/goflags"
	"github.com/racerepro/racerepro/runtime/overlay"
)

// Toolchain is the Go that the go command picks in one folder.
type Toolchain struct {
	overlay.Target
	// Dir is where the go command runs.
	Dir string
	// Relocated says that Root is a link to a toolchain in the module cache, where no overlay may reach.
	Relocated bool
	ModCache  string

	command string
	env     []string
	goflags goflags.List
	cache   string
	// caches holds what lendCaches adds to the environment.
	caches []string
}

// Find asks the go command in dir about itself, and refuses a version without hooks.
func Find(ctx context.Context, dir string, env []string) (*Toolchain, error) {
	command, err := exec.LookPath("go")
	if err != nil {
		return nil, fmt.Errorf("racerepro needs the go command: %w", err)
	}
	t := &Toolchain{Dir: dir, command: command, env: env}
	// GOFLAGS may hold flags of go env itself.
	out, err := t.runWith(ctx, env, "env", "-json", "-changed=false", "-u=false", "-w=false", "GOROOT", "GOVERSION", "GOOS", "GOARCH", "GOMODCACHE", "GOCACHE", "GOFLAGS")
	if err != nil {
		return nil, err
	}
	var values map[string]string
	if err := json.Unmarshal(out, &values); err != nil {
		return nil, fmt.Errorf("cannot read the output of go env: %w", err)
	}
	t.Target = overlay.Target{Root: values["GOROOT"], Version: values["GOVERSION"], OS: values["GOOS"], Arch: values["GOARCH"]}
	t.ModCache = values["GOMODCACHE"]
	if t.goflags, err = goflags.Parse(values["GOFLAGS"]); err != nil {
		return nil, err
	}
	if err := t.Check(); err != nil {
		return nil, err
	}
	if t.cache, err = files.CacheDir(); err != nil {
		return nil, err
	}
	t.lendCaches(values["GOCACHE"])
	if files.Within(t.ModCache, t.Root) {
		err = t.relocate()
	}
	return t, err
}

// lendCaches gives the go command the folders that it has none for, as when HOME is unset.
func (t *Toolchain) lendCaches(buildCache string) {
	if buildCache == "" || buildCache == "off" {
		t.caches = append(t.caches, "GOCACHE="+filepath.Join(t.cache, "go-build"))
	}
	if t.ModCache == "" {
		path := filepath.Join(t.cache, "_gopath")
		t.ModCache = filepath.Join(path, "pkg", "mod")
		t.caches = append(t.caches, "GOPATH="+path)
	}
}

func (t *Toolchain) relocate() error {
	link := filepath.Join(t.cache, fmt.Sprintf("goroot-%.6x", sha256.Sum256([]byte(t.Root))))
	err := os.Symlink(t.Root, link)
	if target, _ := os.Readlink(link); err != nil && target != t.Root { // a copy of the cache may have a folder there
		err = errors.Join(os.RemoveAll(link), os.Symlink(t.Root, link))
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("cannot link to the downloaded toolchain: %w", err)
	}
	t.Root, t.Relocated = link, true
	t.command = filepath.Join(link, "bin", filepath.Base(t.command))
	t.env = append(slices.Clone(t.env), "GOROOT="+link, "GOTOOLCHAIN=local")
	return nil
}

// Source returns GOROOT/src as it appears in stack frames.
func (t *Toolchain) Source() string { return filepath.ToSlash(filepath.Join(t.Root, "src")) }

// ownEnv returns the environment of racerepro's own go commands. One that is killed leaves its work folder
// behind, as do the linker and the C compiler, so they all work in scratch.
func (t *Toolchain) ownEnv(scratch string) []string {
	return slices.Concat(t.env, t.caches, []string{blankGoFlags, "PWD=" + t.Dir, "GOTMPDIR=" + scratch, "TMPDIR=" + scratch})
}

func (t *Toolchain) runIn(ctx context.Context, scratch string, args ...string) ([]byte, error) {
	return t.runWith(ctx, t.ownEnv(scratch), args...)
}

// runWith returns the go command's standard output. Its error holds the command's own message.
func (t *Toolchain) runWith(ctx context.Context, env []string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, t.command, args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = t.Dir, &stderr, time.Second
	cmd.Env = append(slices.Clone(env), "PWD="+t.Dir)
	// Unlike a kill, this lets it wait for the compilers that it has started. Windows has only the kill, after WaitDelay.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	out, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && stderr.Len() > 0:
		return nil, errors.New(strings.TrimSpace(stderr.String()))
	case err != nil:
		return nil, fmt.Errorf("go %s: %w %s", args[0], err, bytes.TrimSpace(out))
	}
	return out, nil
}

// TestEnv returns the environment that go test gives a test binary.
func (t *Toolchain) TestEnv() []string {
	path := filepath.Join(t.Root, "bin")
	for _, entry := range t.env {
		if name, value, _ := strings.Cut(entry, "="); strings.EqualFold(name, "PATH") && value != "" {
			path = filepath.Join(t.Root, "bin") + string(filepath.ListSeparator) + value
		}
	}
	return append(slices.Clone(t.env), "PATH="+path)
}
