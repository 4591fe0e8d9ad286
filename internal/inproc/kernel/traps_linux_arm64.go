package kernel

// The traps that package syscall does not name alike on all processors.
const (
	sysFstatat       = 79
	sysRenameat2     = 276
	sysCopyFileRange = 285
	sysStatx         = 291
	sysDup2          = 1 << 16 // there is none
)
