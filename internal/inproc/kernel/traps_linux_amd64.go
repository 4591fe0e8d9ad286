package kernel

import (
	"syscall"

	"github.com/racerepro/racerepro/internal/inproc/abi"
)

// The traps that package syscall does not name alike on all processors.
const (
	sysFstatat       = 262
	sysRenameat2     = 316
	sysCopyFileRange = 326
	sysStatx         = 332
	sysDup2          = 33
	sysSyncfs        = 306
	sysMemfdCreate   = 319
	sysPwritev2      = 328
)

// modernize turns a call that only this processor has into its equal with a folder's descriptor. Go makes none of them, but a translated C library does.
func modernize(c *abi.Call) {
	const atRemoveFolder = 0x200
	cwd, a := atCwd, c.Args
	at := uintptr(cwd)
	switch c.Trap {
	case syscall.SYS_OPEN:
		c.Trap, c.Args = syscall.SYS_OPENAT, [6]uintptr{at, a[0], a[1], a[2]}
	case syscall.SYS_CREAT:
		c.Trap, c.Args = syscall.SYS_OPENAT, [6]uintptr{at, a[0], syscall.O_CREAT | syscall.O_WRONLY | syscall.O_TRUNC, a[1]}
	case syscall.SYS_MKDIR:
		c.Trap, c.Args = syscall.SYS_MKDIRAT, [6]uintptr{at, a[0], a[1]}
	case syscall.SYS_UNLINK:
		c.Trap, c.Args = syscall.SYS_UNLINKAT, [6]uintptr{at, a[0]}
	case syscall.SYS_RMDIR:
		c.Trap, c.Args = syscall.SYS_UNLINKAT, [6]uintptr{at, a[0], atRemoveFolder}
	case syscall.SYS_RENAME:
		c.Trap, c.Args = syscall.SYS_RENAMEAT, [6]uintptr{at, a[0], at, a[1]}
	case syscall.SYS_LINK:
		c.Trap, c.Args = syscall.SYS_LINKAT, [6]uintptr{at, a[0], at, a[1]}
	case syscall.SYS_SYMLINK:
		c.Trap, c.Args = syscall.SYS_SYMLINKAT, [6]uintptr{a[0], at, a[1]}
	}
}
