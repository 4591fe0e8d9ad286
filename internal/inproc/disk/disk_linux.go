package disk

// The disks of a run, and which files and folders are on them.

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"
)

// ID identifies a file or a folder in the real file system.
type ID struct{ Device, Number uint64 }

func idOf(info fs.FileInfo) ID {
	s := info.Sys().(*syscall.Stat_t)
	return ID{s.Dev, s.Ino}
}

func hasOneName(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink == 1 }

// Set holds some disks. Its zero value is ready.
type Set struct {
	// Remade, if set, is told of each folder that this package makes.
	Remade func(ID)
	// Err is the first failure to keep or to restore something. After one, the disks may not follow the model.
	Err error

	files   map[ID]*File
	folders map[ID]*Folder
}

// File returns nil for one that is on no disk.
func (s *Set) File(id ID) *File { return s.files[id] }

// Folder returns nil for one that is on no disk.
func (s *Set) Folder(id ID) *Folder { return s.folders[id] }

// ok keeps the first error, and reports whether err is none.
func (s *Set) ok(err error) bool {
	if s.Err == nil {
		s.Err = err
	}
	return err == nil
}

// forget takes a file or a folder off its disk.
func (s *Set) forget(id ID) {
	if f := s.files[id]; f != nil {
		f.Release()
	}
	delete(s.files, id)
	delete(s.folders, id)
}

// content is the name of the folder that the program is given. Beside it lie the files whose removal may be undone.
const content = "disk"

// Disk is a folder that can have a power cut.
type Disk struct {
	set  *Set
	path string
	top  *Folder
	journal
}

// Add makes an empty disk in a new folder at an absolute path.
func (s *Set) Add(at string) (*Disk, error) {
	if s.files == nil {
		s.files, s.folders = map[ID]*File{}, map[ID]*Folder{}
	}
	d := &Disk{set: s, path: at}
	top, err := d.makeFolder(at, Entry{})
	if err != nil {
		return nil, err
	}
	d.top = top
	_, err = d.makeFolder(d.Dir(), Entry{top, content})
	return d, err
}

func (d *Disk) makeFolder(at string, e Entry) (*Folder, error) {
	if err := os.Mkdir(at, 0o700); err != nil {
		return nil, err
	}
	info, err := os.Lstat(at)
	if err != nil {
		return nil, err
	}
	f := &Folder{disk: d, at: e}
	d.set.remade(f, idOf(info))
	return f, nil
}

func (s *Set) remade(f *Folder, id ID) {
	s.forget(id)
	f.id, s.folders[id] = id, f
	if s.Remade != nil {
		s.Remade(id)
	}
}

// Dir returns the path of the folder for the program's files.
func (d *Disk) Dir() string { return d.path + "/" + content }

// within calls f with access to the disk's folder and to nothing else. It holds no descriptor in between.
func (d *Disk) within(f func(root *os.Root)) {
	root, err := os.OpenRoot(d.path)
	if !d.set.ok(err) {
		return
	}
	info, err := root.Stat(".")
	if err == nil && idOf(info) != d.top.id {
		err = errors.New(d.path + " has been replaced")
	}
	if d.set.ok(err) {
		f(root)
	}
	d.set.ok(root.Close())
}

// walk visits a name and then all below it, in the order of the alphabet. It follows no symbolic link.
func (d *Disk) walk(root *os.Root, name string, visit func(name string, info fs.FileInfo)) {
	info, err := root.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) || !d.set.ok(err) {
		return
	}
	visit(name, info)
	if !info.IsDir() {
		return
	}
	folder, err := root.Open(name)
	if !d.set.ok(err) {
		return
	}
	names, err := folder.Readdirnames(0)
	d.set.ok(errors.Join(err, folder.Close()))
	slices.Sort(names)
	for _, inner := range names {
		d.walk(root, path.Join(name, inner), visit)
	}
}

// adopt puts on the disk what has been moved to e from elsewhere. Its bytes count as synced.
func (d *Disk) adopt(root *os.Root, e Entry) {
	parents := map[string]*Folder{path.Dir(e.path()): e.Folder}
	d.walk(root, e.path(), func(name string, info fs.FileInfo) {
		id := idOf(info)
		d.set.forget(id)
		if info.IsDir() {
			parents[name] = &Folder{disk: d, id: id, at: Entry{parents[path.Dir(name)], path.Base(name)}}
			d.set.folders[id] = parents[name]
		} else if info.Mode().IsRegular() && hasOneName(info) {
			d.set.files[id] = newFile(d, path.Base(name), info.Size())
		}
	})
}

// remove deletes a name and all below it.
func (d *Disk) remove(root *os.Root, name string) {
	d.walk(root, name, func(inner string, info fs.FileInfo) {
		if info.IsDir() || hasOneName(info) {
			d.set.forget(idOf(info))
		}
		if !info.IsDir() {
			d.set.ok(root.Remove(inner)) // at once, so that a second name of the file is then its only one
		}
	})
	d.set.ok(root.RemoveAll(name))
}

// Sync makes everything on the disk certain, but for sectors that are stranded.
func (d *Disk) Sync() {
	d.settle(func(*change) bool { return true })
	for _, f := range d.set.files {
		if f.disk == d {
			f.Sync(0, End)
		}
	}
}

// PowerCut loses a chosen part of what is not synced, and says in words what that was. The rest is then certain.
// It also names a file, if there is one, that it has spared because it was not told how that came to be.
func (d *Disk) PowerCut(choose Choose) (lost, spared string) {
	unsynced := len(d.changes) > 0
	for _, f := range d.set.files {
		if f.disk == d {
			f.noticeStores(0, End)
			unsynced = unsynced || f.unsynced()
		}
	}
	l := &losses{}
	if unsynced {
		l = newLosses(choose)
	}
	d.within(func(root *os.Root) {
		d.loseNames(root, l)
		d.walk(root, content, func(name string, info fs.FileInfo) {
			f := d.set.File(idOf(info))
			if f != nil && f.disk == d && f.unsynced() {
				f.lose(root, name, l)
			} else if f == nil && info.Mode().IsRegular() {
				spared = shown(name)
			}
		})
	})
	return l.String(), spared
}

// Release closes the descriptors that the package holds for the disk's files, but for those that are mapped.
func (d *Disk) Release() {
	for _, f := range d.set.files {
		if f.disk == d {
			f.Release()
		}
	}
}

// Close forgets all the disks, and leaves their folders as they are.
func (s *Set) Close() {
	for _, f := range s.files {
		f.reader.close()
	}
	*s = Set{}
}
