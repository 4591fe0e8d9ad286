package kernel

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/hosts"
)

// machine is a host whose system calls take the way that the engine gives them, with no hooks.
type machine struct {
	t       require.TestingT
	process Process
	pending Pending
	host    *hosts.Host
	// strike is the way in which a disk error strikes the next call that it could.
	strike int
	// outcome answers the questions about a fault.
	outcome func(n int) int
	// atPause, if set, reports whether the call goes on after a scheduling point in its middle.
	atPause func() bool
	said    []string
}

func newMachine(t require.TestingT, temp string) *machine {
	m := &machine{t: t, host: &hosts.Host{Name: "db"}, outcome: least}
	hosts.Engine.Matters = func() {}
	hosts.Engine.Outcome = func(n int) int { return m.outcome(n) }
	hosts.Engine.Describe = func(clause func() string) { m.said = append(m.said, clause()) }
	hosts.Engine.Strikes = func(_ hosts.Fault, ways int, _, _ *hosts.Host) int {
		way := min(m.strike, ways)
		m.strike = 0
		return way
	}
	m.process.BeginRun(temp)
	require.NoError(t, m.process.AddDisk(m.host, 0))
	return m
}

// testMachine is one that lasts for a test.
func testMachine(t *testing.T) *machine {
	m := newMachine(t, t.TempDir())
	t.Cleanup(m.end)
	return m
}

func least(int) int  { return 0 }
func most(n int) int { return n - 1 }

func (m *machine) end() {
	m.kill()
	m.process.DropDisks()
	require.False(m.t, m.process.EndRun(false).TooMany)
}

func (m *machine) kill() {
	m.process.CloseAll(m.host)
	m.pending = Pending{}
}

func (m *machine) cut(outcome func(int) int) (lost string) {
	m.kill()
	m.outcome = outcome
	lost, _ = m.process.PowerCut(m.host)
	require.NoError(m.t, m.process.DiskTrouble())
	return lost
}

func (m *machine) path(name string) string { return filepath.Join(m.host.Dir, name) }

// try makes a call. An argument is an int, a []byte, or a string for a path from the host's folder.
func (m *machine) try(trap uintptr, args ...any) (int, syscall.Errno) {
	var pinned runtime.Pinner
	defer pinned.Unpin()
	c := abi.Call{Trap: trap}
	for i, arg := range args {
		if name, ok := arg.(string); ok {
			arg = append([]byte(m.path(name)), 0)
		}
		if data, ok := arg.([]byte); ok {
			pinned.Pin(unsafe.SliceData(data))
			arg = int(uintptr(unsafe.Pointer(unsafe.SliceData(data))))
		}
		c.Args[i] = uintptr(arg.(int))
	}
	world := World{Host: m.host}
	for {
		m.process.Prepare(&c, &m.pending, world)
		if c.Stage == abi.Due {
			result, _, errno := syscall.Syscall6(c.Trap, c.Args[0], c.Args[1], c.Args[2], c.Args[3], c.Args[4], c.Args[5])
			answer(&c, result, errno)
		}
		effect := m.process.Finish(&c, &m.pending, world)
		require.NoError(m.t, m.process.DiskTrouble())
		if !effect.Again || effect.Pauses && m.atPause != nil && !m.atPause() {
			return int(c.R1), syscall.Errno(c.Errno)
		}
	}
}

func (m *machine) call(trap uintptr, args ...any) int {
	result, errno := m.try(trap, args...)
	require.Zero(m.t, errno, "call %d: %v", trap, errno)
	return result
}

func (m *machine) open(name string, flags int) int {
	return m.call(unix.SYS_OPENAT, atCwd, name, flags, 0o600)
}

func (m *machine) write(fd int, text string) { m.call(unix.SYS_WRITE, fd, []byte(text), len(text)) }

func (m *machine) sync(name string) {
	fd := m.open(name, unix.O_RDONLY)
	m.call(unix.SYS_FSYNC, fd)
	m.call(unix.SYS_CLOSE, fd)
}

// save makes a file that is certain, and returns a descriptor at its end.
func (m *machine) save(name, text string) int {
	fd := m.open(name, unix.O_CREAT|unix.O_RDWR)
	m.write(fd, text)
	m.call(unix.SYS_FSYNC, fd)
	m.sync(filepath.Dir(name))
	return fd
}

func (m *machine) mkdir(name string)      { m.call(unix.SYS_MKDIRAT, atCwd, name, 0o700) }
func (m *machine) rename(from, to string) { m.call(unix.SYS_RENAMEAT, atCwd, from, atCwd, to) }

func (m *machine) mmap(fd, size, protection int) []byte {
	return buffer(uintptr(m.call(unix.SYS_MMAP, 0, size, protection, unix.MAP_SHARED, fd, 0)), uintptr(size))
}

// isFolder stands for one in the result of tree.
const isFolder = "/"

// tree returns what each path on the disk holds.
func (m *machine) tree() map[string]string {
	tree := map[string]string{}
	require.NoError(m.t, fs.WalkDir(os.DirFS(m.host.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case entry.IsDir():
			tree[name] = isFolder
		case entry.Type().IsRegular():
			var data []byte
			data, err = os.ReadFile(m.path(name))
			tree[name] = string(data)
		default:
			tree[name] = entry.Type().String()
		}
		return err
	}))
	return tree
}
