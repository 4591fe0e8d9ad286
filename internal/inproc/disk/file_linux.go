package disk

// A file's bytes and length.
//
// The invariant: the file as it was last synced is the real one, cut or padded to lengths[0], with each
// sector in old put back. The methods that take a descriptor accept any that is open on the file.

import (
	"maps"
	"math"
	"os"
	"slices"
)

// End is an offset beyond any file.
const End = math.MaxInt64 / 2

// sector holds the bytes of one. The nil pointer stands for zeros.
type sector = *[SectorSize]byte

// fate says what a sync does for a sector.
type fate uint8

const (
	// cleared is also the fate of one that was kept for a write which then failed. Any sync saves it.
	cleared fate = iota
	// written waits for a sync, and becomes stranded if that fails.
	written
	stranded
)

type oldSector struct {
	bytes sector
	fate  fate
}

// File is a regular one on a disk.
type File struct {
	disk *Disk
	// name is the latest that it was given.
	name string
	old  map[int64]oldSector
	// lengths holds those that it has had, from the synced one to the present.
	lengths []int64
	reader  reader
	mapped  mapped
}

func newFile(d *Disk, name string, length int64) *File {
	return &File{disk: d, name: name, old: map[int64]oldSector{}, lengths: []int64{length}}
}

// Disk returns the one that f is on.
func (f *File) Disk() *Disk { return f.disk }

// Name returns a path by which the program has known f.
func (f *File) Name() string { return f.name }

func (f *File) unsynced() bool { return len(f.old) > 0 || len(f.lengths) > 1 }

// Length returns the one that f had when last looked at.
func (f *File) Length() int64 { return f.lengths[len(f.lengths)-1] }

// sectorsOf returns the first sector that a range of bytes touches, and the one after the last.
func sectorsOf(from, to int64) (first, end int64) {
	if to <= from {
		return 0, 0
	}
	return from / SectorSize, (to + SectorSize - 1) / SectorSize
}

// Writing precedes a write to a range of bytes.
func (f *File) Writing(fd int, from, to int64) {
	f.Resized(fd)
	first, end := sectorsOf(from, to)
	_, last := sectorsOf(0, f.Length())
	end = min(end, last)
	for first < end && f.isKept(first) {
		first++
	}
	f.keepData(fd, first, end)
}

// Wrote follows a write, with the range that it did change.
func (f *File) Wrote(fd int, from, to int64) {
	first, end := sectorsOf(from, to)
	for n := first; n < end; n++ {
		f.old[n] = oldSector{f.old[n].bytes, written} // one that Writing did not keep held zeros
	}
	f.Resized(fd)
}

// Cleared follows a truncation or the punching of a hole, in place of Wrote. It costs nothing for sectors that held zeros.
func (f *File) Cleared(fd int, from, to int64) {
	first, end := sectorsOf(from, to)
	for n, s := range f.old {
		if first <= n && n < end {
			f.old[n] = oldSector{s.bytes, cleared}
		}
	}
	f.Resized(fd)
}

// Resized follows a call that may have changed the length, and nothing else.
func (f *File) Resized(fd int) {
	length, err := lengthOf(fd)
	if f.disk.set.ok(err) && length != f.Length() {
		f.lengths = append(f.lengths, length)
	}
}

func (f *File) isKept(n int64) bool {
	_, kept := f.old[n]
	return kept
}

// keepData keeps the old bytes of the sectors in a range that are not kept yet, and hold more than zeros.
func (f *File) keepData(fd int, first, end int64) {
	if first >= end {
		return
	}
	f.noticeStores(first, end)
	f.disk.set.ok(f.reader.open(fd))
	f.disk.set.ok(f.reader.scan(first, end, func(n int64, data sector) {
		if !f.isKept(n) {
			f.old[n] = oldSector{bytes: clone(data)}
		}
	}))
}

// Sync makes the length certain, and the bytes in a range unless they are stranded.
func (f *File) Sync(from, to int64) {
	first, end := sectorsOf(from, to)
	shortest, length := slices.Min(f.lengths), f.Length()
	// A truncation is saved with the length, whatever the range.
	firstCut := int64(End)
	if !slices.IsSorted(f.lengths) {
		firstCut = shortest / SectorSize
	}
	f.noticeStores(first, end)
	f.noticeStores(firstCut, End)
	maps.DeleteFunc(f.old, func(n int64, s oldSector) bool {
		return s.fate != stranded && (first <= n && n < end || n >= firstCut)
	})
	if last := f.old[length/SectorSize].bytes; last != nil {
		clear(last[length%SectorSize:])
	}
	f.lengths = append(f.lengths[:0], length)
}

// SyncFailed strands the written sectors in a range.
//
// It spares a file that is mapped for writing. To store the same bytes again leaves no trace there, so a
// program that retried properly would be blamed.
func (f *File) SyncFailed(from, to int64) {
	if f.mapped.writable() {
		return
	}
	first, end := sectorsOf(from, to)
	for n, s := range f.old {
		if first <= n && n < end && s.fate == written {
			f.old[n] = oldSector{s.bytes, stranded}
		}
	}
}

// Release closes the descriptor that the package may hold for f, unless it is mapped. It is opened again when needed.
func (f *File) Release() {
	if f.mapped.count == 0 {
		f.reader.close()
	}
}

// lose does to the file at name what a power cut does.
func (f *File) lose(root *os.Root, name string, l *losses) {
	set := f.disk.set
	w, err := openForRepair(root, name)
	if !set.ok(err) {
		return
	}
	defer w.close()
	f.Resized(w.fd)
	was, length := f.Length(), l.length(f.lengths)
	l.sayLength(shown(name), was, length)
	set.ok(w.truncate(length))

	var open, lost, unsaved, restored []span
	for _, n := range slices.Sorted(maps.Keys(f.old)) {
		size := min(SectorSize, length-n*SectorSize)
		if size <= 0 {
			break
		}
		now, err := w.read(n)
		changed := changedIn(n, orZeros(f.old[n].bytes)[:size], now[:size])
		switch {
		case !set.ok(err) || changed.from == changed.to:
		case length > was && (n+1)*SectorSize > was: // the truncation that took it is lost
			restored = append(restored, changed)
		case f.old[n].fate == stranded:
			unsaved = append(unsaved, changed)
		default:
			open = append(open, changed)
		}
	}
	for i, chosen := range l.subset(l.bytes, len(open)) {
		if chosen {
			lost = append(lost, open[i])
		}
	}
	l.saySpans(shown(name)+" before a sync that failed", unsaved)
	l.saySpans(shown(name), lost)
	for _, s := range slices.Concat(unsaved, lost, restored) {
		n := s.sector()
		set.ok(w.write(n, orZeros(f.old[n].bytes)[:s.to-n*SectorSize]))
	}
	clear(f.old)
	f.lengths = append(f.lengths[:0], length)
	if f.mapped.writable() { // by someone who is not on the host
		f.mapped.seen = f.readAll()
	}
}
