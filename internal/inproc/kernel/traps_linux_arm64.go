package kernel

import "github.com/racerepro/racerepro/internal/inproc/abi"

// The traps that package syscall does not name alike on all processors.
const (
	sysFstatat       = 79
	sysRenameat2     = 276
	sysCopyFileRange = 285
	sysStatx         = 291
	sysDup2          = 1 << 16 // there is none
	sysSyncfs        = 267
	sysMemfdCreate   = 279
	sysPwritev2      = 287
)

// modernize has nothing to do, since this processor has only the calls that take a folder's descriptor.
func modernize(*abi.Call) {}
