package kernel

// The disk model, said as plainly as can be: whole copies of files, and every subset of the changes to names.

import (
	"bytes"
	"maps"
	"path"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/disk"
)

const sectorSize = disk.SectorSize

// node is a file or a folder.
type node struct {
	folder, mapped bool
	synced, now    []byte
	lengths        []int
	// written holds the sectors that wait for a sync, and stranded those for which one has failed.
	written, stranded map[int]bool
}

func newNode(content []byte) *node {
	return &node{synced: slices.Clone(content), now: content, lengths: []int{len(content)}, written: map[int]bool{}, stranded: map[int]bool{}}
}

func resized(data []byte, length int) []byte {
	result := make([]byte, length)
	copy(result, data)
	return result
}

func sectorOf(data []byte, n int) []byte {
	return data[min(len(data), n*sectorSize):min(len(data), (n+1)*sectorSize)]
}

func (n *node) resize(length int) {
	if length < len(n.now) {
		n.clear(length, len(n.now)+sectorSize)
	}
	n.now = resized(n.now, length)
	n.lengths = append(n.lengths, length)
}

func (n *node) clear(from, to int) {
	clear(n.now[min(from, len(n.now)):min(to, len(n.now))])
	for s := from / sectorSize; s*sectorSize < to; s++ {
		delete(n.written, s)
		delete(n.stranded, s)
	}
}

func (n *node) write(at int, data []byte) {
	n.resize(max(len(n.now), at+len(data)))
	copy(n.now[at:], data)
	for s := at / sectorSize; s*sectorSize < at+len(data); s++ {
		n.written[s] = true
		delete(n.stranded, s)
	}
}

// sync saves the pages of a range, the length, and all that follows a truncation.
func (n *node) sync(from, to int) {
	const page = 4096
	n.synced = resized(n.synced, len(n.now))
	for s := 0; s*sectorSize < len(n.now); s++ {
		inRange := s*sectorSize >= from/page*page && s*sectorSize/page*page < to
		cutOff := !slices.IsSorted(n.lengths) && s >= slices.Min(n.lengths)/sectorSize
		if (inRange || cutOff) && !n.stranded[s] {
			copy(sectorOf(n.synced, s), sectorOf(n.now, s))
			delete(n.written, s)
		}
	}
	n.lengths = []int{len(n.now)}
}

func (n *node) failSync() { maps.Copy(n.stranded, n.written) }

// allows reports whether a power cut may leave the file with this content.
func (n *node) allows(content []byte) bool {
	length := len(content)
	between := length%sectorSize == 0 && slices.Min(n.lengths) < length && length < slices.Max(n.lengths)
	if !between && !slices.Contains(n.lengths, length) {
		return false
	}
	old, now := resized(n.synced, length), resized(n.now, length)
	for s := 0; s*sectorSize < length; s++ {
		got := sectorOf(content, s)
		mayBeNew := !n.stranded[s] && s*sectorSize < len(n.now)
		if !bytes.Equal(got, sectorOf(old, s)) && (!mayBeNew || !bytes.Equal(got, sectorOf(now, s))) {
			return false
		}
	}
	return true
}

type place struct {
	folder *node
	name   string
}

// directory says what is at each place.
type directory map[place]*node

// step is what one call did to names: what it found at its places, and what it left there.
type step struct {
	found, left directory
	certain     bool
}

// apply reports false if the step could not have been taken.
func (d directory) apply(s *step) bool {
	for at, found := range s.found {
		if d[at] != found {
			return false
		}
	}
	for at, left := range s.left {
		d[at] = left
		if left == nil {
			delete(d, at)
		}
	}
	return true
}

func (d directory) paths(folder *node, prefix string, into map[string]*node) map[string]*node {
	for at, n := range d {
		if at.folder == folder {
			into[path.Join(prefix, at.name)] = n
			d.paths(n, path.Join(prefix, at.name), into)
		}
	}
	return into
}

type reference struct {
	top         *node
	synced, now directory
	steps       []*step
}

// newReference returns a disk on which this tree is certain. same returns a value that a file's hard links share.
func newReference(tree map[string]string, same func(name string) inode) *reference {
	r := &reference{top: &node{folder: true}, now: directory{}}
	nodes := map[inode]*node{}
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		if nodes[same(name)] == nil {
			nodes[same(name)] = newNode([]byte(tree[name]))
			nodes[same(name)].folder = tree[name] == isFolder
		}
		r.now[r.place(name)] = nodes[same(name)]
	}
	r.synced = maps.Clone(r.now)
	return r
}

func (r *reference) at(name string) *node {
	if name == "." {
		return r.top
	}
	return r.now[r.place(name)]
}

func (r *reference) place(name string) place { return place{r.at(path.Dir(name)), path.Base(name)} }

func (r *reference) change(left directory) {
	s := &step{found: directory{}, left: left}
	for at := range left {
		s.found[at] = r.now[at]
	}
	r.now.apply(s)
	r.steps = append(r.steps, s)
}

func (r *reference) syncFolder(folder *node) {
	for _, s := range r.steps {
		for at := range s.left {
			s.certain = s.certain || at.folder == folder
		}
	}
}

// allows reports whether a power cut may leave this tree.
func (r *reference) allows(tree map[string]string) bool {
	var from func(d directory, steps []*step) bool
	from = func(d directory, steps []*step) bool {
		if len(steps) == 0 {
			return maps.EqualFunc(d.paths(r.top, "", map[string]*node{}), tree, func(n *node, content string) bool {
				return n.folder == (content == isFolder) && (n.folder || n.allows([]byte(content)))
			})
		}
		taken := maps.Clone(d)
		return taken.apply(steps[0]) && from(taken, steps[1:]) || !steps[0].certain && from(d, steps[1:])
	}
	return from(r.synced, r.steps)
}

// tree returns what the program sees.
func (r *reference) tree() map[string]string {
	tree := map[string]string{}
	for name, n := range r.now.paths(r.top, "", map[string]*node{}) {
		tree[name] = string(n.now)
		if n.folder {
			tree[name] = isFolder
		}
	}
	return tree
}
