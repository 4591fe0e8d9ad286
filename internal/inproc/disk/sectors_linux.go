package disk

// Reading and writing the sectors of a real file, through descriptors of the package's own. The program's
// may be open for writing only, or for appending, and their positions must not move.

import (
	"errors"
	"io"
	"math/bits"
	"os"
	"strconv"
	"syscall"
)

var zeros [SectorSize]byte

func orZeros(s sector) sector {
	if s == nil {
		return &zeros
	}
	return s
}

func clone(s sector) sector {
	if s == nil {
		return nil
	}
	return new(*s)
}

func lengthOf(fd int) (int64, error) {
	var s syscall.Stat_t
	err := syscall.Fstat(fd, &s)
	return s.Size, os.NewSyscallError("fstat", err)
}

// reopen opens the file behind a descriptor anew, even if its mode forbids that: the program could write to it.
func reopen(fd, access int) (int, error) {
	name := "/proc/self/fd/" + strconv.Itoa(fd)
	opened, err := syscall.Open(name, access|syscall.O_CLOEXEC, 0)
	var s syscall.Stat_t
	if errors.Is(err, syscall.EACCES) && syscall.Fstat(fd, &s) == nil && syscall.Chmod(name, 0o600) == nil {
		opened, err = syscall.Open(name, access|syscall.O_CLOEXEC, 0)
		err = errors.Join(err, syscall.Chmod(name, s.Mode&^syscall.S_IFMT))
	}
	return opened, os.NewSyscallError("open", err)
}

// closeOwn bypasses the hook that counts the program's closes. Nothing is buffered, so no error matters.
func closeOwn(fd int) { _, _, _ = syscall.RawSyscall(syscall.SYS_CLOSE, uintptr(fd), 0, 0) }

// reader is closed in its zero value.
type reader struct {
	fd     int
	isOpen bool
}

func (r *reader) open(from int) (err error) {
	if !r.isOpen {
		r.fd, err = reopen(from, syscall.O_RDONLY)
		r.isOpen = err == nil
	}
	return err
}

func (r *reader) close() {
	if r.isOpen {
		closeOwn(r.fd)
	}
	r.isOpen = false
}

var scanSpace [128 * SectorSize]byte

// scan visits the sectors from first up to end that hold more than zeros. Their bytes are valid only during the visit.
func (r *reader) scan(first, end int64, visit func(n int64, data sector)) error {
	const (
		seekData  = 3
		perRead   = int64(len(scanSpace)) / SectorSize
		endSector = End / SectorSize
	)
	blankReads := 0
	for end = min(end, endSector); first < end; {
		if end-first > perRead {
			next, err := syscall.Seek(r.fd, first*SectorSize, seekData)
			if errors.Is(err, syscall.ENXIO) {
				return nil
			}
			if err == nil { // otherwise the file system does not say where its holes are
				first = min(end, next/SectorSize)
			}
		}
		space := scanSpace[:min(end-first, perRead)*SectorSize]
		size, err := syscall.Pread(r.fd, space, first*SectorSize)
		if size <= 0 {
			return os.NewSyscallError("pread", err)
		}
		clear(space[size:])
		blank := true
		for at := 0; at < size; at += SectorSize {
			if data := sector(space[at:]); *data != zeros {
				visit(first, data)
				blank = false
			}
			first++
		}
		if blank && end-first > perRead {
			blankReads++
			if bits.OnesCount(uint(blankReads)) == 1 { // ever more seldom, in case the zeros were written
				r.uncache(first, end)
			}
		}
	}
	return nil
}

// uncache makes room that was only allocated a hole again. Whatever is cached of it counts as data, so a scan would
// otherwise follow its own read-ahead to the end. This is only advice, and may fail.
func (r *reader) uncache(first, end int64) {
	const random, dontNeed = 1, 4 // POSIX_FADV_RANDOM and POSIX_FADV_DONTNEED
	for _, advice := range [...]uintptr{random, dontNeed} {
		_, _, _ = syscall.RawSyscall6(syscall.SYS_FADVISE64, uintptr(r.fd), uintptr(first*SectorSize), uintptr((end-first)*SectorSize), advice, 0, 0)
	}
}

// repair is a file that a power cut is changing.
type repair struct{ fd int }

func openForRepair(root *os.Root, name string) (repair, error) {
	const onlyPath = 0x200000 // O_PATH, which needs no permission
	found, err := root.OpenFile(name, onlyPath, 0)
	if err != nil {
		return repair{}, err
	}
	fd, err := reopen(int(found.Fd()), syscall.O_RDWR)
	return repair{fd}, errors.Join(err, found.Close())
}

func (w repair) close() { closeOwn(w.fd) }

func (w repair) truncate(length int64) error {
	return os.NewSyscallError("ftruncate", syscall.Ftruncate(w.fd, length))
}

func (w repair) read(n int64) (data [SectorSize]byte, err error) {
	_, err = syscall.Pread(w.fd, data[:], n*SectorSize)
	return data, os.NewSyscallError("pread", err)
}

func (w repair) write(n int64, data []byte) error {
	size, err := syscall.Pwrite(w.fd, data, n*SectorSize)
	if err == nil && size < len(data) {
		err = io.ErrShortWrite
	}
	return os.NewSyscallError("pwrite", err)
}
