package kernel

// Which calls commute.
//
// A call on a descriptor uses that descriptor and its file. A call on a path reads the entry for each of
// its parts, and uses the file at its end. One that adds or removes a name also writes the last entry, and
// changes its folder in a way that commutes with other such changes, but not with a listing or a stat.
//
// So creating "d/a" commutes with creating "d/b", and conflicts with a stat of "d/a", a listing of "d",
// and a rename of "d". Whatever is not understood here conflicts with everything.

import (
	"strings"
	"syscall"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// apart keeps these objects' numbers from those of addresses.
const apart = 1 << 62

func descriptorObject(fd int) uint64 { return apart + uint64(uint32(fd)) }

func (i inode) object() uint64 { return (i.number*0x9e3779b97f4a7c15 ^ i.device) | apart }

func (i inode) entry(part string) uint64 { return (i.object()*31 + model.Hash(part)) | apart }

// Accesses lists what a call would use if it were made now.
func (p *Process) Accesses(c *abi.Call) []model.Access {
	accesses := p.descriptorAccesses(c)
	if first, second := namesOf(c); first.action != unknown {
		accesses = nameAccesses(first)
		if second.action != unknown && accesses != nil {
			more := nameAccesses(second)
			accesses = append(accesses, more...)
			if more == nil {
				accesses = nil
			}
		}
	}
	if accesses == nil {
		return []model.Access{{Object: model.Everything}}
	}
	return accesses
}

func (p *Process) descriptorAccesses(c *abi.Call) []model.Access {
	action := onDescriptor(c)
	if action == unknown {
		return nil
	}
	fd := descriptor(c.Args[0])
	f := p.open(fd)
	if !f.onDisk() && f.kind != syscall.S_IFIFO {
		return nil
	}
	mode := model.Write
	if action == looks && f.onDisk() && !p.duplicated { // a duplicate shares its position
		mode = model.Read
	}
	return []model.Access{{Object: descriptorObject(fd)}, {Object: f.object(), Mode: mode}}
}

func nameAccesses(n name) []model.Access {
	root := ""
	var accesses []model.Access
	if strings.HasPrefix(n.path, "/") {
		root = "/"
	} else if n.dir != atCwd {
		accesses = append(accesses, model.Access{Object: descriptorObject(n.dir), Mode: model.Read})
	}
	at, path := find(n.dir, root, 0), root
	parts := strings.FieldsFunc(n.path, func(r rune) bool { return r == '/' })
	for i, part := range parts {
		if !at.exists() {
			return accesses
		}
		entry := model.Access{Object: at.entry(part), Mode: model.Read}
		if i == len(parts)-1 && n.action == names {
			entry.Mode = model.Write
			accesses = append(accesses, model.Access{Object: at.object(), Mode: model.Increment})
		}
		accesses = append(accesses, entry)
		path += part
		at = find(n.dir, path, atNoFollow)
		path += "/"
		if part == ".." || at.exists() && !at.onDisk() {
			return nil
		}
	}
	if !at.exists() {
		return accesses
	}
	mode := model.Write
	if n.action == looks {
		mode = model.Read
	}
	return append(accesses, model.Access{Object: at.object(), Mode: mode})
}
