package disk

// Changes to names that are not certain yet.
//
// They are kept in order, and a cut undoes those that it loses, the latest first. Each change knows the
// earlier ones that it needs. Whatever a certain change needs is certain too, and whatever needs a lost
// one is lost. So when a change is undone, its names stand exactly as it left them.
//
// For example: rename log to old, then create log. The second needs the first, since both use the name
// "log". If it could survive alone, the first file would have no name, which is half a rename.

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Folder is one on a disk.
type Folder struct {
	disk *Disk
	id   ID
	// at is where it is now, or was last. The disk's top has no such place.
	at Entry
}

// Entry is a name in a folder. One that is on no disk has no Folder.
type Entry struct {
	Folder *Folder
	Name   string
}

// path leads to e from the disk's top.
func (e Entry) path() string {
	if e.Folder == nil {
		return "."
	}
	return path.Join(e.Folder.at.path(), e.Name)
}

func (e Entry) disk() *Disk {
	if e.Folder == nil {
		return nil
	}
	return e.Folder.disk
}

// shown is a path as the program knows it.
func shown(name string) string { return strings.TrimPrefix(name, content+"/") }

// Disk returns the one that f is on.
func (f *Folder) Disk() *Disk { return f.disk }

// Words names f for a report.
func (f *Folder) Words() string {
	if f.at.Folder == nil || f.at == (Entry{f.disk.top, content}) {
		return "the host's folder"
	}
	return "the folder " + shown(f.at.path())
}

// Sync makes the changes to the folder's names certain. A rename needs only one of its two folders synced.
func (f *Folder) Sync() { f.disk.settle(func(c *change) bool { return c.touches(f) }) }

// change is a new name if it has no from, a removal if it has no to, and otherwise a rename.
type change struct {
	from, to Entry
	// swaps says that the rename exchanged the two.
	swaps bool
	gone  remains
	needs []*change
	words string
	// decided marks it as certain or as lost, just before it leaves the journal.
	decided bool
}

// remains is what it takes to bring back something whose name was removed or reused.
type remains struct {
	// link is another name for a file, in the disk's top.
	link string
	// folder was empty, so a new one with its mode will do.
	folder *Folder
	mode   fs.FileMode
}

func (c *change) touches(f *Folder) bool { return c.from.Folder == f || c.to.Folder == f }

type journal struct {
	changes []*change
	// latest holds the last change to each name, and lastMove the last to have taken a folder into another.
	latest   map[Entry]*change
	lastMove *change
	links    int
}

// record adds a change that has just been made.
func (d *Disk) record(c *change) {
	// mostChanges bounds what is kept for a program that never syncs a folder. A real disk catches up too.
	const mostChanges = 1024
	if d.latest == nil {
		d.latest = map[Entry]*change{}
	}
	for _, e := range [...]Entry{c.from, c.to} {
		if e.Folder != nil {
			c.need(d.latest[e])
			d.latest[e] = c
		}
	}
	if c.gone.folder != nil { // it had to be empty
		for _, earlier := range d.changes {
			if earlier.touches(c.gone.folder) {
				c.need(earlier)
			}
		}
	}
	d.changes = append(d.changes, c)
	if c.touches(d.top) { // the program's folder itself, which it may clear by making it anew
		d.top.Sync()
	}
	if len(d.changes) > mostChanges {
		oldest := d.changes[0]
		d.settle(func(c *change) bool { return c == oldest })
	}
}

func (c *change) need(earlier *change) {
	if earlier != nil && earlier != c {
		c.needs = append(c.needs, earlier)
	}
}

// needWayTo keeps a file from being moved into a folder that is lost.
func (c *change) needWayTo(f *Folder) {
	for ; f != nil; f = f.at.Folder {
		c.need(f.disk.latest[f.at])
	}
}

// settle makes some changes certain, with all that they need.
func (d *Disk) settle(certain func(*change) bool) {
	var links []string
	for _, c := range slices.Backward(d.changes) {
		if !c.decided && !certain(c) {
			continue
		}
		c.decided = true
		for _, earlier := range c.needs {
			earlier.decided = true
		}
		if c.gone.link != "" {
			links = append(links, c.gone.link)
		}
	}
	d.dropDecided()
	d.removeLinks(links...)
}

func (d *Disk) dropDecided() {
	d.changes = slices.DeleteFunc(d.changes, func(c *change) bool {
		if !c.decided {
			return false
		}
		for _, e := range [...]Entry{c.from, c.to} {
			if d.latest[e] == c {
				delete(d.latest, e)
			}
		}
		c.needs = nil
		return true
	})
}

func (d *Disk) removeLinks(links ...string) {
	if len(links) == 0 {
		return
	}
	d.within(func(root *os.Root) {
		for _, link := range links {
			d.remove(root, link)
		}
	})
}

// keep returns the remains of what is at e, before its name is taken from it.
func (d *Disk) keep(root *os.Root, e Entry) remains {
	info, err := root.Lstat(e.path())
	if err != nil { // there is nothing, or the program's own call fails too
		return remains{}
	}
	if info.IsDir() {
		return remains{folder: d.set.Folder(idOf(info)), mode: info.Mode()}
	}
	d.links++
	link := "removed-" + strconv.Itoa(d.links)
	if !d.set.ok(root.Link(e.path(), link)) {
		return remains{}
	}
	return remains{link: link}
}

func (d *Disk) loseNames(root *os.Root, l *losses) {
	lost := map[*change]bool{}
	for i, chosen := range l.subset(l.names, len(d.changes)) {
		c := d.changes[i]
		if chosen || slices.ContainsFunc(c.needs, func(earlier *change) bool { return lost[earlier] }) {
			lost[c] = true
			l.say(c.words)
		}
	}
	for _, c := range slices.Backward(d.changes) {
		if lost[c] {
			d.undo(root, c)
		}
	}
	d.settle(func(*change) bool { return true })
}

func (d *Disk) undo(root *os.Root, c *change) {
	vacated := c.to
	switch {
	case c.from.Folder == nil:
		d.remove(root, c.to.path())
	case c.to.Folder == nil:
		vacated = c.from
	case c.swaps:
		const aside = "swapped"
		d.move(root, c.to, Entry{d.top, aside})
		d.move(root, c.from, c.to)
		d.move(root, Entry{d.top, aside}, c.from)
	default:
		d.move(root, c.to, c.from)
	}
	gone := c.gone
	c.gone = remains{}
	if gone.link != "" {
		d.move(root, Entry{d.top, gone.link}, vacated)
	} else if gone.folder != nil && d.set.ok(root.Mkdir(vacated.path(), 0o700)) {
		d.set.ok(root.Chmod(vacated.path(), gone.mode))
		info, err := root.Lstat(vacated.path())
		if d.set.ok(err) {
			d.set.remade(gone.folder, idOf(info))
		}
	}
}

func (d *Disk) move(root *os.Root, from, to Entry) {
	if d.set.ok(root.Rename(from.path(), to.path())) {
		d.moved(root, to)
	}
}

// moved notes the new place of what is now at e, and reports whether that is a folder.
func (d *Disk) moved(root *os.Root, e Entry) bool {
	info, err := root.Lstat(e.path())
	if !d.set.ok(err) {
		return false
	}
	d.set.place(idOf(info), e)
	return info.IsDir()
}

func (s *Set) place(id ID, e Entry) {
	if folder := s.Folder(id); folder != nil {
		folder.at = e
	} else if file := s.File(id); file != nil {
		file.name = shown(e.path())
	}
}
