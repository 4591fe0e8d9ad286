package verify

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/files"
	"github.com/racerepro/racerepro/internal/testenv"
)

type contents = map[string]string

// repo is a repository for a test to change.
type repo struct {
	t   *testing.T
	dir string
}

func committed(t *testing.T, first contents) repo {
	_, err := exec.LookPath("git")
	testenv.Need(t, "git", err == nil)
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	_, err = leaveHook() // these tests may be run by one
	require.NoError(t, err)
	r := repo{t, resolved(t.TempDir())}
	r.write(first)
	r.git("init", "add .", "commit -m base")
	return r
}

func (r repo) git(commands ...string) {
	const settings = "-c user.name=test -c user.email=test@example.com -c protocol.file.allow=always "
	for _, command := range commands {
		_, err := git(r.t.Context(), r.dir, nil, strings.Fields(settings+command)...)
		require.NoError(r.t, err, command)
	}
}

func (r repo) write(all contents) {
	for name, text := range all {
		require.NoError(r.t, files.WriteAtomic(filepath.Join(r.dir, name), []byte(text)))
	}
}

// layOut returns the files of a version of HEAD, with "link" for a link.
func (r repo) layOut(v version, embedded map[string]bool) contents {
	t := r.t
	found, err := findRepository(t.Context(), r.dir)
	require.NoError(t, err)
	working := &workingTree{repository: found, embedded: embedded}
	working.kept, working.ignored, err = found.workingFiles(t.Context())
	require.NoError(t, err)
	c, err := checkOut(t.Context(), working, "HEAD", t.TempDir())
	require.NoError(t, err)
	edits, err := working.since(c.root())
	require.NoError(t, err)
	require.NoError(t, c.borrow(edits, borrowed[v]))
	all := contents{}
	require.NoError(t, fs.WalkDir(os.DirFS(c.root()), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(name, ".git") {
			return err
		}
		text := []byte("link")
		if entry.Type().IsRegular() {
			text, err = os.ReadFile(filepath.Join(c.root(), name))
		}
		all[name] = string(text)
		return err
	}))
	return all
}

func TestWhatEachVersionBorrows(t *testing.T) {
	base := contents{"a.go": "old", "a_test.go": "old", "gone_test.go": "old", "testdata/gone": "old", "gone.txt": "old", "in.txt": "old", "embedded": "old"}
	r := committed(t, base)
	r.git("rm gone_test.go testdata/gone gone.txt")
	now := contents{"a.go": "new", "b.go": "new", "a_test.go": "new", "in.txt": "new", "embedded": "new", "fixtures/x": "new", "helper/h.go": "new"}
	r.write(now)
	embedded := map[string]bool{"embedded": true, "in.txt": false}

	assert.Equal(t, base, r.layOut(asCommitted, embedded))
	assert.Equal(t, now, r.layOut(withEverything, embedded))
	assert.Equal(t, contents{
		"a.go": "old", "embedded": "old", "gone.txt": "old", "a_test.go": "new", "in.txt": "new", "fixtures/x": "new", "helper/h.go": "new",
	}, r.layOut(withNewTests, embedded))
}

func TestTheBaseHasItsOwnAttributes(t *testing.T) {
	r := committed(t, contents{"a.txt": "a\n", "sub/b.txt": "b\n", "sub/.gitattributes": "b.txt eol=crlf"})
	r.git("rm sub/.gitattributes")
	r.write(contents{".gitattributes": "a.txt eol=crlf"})
	assert.Subset(t, r.layOut(asCommitted, nil), contents{"a.txt": "a\n", "sub/b.txt": "b\r\n"})
}

func TestTheBaseHasItsOwnSubmodules(t *testing.T) {
	library, r := committed(t, contents{"lib.go": "old"}), committed(t, contents{"a.go": "old"})
	r.git("submodule add "+library.dir+" lib", "commit -m library")
	r.write(contents{"lib/lib.go": "new", "lib/in.txt": "new"})
	r.git("-C lib commit -am newer")
	assert.Equal(t, contents{"a.go": "old", "lib/lib.go": "old", "lib/in.txt": "new"}, r.layOut(withNewTests, nil))

	r.git("rm -f lib")
	assert.Equal(t, contents{"a.go": "old", "lib/lib.go": "old"}, r.layOut(asCommitted, nil))
}

func TestIgnoredFoldersAreCopiedOnlyToBeEmbedded(t *testing.T) {
	r := committed(t, contents{".gitignore": "dist\ncache\n*.pb.go", "dist/js/app.js": "x", "cache/big": "x", "a.pb.go": "x"})
	assert.Equal(t, contents{"dist/js/app.js": "x", "cache": "link", "a.pb.go": "x"}, r.layOut(asCommitted, map[string]bool{"dist/js/app.js": true}))
}

func TestNothingIsWrittenThroughALink(t *testing.T) {
	outside := t.TempDir()
	r := committed(t, contents{"a.go": "old"})
	require.NoError(t, os.Symlink(outside, filepath.Join(r.dir, "data")))
	r.git("add data", "commit -m link", "rm data")
	r.write(contents{"data/in.txt": "new"})
	assert.Equal(t, contents{"a.go": "old", "data/in.txt": "new"}, r.layOut(withNewTests, nil))
	assert.NoFileExists(t, filepath.Join(outside, "in.txt"))
}

func TestAHooksVariablesAreIgnored(t *testing.T) {
	other, r := committed(t, contents{"other.go": "old"}), committed(t, contents{"a.go": "old"})
	t.Setenv("GIT_DIR", filepath.Join(other.dir, ".git"))
	t.Setenv("GIT_WORK_TREE", other.dir)
	t.Setenv("GIT_INDEX_FILE", ".git/next-index.lock")
	assert.Equal(t, contents{"a.go": "old"}, r.layOut(withNewTests, nil))
	assert.Empty(t, os.Getenv("GIT_DIR"), "tests must not see it either")
}

func TestGitDirCountsWhereThereIsNoRepository(t *testing.T) {
	r := committed(t, contents{"a.go": "old"})
	elsewhere := filepath.Join(t.TempDir(), "history")
	require.NoError(t, os.Rename(filepath.Join(r.dir, ".git"), elsewhere))
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(r.dir))
	t.Setenv("GIT_DIR", elsewhere)
	assert.Equal(t, contents{"a.go": "old"}, r.layOut(withNewTests, nil))
}
