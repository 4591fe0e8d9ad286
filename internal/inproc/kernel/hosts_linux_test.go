package kernel

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/racerepro/racerepro/internal/inproc/hosts"
)

// everyCut does the work again for each way to answer a power cut's questions. It returns the distinct
// trees that are left, in short, with the words of the first cut that left each.
func everyCut(t *testing.T, work func(m *machine)) map[string]string {
	type question struct{ answer, n int }
	temp, outcomes := t.TempDir(), map[string]string{}
	for script := []question{}; ; script[len(script)-1].answer++ {
		m, asked := newMachine(t, temp), 0
		work(m)
		lost := m.cut(func(n int) int {
			if asked == len(script) {
				script = append(script, question{0, n})
			}
			asked++
			return script[asked-1].answer
		})
		if tree := inShort(m.tree()); outcomes[tree] == "" {
			outcomes[tree] = lost
		}
		m.end()
		for len(script) > 0 && script[len(script)-1].answer == script[len(script)-1].n-1 {
			script = script[:len(script)-1]
		}
		if len(script) == 0 {
			return outcomes
		}
	}
}

// inShort gives each file's length and the first byte of each of its sectors, as in "log:700:a_". A zero is "_".
func inShort(tree map[string]string) string {
	var files []string
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		content, firsts := tree[name], ""
		for at := 0; at < len(content); at += sectorSize {
			firsts += strings.ReplaceAll(content[at:at+1], "\x00", "_")
		}
		if content == isFolder {
			files = append(files, name+isFolder)
		} else {
			files = append(files, fmt.Sprintf("%s:%d:%s", name, len(content), firsts))
		}
	}
	return strings.Join(files, " ")
}

func repeated(letter string, n int) string { return strings.Repeat(letter, n) }

