package known

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
)

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	return path
}

func TestFileReadsAsPeopleSaveIt(t *testing.T) {
	const line = "0123456789ab  assertion  example.com/p TestA/#01 a_test.go:7"
	wide := "\xff\xfe" + strings.Join(strings.Split(line+"\r\n", ""), "\x00") + "\x00"
	for name, text := range map[string]string{
		"no last newline":   line,
		"CRLF and a BOM":    "\ufeff" + line + "\r\n",
		"UTF-16":            wide,
		"comments":          "\n  # old bugs\n\n" + line + "  # see the tracker # twice\n",
		"no space before #": line + "#old",
		"tabs and case":     "\t0123456789AB\tAssertion\texample.com/p\tTestA/#01\ta_test.go:7 \n",
	} {
		f, err := Load(write(t, FileName, text), true)
		require.NoError(t, err, name)
		require.Len(t, f.Entries, 1, name)
		f.Entries[0].Line = 0
		assert.Equal(t, Entry{ID: "0123456789ab", Kind: finding.Assertion, Package: "example.com/p", Test: "TestA/#01", Place: "a_test.go:7"}, f.Entries[0], name)
	}
}

func TestLineThatCannotBeReadIsNamed(t *testing.T) {
	for _, line := range []string{"flaky, ask later", "0123456789a leak", "0123456789ab because", "<<<<<<< HEAD"} {
		_, err := Load(write(t, FileName, "# old bugs\n\n"+line), true)
		assert.ErrorContains(t, err, FileName+":3: ", line)
	}
}

func TestOnlyAFileThatWasNamedMustExist(t *testing.T) {
	path := filepath.Join(t.TempDir(), FileName)
	_, err := Load(path, false)
	require.NoError(t, err)
	_, err = Load(path, true)
	require.ErrorIs(t, err, os.ErrNotExist)
}

func TestAcceptedWarningIsNewOnceItIsAFailure(t *testing.T) {
	f, err := Load(write(t, FileName, "0123456789ab leak Warning#a janitor\nba9876543210#ours\n"), true)
	require.NoError(t, err)
	assert.True(t, f.Accepts("0123456789ab", finding.Warning))
	assert.False(t, f.Accepts("0123456789ab", finding.Failure))
	assert.True(t, f.Accepts("ba9876543210", finding.Warning))
	assert.True(t, f.Accepts("ba9876543210", finding.Failure))
	assert.False(t, f.Accepts("000000000000", finding.Warning))
}

func TestAddKeepsWhatPeopleWrote(t *testing.T) {
	const old = "\ufeff# ours\r\n0123456789ab leak # a janitor"
	path := write(t, FileName, old)
	entry := Entry{ID: "ba9876543210", Kind: finding.Panic, Package: "p", Test: "TestB", Place: "b.go:3"}
	added, err := Add(path, []Entry{{ID: "0123456789ab", Kind: finding.Leak}, entry, entry})
	require.NoError(t, err)
	assert.Equal(t, 1, added)
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, old+"\r\n"+entry.String()+"\r\n", string(content))
}

func TestFileIsBesideTheNearestGoMod(t *testing.T) {
	root := filepath.Dir(write(t, "go.mod", "module m"))
	assert.Equal(t, filepath.Join(root, FileName), Beside(filepath.Join(root, "a", "b")))
}

func TestEveryKindThatIsAddedCanBeRead(t *testing.T) {
	var entries []Entry
	for _, kind := range append([]finding.Kind{finding.Unreached}, finding.Kinds...) {
		entries = append(entries, Entry{ID: Hash(string(kind)), Kind: kind, OnlyWarning: true})
	}
	path := filepath.Join(t.TempDir(), FileName)
	_, err := Add(path, entries)
	require.NoError(t, err)
	f, err := Load(path, true)
	require.NoError(t, err)
	assert.Len(t, f.Entries, len(entries))
}
