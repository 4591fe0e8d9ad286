package frozen

// Running racerepro as a user does: a binary, in a module of the user's own.

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/mod/modfile"

	"github.com/racerepro/racerepro/internal/testenv"
)

const (
	checkout       = "../.."
	checkoutModule = "github.com/racerepro/racerepro"
)

// The exit statuses.
const (
	clean      = 0
	failure    = 1
	trouble    = 2
	unanswered = 3
)

var binary string

func TestMain(m *testing.M) {
	scratch, err := os.MkdirTemp("", "frozen")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer func() { _ = os.RemoveAll(scratch) }() // nothing depends on it
	binary = filepath.Join(scratch, "racerepro")
	m.Run()
}

var buildBinary = sync.OnceValue(func() error {
	if out, err := exec.Command("go", "build", "-o", binary, checkoutModule+"/cmd/racerepro").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return listSources()
})

// listSources makes go test drop a cached result when the code changes, though none of it is imported here.
func listSources() error {
	var problems []error
	for _, dir := range []string{"checkers", "cmd", "internal", "runtime", "sched"} {
		problems = append(problems, fs.WalkDir(os.DirFS(checkout), dir, func(_ string, _ fs.DirEntry, err error) error { return err }))
	}
	return errors.Join(problems...)
}

// module is a copy of a module in testdata.
type module struct {
	dir string
	env []string
}

// copyModule makes the copy import this checkout, with the checkout's own versions of other modules.
func copyModule(t *testing.T, name string) module {
	t.Helper()
	testenv.Need(t, "linux/amd64, where the samples were made", runtime.GOOS == "linux" && runtime.GOARCH == "amd64")
	require.NoError(t, buildBinary())
	m := module{dir: t.TempDir()}
	require.NoError(t, os.CopyFS(m.dir, os.DirFS(filepath.Join("testdata", name))))
	root, err := filepath.Abs(checkout)
	require.NoError(t, err)

	frozen, joined := parseGoMod(t, m.dir), parseGoMod(t, root)
	require.NoError(t, errors.Join(
		joined.AddModuleStmt(frozen.Module.Mod.Path),
		joined.AddGodebug("default", "go"+frozen.Go.Version),
		joined.AddRequire(checkoutModule, "v0.0.0"),
		joined.AddReplace(checkoutModule, "", root, ""),
	))
	m.write(t, "go.mod", modfile.Format(joined.Syntax))
	m.write(t, "go.sum", readFile(t, filepath.Join(root, "go.sum")))
	return m
}

func parseGoMod(t *testing.T, dir string) *modfile.File {
	t.Helper()
	file, err := modfile.Parse("go.mod", readFile(t, filepath.Join(dir, "go.mod")), nil)
	require.NoError(t, err)
	return file
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}

func (m module) path(name string) string { return filepath.Join(m.dir, filepath.FromSlash(name)) }

func (m module) write(t *testing.T, name string, content []byte) {
	t.Helper()
	require.NoError(t, os.WriteFile(m.path(name), content, 0o666))
}

// with returns the module with more variables for its commands.
func (m module) with(env ...string) module {
	m.env = slices.Concat(m.env, env)
	return m
}

// command leaves out the caller's own settings, but for where the caches are.
func (m module) command(t *testing.T, program string, args ...string) *exec.Cmd {
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "RACEREPRO_") && name != "RACEREPRO_CACHE" || strings.HasPrefix(name, "GIT_") ||
			slices.Contains([]string{"GITHUB_ACTIONS", "GOFLAGS", "NO_COLOR"}, name)
	})
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = m.dir, slices.Concat(inherited, []string{"GOWORK=off", "PWD=" + m.dir}, m.env)
	return cmd
}

// outcome is how a command ended.
type outcome struct {
	status         int
	stdout, stderr string
}

func (o outcome) String() string { return o.stdout + o.stderr }

func (m module) run(t *testing.T, program string, args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := m.command(t, program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(t, err)
	}
	return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// expect runs a program that must end with the given status.
func (m module) expect(t *testing.T, status int, program string, args ...string) outcome {
	t.Helper()
	o := m.run(t, program, args...)
	require.Equal(t, status, o.status, "the exit status of %s %s\n%s", filepath.Base(program), strings.Join(args, " "), o)
	return o
}

// racerepro runs a command line, split at spaces, that must end with the given status.
func (m module) racerepro(t *testing.T, status int, line string) outcome {
	t.Helper()
	return m.expect(t, status, binary, strings.Fields(line)...)
}

func (m module) goEnv(t *testing.T, name string) string {
	t.Helper()
	return strings.TrimSpace(m.expect(t, clean, "go", "env", name).stdout)
}

func needRaceDetector(t *testing.T) {
	t.Helper()
	testenv.Need(t, "a C compiler", testenv.Cgo())
}
