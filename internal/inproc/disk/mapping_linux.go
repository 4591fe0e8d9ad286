package disk

// Files that are mapped for writing.
//
// A store into a mapping makes no call. So while a file has such a mapping, the package holds a copy of
// those of its sectors that are not zeros, and finds the stores by comparing. It does so only for the range
// that a call is about, and skips holes, so a large file that is mostly unused costs little.

// mapped is the zero value for a file that has no shared mapping.
type mapped struct {
	count int
	// seen holds the sectors as they were when last compared. It is nil until some mapping is writable.
	seen map[int64]sector
}

func (m *mapped) writable() bool { return m.seen != nil }

// Mapped follows a call that has made a shared mapping of f. If it has one already, fd does not matter.
func (f *File) Mapped(fd int) {
	f.mapped.count++
	f.disk.set.ok(f.reader.open(fd))
}

// MayBeStored follows a call that has made such a mapping writable.
func (f *File) MayBeStored() {
	if f.mapped.writable() {
		return
	}
	f.mapped.seen = f.readAll()
	for n, s := range f.old {
		if s.fate == stranded { // see SyncFailed
			f.old[n] = oldSector{s.bytes, written}
		}
	}
}

// Unmapped follows the end of a shared mapping.
func (f *File) Unmapped() {
	if f.mapped.count == 1 {
		f.noticeStores(0, End)
		f.mapped.seen = nil
	}
	f.mapped.count--
	f.Release()
}

func (f *File) readAll() map[int64]sector {
	all := map[int64]sector{}
	f.disk.set.ok(f.reader.scan(0, End, func(n int64, data sector) { all[n] = clone(data) }))
	return all
}

// noticeStores takes each sector in a range that differs from its copy for one that was written.
func (f *File) noticeStores(first, end int64) {
	if !f.mapped.writable() || first >= end {
		return
	}
	seen := f.mapped.seen
	changed := func(n int64) {
		if !f.isKept(n) {
			f.old[n] = oldSector{clone(seen[n]), written}
		}
	}
	holdsData := map[int64]bool{}
	f.disk.set.ok(f.reader.scan(first, end, func(n int64, data sector) {
		holdsData[n] = true
		if seen[n] == nil || *seen[n] != *data {
			changed(n)
			seen[n] = clone(data)
		}
	}))
	zeroed := func(n int64) {
		if first <= n && n < end && seen[n] != nil && !holdsData[n] {
			changed(n)
			delete(seen, n)
		}
	}
	if end-first < int64(len(seen)) {
		for n := first; n < end; n++ {
			zeroed(n)
		}
		return
	}
	for n := range seen {
		zeroed(n)
	}
}