func TestEveryOutcomeOfAPowerCut(t *testing.T) {
	for name, c := range map[string]struct {
		work func(m *machine)
		want map[string]string
	}{
		"an append": {
			func(m *machine) { m.write(m.save("log", ""), repeated("a", 700)) },
			map[string]string{
				"log:700:aa": "",
				"log:700:_a": "512 bytes written at offset 0 of log",
				"log:700:a_": "188 bytes written at offset 512 of log",
				"log:700:__": "700 bytes written at offset 0 of log",
				"log:512:a":  "the last 188 bytes of log",
				"log:512:_":  "the last 188 bytes of log, 512 bytes written at offset 0 of log",
				"log:0:":     "all 700 bytes of log",
			},
		},
		"a rename without its data": {
			func(m *machine) {
				m.save("conf", "old")
				m.write(m.open("tmp", unix.O_CREAT|unix.O_WRONLY), "newer")
				m.rename("tmp", "conf")
				m.sync(".")
			},
			map[string]string{"conf:5:n": "", "conf:5:_": "5 bytes written at offset 0 of conf", "conf:0:": "all 5 bytes of conf"},
		},
		"a rename whose folder is not synced": {
			func(m *machine) {
				m.save("conf", "old")
				m.save("tmp", "newer")
				m.rename("tmp", "conf")
			},
			map[string]string{"conf:5:n": "", "conf:3:o tmp:5:n": "the rename of tmp to conf"},
		},
		"a rotation keeps the old file": {
			func(m *machine) {
				m.save("log", "x")
				m.rename("log", "old")
				m.open("log", unix.O_CREAT)
			},
			map[string]string{"log:0: old:1:x": "", "old:1:x": "the creation of log", "log:1:x": "the rename of log to old, the creation of log"},
		},
		"a move into a new folder keeps the file": {
			func(m *machine) {
				m.save("f", "x")
				m.mkdir("d")
				m.rename("f", "d/f")
			},
			map[string]string{"d/ d/f:1:x": "", "d/ f:1:x": "the rename of f to d/f", "f:1:x": "the creation of d, the rename of f to d/f"},
		},
		"a synced file in a folder that is not": {
			func(m *machine) {
				m.mkdir("d")
				m.save("d/f", "x")
			},
			map[string]string{"d/ d/f:1:x": "", "": "the creation of d"},
		},
		"a truncation by name": {
			func(m *machine) {
				m.save("f", repeated("a", 600))
				m.call(unix.SYS_TRUNCATE, "f", 0)
			},
			map[string]string{"f:0:": "", "f:512:a": "the truncation of f", "f:600:aa": "the truncation of f"},
		},
		"a failed sync, and a later one": {
			func(m *machine) {
				fd := m.save("log", "")
				m.write(fd, repeated("a", 1024))
				m.strike = 1
				_, errno := m.try(unix.SYS_FSYNC, fd)
				require.Equal(m.t, unix.EIO, errno)
				m.call(unix.SYS_PWRITE64, fd, []byte("b"), 1, 512)
				m.call(unix.SYS_FSYNC, fd)
			},
			map[string]string{"log:1024:_b": "512 bytes written at offset 0 of log before a sync that failed"},
		},
		"a folder's failed sync, and a later one": {
			func(m *machine) {
				m.mkdir("d")
				m.strike = 1
				_, errno := m.try(unix.SYS_FSYNC, m.open(".", unix.O_RDONLY))
				require.Equal(m.t, unix.EIO, errno)
				m.sync(".")
			},
			map[string]string{"d/": ""},
		},
		"a cut in the middle of a write under O_SYNC": {
			func(m *machine) {
				m.save("f", "a")
				m.atPause = func() bool { return false }
				m.write(m.call(unix.SYS_DUP, m.open("f", unix.O_WRONLY|unix.O_SYNC)), "b")
			},
			map[string]string{"f:1:b": "", "f:1:a": "1 byte written at offset 0 of f"},
		},
		"a mapping that is made writable, and not synced by MS_ASYNC": {
			func(m *machine) {
				fd := m.save("f", "a")
				mapped := m.mmap(fd, 1, unix.PROT_READ)
				m.call(unix.SYS_CLOSE, fd)
				m.call(unix.SYS_MPROTECT, mapped, 1, unix.PROT_WRITE)
				mapped[0] = 'b'
				m.call(unix.SYS_MSYNC, mapped, 1, unix.MS_ASYNC)
			},
			map[string]string{"f:1:b": "", "f:1:a": "1 byte written at offset 0 of f"},
		},
		"a copy in the kernel": {
			func(m *machine) {
				m.call(unix.SYS_COPY_FILE_RANGE, m.save("from", "b"), make([]byte, 8), m.save("to", "a"), make([]byte, 8), 1<<30, 0)
			},
			map[string]string{"from:1:b to:1:b": "", "from:1:b to:1:a": "1 byte written at offset 0 of to"},
		},
		"syncfs": {
			func(m *machine) {
				fd := m.open("f", unix.O_CREAT|unix.O_WRONLY)
				m.write(fd, "a")
				m.call(unix.SYS_SYNCFS, fd)
			},
			map[string]string{"f:1:a": ""},
		},
		"the host's folder made anew": {
			func(m *machine) {
				m.call(unix.SYS_UNLINKAT, atCwd, ".", unix.AT_REMOVEDIR)
				m.mkdir(".")
				m.mkdir("d")
			},
			map[string]string{"d/": "", "": "the creation of d"},
		},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, everyCut(t, c.work)) })
	}
}

