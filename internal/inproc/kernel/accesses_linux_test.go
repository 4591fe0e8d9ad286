package kernel

import (
	"os"
	"slices"
	"syscall"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// arguments keeps the strings of calls alive, since those hold only their addresses.
var arguments []*byte

func pathArgument(t *testing.T, path string) uintptr {
	terminated, err := syscall.BytePtrFromString(path)
	require.NoError(t, err)
	arguments = append(arguments, terminated)
	return uintptr(unsafe.Pointer(terminated))
}

func TestWhichCallsCommute(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("d", 0o700))
	require.NoError(t, os.WriteFile("d/old", nil, 0o600))
	require.NoError(t, os.Link("d/old", "twin"))
	require.NoError(t, os.Symlink("d", "link"))
	cwd := atCwd
	named := func(trap uintptr, path string, flags uintptr) *abi.Call {
		return &abi.Call{Trap: trap, Args: [6]uintptr{uintptr(cwd), pathArgument(t, path), flags}}
	}
	create := func(path string) *abi.Call { return named(syscall.SYS_OPENAT, path, syscall.O_CREAT) }
	stat := func(path string) *abi.Call { return named(sysFstatat, path, 0) }
	through := func(trap uintptr, path string) *abi.Call {
		f, err := os.Open(path)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, f.Close()) })
		return &abi.Call{Trap: trap, Args: [6]uintptr{f.Fd()}}
	}
	rename := named(syscall.SYS_RENAMEAT, "d", uintptr(cwd))
	rename.Args[3] = pathArgument(t, "e")
	read := through(syscall.SYS_READ, "d/old")

	var p Process
	for name, c := range map[string]struct {
		a, b    *abi.Call
		commute bool
	}{
		"two new names":               {create("d/a"), create("d/b"), true},
		"one new name":                {create("d/a"), create("d//a"), false},
		"a name and its stat":         {create("d/a"), stat("d/a"), false},
		"a name and another's stat":   {create("d/a"), stat("d/old"), true},
		"a name and a listing":        {create("d/a"), through(syscall.SYS_GETDENTS64, "d"), false},
		"a name in a renamed folder":  {create("d/a"), rename, false},
		"a name in the new folder":    {stat("e/a"), rename, false},
		"a name in a removed folder":  {create("d/a"), named(syscall.SYS_UNLINKAT, "d", 0), false},
		"two readers":                 {read, through(syscall.SYS_READ, "d/old"), true},
		"two reads of one descriptor": {read, read, false},
		"a write through a hard link": {read, through(syscall.SYS_WRITE, "twin"), false},
		"a symbolic link":             {stat("link/old"), stat("twin"), false},
		"a call that is not known":    {&abi.Call{Trap: syscall.SYS_CHDIR}, stat("twin"), false},
		"a closed descriptor":         {&abi.Call{Trap: syscall.SYS_READ, Args: [6]uintptr{9999}}, stat("twin"), false},
	} {
		others := p.Accesses(c.b)
		conflict := slices.ContainsFunc(p.Accesses(c.a), func(a model.Access) bool { return slices.ContainsFunc(others, a.Conflicts) })
		require.Equal(t, c.commute, !conflict, name)
	}
}
