package disk

// What the package is told of the calls that change names. Any entry in them may be on no disk.

import (
	"io/fs"
	"os"
)

// Kind says what a call has made.
type Kind uint8

// The kinds.
const (
	RegularFile Kind = iota
	EmptyFolder
	Special // a symbolic link, a pipe or a socket, which has no bytes to lose
)

// Made follows the creation of something at e. A file that has no name yet has only a Folder there.
func (s *Set) Made(e Entry, id ID, kind Kind) {
	s.forget(id) // the number may have been another's
	d := e.disk()
	if d == nil {
		return
	}
	switch kind {
	case RegularFile:
		s.files[id] = newFile(d, shown(e.path()), 0)
	case EmptyFolder:
		s.folders[id] = &Folder{disk: d, id: id, at: e}
	}
	if e.Name != "" {
		d.record(creation(e))
	}
}

func creation(e Entry) *change { return &change{to: e, words: "the creation of " + shown(e.path())} }

// Linked follows a call that has given a file the further name e.
func (s *Set) Linked(e Entry, id ID) {
	d := e.disk()
	if f := s.File(id); f != nil && f.disk != d {
		s.forget(id)
	}
	if d != nil {
		d.record(creation(e))
	}
}

// Removing precedes the removal of a name. The function that it returns must follow, and is told whether that worked.
func (s *Set) Removing(e Entry) (done func(worked bool)) {
	d := e.disk()
	if d == nil {
		return func(bool) {}
	}
	c := &change{from: e, words: "the removal of " + shown(e.path())}
	d.within(func(root *os.Root) { c.gone = d.keep(root, e) })
	return func(worked bool) { d.conclude(c, worked) }
}

func (d *Disk) conclude(c *change, worked bool) {
	if !worked {
		if c.gone.link != "" {
			d.removeLinks(c.gone.link)
		}
		return
	}
	if c.gone.folder != nil {
		d.set.forget(c.gone.folder.id)
	}
	d.record(c)
}

// Renaming is Removing for a rename of one file or folder onto another, or for a swap of the two.
func (s *Set) Renaming(from, to Entry, swaps bool) (done func(worked bool)) {
	d := to.disk()
	if d != from.disk() {
		return s.crossing(from, to, swaps)
	}
	if d == nil {
		return func(bool) {}
	}
	c := &change{from: from, to: to, swaps: swaps, words: "the rename of " + shown(from.path()) + " to " + shown(to.path())}
	if from.Folder != to.Folder {
		c.needWayTo(to.Folder)
	}
	if from.Folder != to.Folder && swaps {
		c.needWayTo(from.Folder)
	}
	if !swaps {
		d.within(func(root *os.Root) { c.gone = d.keep(root, to) })
	}
	return func(worked bool) {
		if worked {
			d.within(func(root *os.Root) { d.renamed(root, c) })
		}
		d.conclude(c, worked)
	}
}

func (d *Disk) renamed(root *os.Root, c *change) {
	movesFolder := d.moved(root, c.to)
	if c.swaps {
		movesFolder = d.moved(root, c.from) || movesFolder
	}
	if movesFolder && c.from.Folder != c.to.Folder { // out of order, two such could put a folder inside itself
		c.need(d.lastMove)
		d.lastMove = c
	}
}

// crossing is a rename onto a disk or off it. What leaves could not be fetched back without a write elsewhere,
// so its departure is certain at once, like all that the disk did to names before. What arrives is a new name.
func (s *Set) crossing(from, to Entry, swaps bool) (done func(worked bool)) {
	leaving, arriving := []Entry{from}, []Entry{to}
	if swaps {
		leaving, arriving = []Entry{from, to}, []Entry{from, to}
	}
	var left []ID
	for _, e := range leaving {
		e.visit(func(d *Disk, root *os.Root) {
			d.walk(root, e.path(), func(_ string, info fs.FileInfo) { left = append(left, idOf(info)) })
		})
	}
	arrival := creation(to)
	if !swaps {
		to.visit(func(d *Disk, root *os.Root) { arrival.gone = d.keep(root, to) })
	}
	return func(worked bool) {
		if d := to.disk(); d != nil && !swaps {
			d.conclude(arrival, worked)
		}
		if !worked {
			return
		}
		for _, id := range left {
			s.forget(id)
		}
		for _, e := range leaving {
			e.visit(func(d *Disk, _ *os.Root) { d.settle(func(*change) bool { return true }) })
		}
		for _, e := range arriving {
			e.visit(func(d *Disk, root *os.Root) { d.adopt(root, e) })
		}
	}
}

// visit calls f unless e is on no disk.
func (e Entry) visit(f func(*Disk, *os.Root)) {
	if d := e.disk(); d != nil {
		d.within(func(root *os.Root) { f(d, root) })
	}
}