func TestAWriteFailsAfterNoneOrSomeOfItsBytes(t *testing.T) {
	m := testMachine(t)
	fd, data := m.save("log", "<"), []byte("abcdef")
	m.strike = 1
	_, errno := m.try(unix.SYS_WRITE, fd, data, len(data))
	assert.Equal(t, unix.EIO, errno)

	m.strike = 2
	assert.Equal(t, 3, m.call(unix.SYS_WRITE, fd, data, len(data)))
	_, errno = m.try(unix.SYS_WRITE, fd, data[3:], 3)
	assert.Equal(t, unix.ENOSPC, errno)

	m.write(fd, ">")
	assert.Equal(t, map[string]string{"log": "<abc>"}, m.tree())
	assert.Equal(t, []string{"a write to log fails with EIO, and writes nothing", "a write to log fails with ENOSPC after 3 of 6 bytes"}, m.said)
}

func TestAPowerCutChangesNothingOffTheDisk(t *testing.T) {
	m, outside := testMachine(t), t.TempDir()
	away := func(name string) []byte { return append([]byte(filepath.Join(outside, name)), 0) }
	require.NoError(t, os.WriteFile(filepath.Join(outside, "shared"), []byte("old"), 0o600))

	m.call(unix.SYS_SYMLINKAT, away(""), atCwd, "door")
	m.write(m.open("door/behind", unix.O_CREAT|unix.O_WRONLY), "new")
	m.call(unix.SYS_SYMLINKAT, away("target"), atCwd, "dangling")
	m.write(m.open("dangling", unix.O_CREAT|unix.O_WRONLY), "new")
	m.call(unix.SYS_LINKAT, atCwd, away("shared"), atCwd, "linked in", 0)
	m.write(m.open("linked in", unix.O_WRONLY), "new")

	m.mkdir("d")
	m.write(m.open("d/f", unix.O_CREAT|unix.O_WRONLY), "new")
	m.call(unix.SYS_RENAMEAT, atCwd, "d", atCwd, away("moved"))
	m.call(unix.SYS_SYMLINKAT, away("moved"), atCwd, "d")
	m.write(m.open("own", unix.O_CREAT|unix.O_WRONLY), "new")
	m.call(unix.SYS_LINKAT, atCwd, "own", atCwd, away("linked out"), 0)

	assert.Equal(t, "the creation of d, the creation of own", m.cut(most))
	for _, name := range []string{"behind", "target", "shared", "moved/f", "linked out"} {
		content, err := os.ReadFile(filepath.Join(outside, name))
		require.NoError(t, err)
		assert.Equal(t, "new", string(content), name)
	}
}

func TestAFileThatIsMovedOntoTheDiskIsPartOfIt(t *testing.T) {
	m, outside := testMachine(t), filepath.Join(t.TempDir(), "f")
	require.NoError(t, os.WriteFile(outside, []byte("old"), 0o600))
	m.call(unix.SYS_RENAMEAT, atCwd, append([]byte(outside), 0), atCwd, "f")
	m.sync(".")
	m.write(m.open("f", unix.O_WRONLY), "new")
	m.cut(most)
	assert.Equal(t, map[string]string{"f": "old"}, m.tree())
}

func TestAPowerCutSaysWhatItCouldNotReach(t *testing.T) {
	m := testMachine(t)
	require.NoError(t, os.WriteFile(m.path("unseen"), []byte("x"), 0o600))
	_, spared := m.process.PowerCut(m.host)
	assert.Equal(t, "unseen", spared)

	m.open("a", unix.O_CREAT)
	m.rename("a", "b")
	require.NoError(t, os.Remove(m.path("b")))
	m.outcome = most
	m.process.PowerCut(m.host)
	assert.ErrorIs(t, m.process.DiskTrouble(), os.ErrNotExist)
}

