package kernel

// The traps that package syscall does not name alike on all processors.
const (
	sysFstatat       = 262
	sysRenameat2     = 316
	sysCopyFileRange = 326
	sysStatx         = 332
	sysDup2          = 33
)