func TestAKillFreesDescriptorsMappingsAndLocks(t *testing.T) {
	m := testMachine(t)
	descriptors := countDescriptors()
	fd := m.save("f", repeated("a", 3*os.Getpagesize()))
	m.call(unix.SYS_FLOCK, fd, unix.LOCK_EX)
	m.call(unix.SYS_FCNTL, fd, unix.F_DUPFD_CLOEXEC, 0)
	mapped := m.mmap(fd, 3*os.Getpagesize(), unix.PROT_READ|unix.PROT_WRITE)
	mapped[0] = 'b'
	m.call(unix.SYS_MUNMAP, mapped[os.Getpagesize():], 1)
	m.kill()

	assert.Equal(t, descriptors, countDescriptors())
	listed, err := os.ReadFile("/proc/self/maps")
	require.NoError(t, err)
	assert.NotContains(t, string(listed), m.host.Dir)
	m.call(unix.SYS_FLOCK, m.open("f", unix.O_RDONLY), unix.LOCK_EX|unix.LOCK_NB)
	assert.Equal(t, "ba", m.tree()["f"][:2], "what it wrote stays")
}

func TestALargeFileCostsOnlyWhatIsWritten(t *testing.T) {
	const size, allowed = 64 << 20, 1 << 20
	m := testMachine(t)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	fd := m.save("wal", "")
	m.call(unix.SYS_FTRUNCATE, fd, size)
	mapped := m.mmap(fd, size, unix.PROT_READ|unix.PROT_WRITE)
	for i := range 3 {
		m.write(fd, "record")
		mapped[size/2+i] = 'x'
		m.call(unix.SYS_FDATASYNC, fd)
	}
	m.call(unix.SYS_FTRUNCATE, fd, 0)
	assert.Equal(t, "the truncation of wal", m.cut(most))
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(allowed))
}

func bytesRead(t *testing.T) (n int) {
	text, err := os.ReadFile("/proc/self/io")
	if err != nil {
		t.Skip(err)
	}
	_, err = fmt.Sscanf(string(text), "rchar: %d", &n)
	require.NoError(t, err)
	return n
}

// As a log does when it is opened: it reads its records, and cuts off the room behind them.
func TestRoomThatWasOnlyAllocatedIsNotRead(t *testing.T) {
	const size, records = 64 << 20, 256 << 10
	m := testMachine(t)
	fd := m.save("wal", "record")
	m.call(unix.SYS_FALLOCATE, fd, 0, 0, size)
	for at := int64(0); at < records; at += 4096 {
		_, err := unix.Pread(fd, make([]byte, 4096), at)
		require.NoError(t, err)
	}
	before := bytesRead(t)
	m.call(unix.SYS_FTRUNCATE, fd, len("record"))
	assert.Less(t, bytesRead(t)-before, size/4)
}

func TestAHostOfTheNextClusterGetsAnEmptyDisk(t *testing.T) {
	m := testMachine(t)
	m.save("f", "of the first")
	m.kill()
	m.process.DropDisks()
	m.host = &hosts.Host{Name: m.host.Name}
	require.NoError(t, m.process.AddDisk(m.host, 0))
	assert.Empty(t, m.tree())
}

func TestAHostWithoutADiskCanWriteNowhere(t *testing.T) {
	t.Chdir(t.TempDir())
	var process Process
	host := &hosts.Host{Name: "db"}
	require.Error(t, process.AddDisk(host, 0))
	assert.Error(t, os.MkdirAll(filepath.Join(host.Dir, "data"), 0o700))
	assert.Error(t, os.WriteFile(filepath.Join(host.Dir, "f"), nil, 0o600))
}

func TestALossThatRepeatsIsSaidOnce(t *testing.T) {
	m := testMachine(t)
	m.write(m.save("log", "a"), "b")
	for range 3 {
		m.open("tmp", unix.O_CREAT)
		m.rename("tmp", "conf")
	}
	assert.Equal(t, "the creation of tmp (3 times), the rename of tmp to conf (3 times), the last byte of log", m.cut(most))
}

func TestALossNamesTheBytesThatChangeAndNotTheirSector(t *testing.T) {
	m := testMachine(t)
	m.call(unix.SYS_PWRITE64, m.save("f", repeated("a", 2000)), []byte(repeated("b", 30)), 30, 500)
	assert.Equal(t, "30 bytes written at offset 500 of f", m.cut(most))
}
