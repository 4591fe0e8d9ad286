package engine

// A host's files, from its creation to its death. Packages kernel and disk do the work.

import (
	"reflect"
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/callsite"
	"github.com/racerepro/racerepro/internal/inproc/hosts"
)

func init() { hosts.Listen(tendDisks) }

func tendDisks(event hosts.Event, h *hosts.Host) {
	switch event {
	case hosts.Created:
		r.diskTrouble(files.AddDisk(h, shared.Epoch+shared.Now), r.lastSite)
	case hosts.Killed:
		r.closeFiles(h)
	case hosts.PoweredOff:
		r.closeFiles(h)
		r.cutPower(h)
	case hosts.Ended:
		files.DropDisks()
	}
	r.checkDisks(r.lastSite)
}

func (r *run) closeFiles(h *hosts.Host) {
	r.disownFiles(h)
	files.CloseAll(h)
}

func (r *run) cutPower(h *hosts.Host) {
	lost, spared := files.PowerCut(h)
	if lost != "" {
		hosts.Engine.Describe(func() string { return "lost: " + lost })
	}
	if spared != "" {
		r.unvaried("what a power cut does to a file that C code or another process made, or that also has a name off the disk: "+spared, r.lastSite)
	}
}

func (r *run) checkDisks(at *site) { r.diskTrouble(files.DiskTrouble(), at) }

// diskTrouble keeps a run from a verdict, since its files may be in a state that no real disk would be in.
func (r *run) diskTrouble(err error, at *site) {
	if err != nil && r.outcome.Uncontrolled.Text == "" {
		r.outcome.Uncontrolled = remarkAt("racerepro could not keep a host's disk: "+err.Error(), at)
	}
}

// claimFile follows the setting of a finalizer. If that guards a descriptor, this is the first that the engine may
// hear of it: calls that cannot block, such as those that make a pipe or a socket, pass no hook.
func claimFile(t *tie) {
	if t.host == nil {
		return
	}
	if fd := descriptorIn(t); fd != nil {
		files.Claim(t.host, *fd)
	}
}

// disownFiles takes the descriptors out of a dead host's values of packages os and net.
//
// Such a value may still be in a package-level variable, or in the test's hands. Its methods then fail, where
// they would have acted on the next owner of the number.
func (r *run) disownFiles(h *hosts.Host) {
	if r.process == nil {
		return
	}
	for _, t := range r.process.ties.byID {
		if t.host != h {
			continue
		}
		if fd := descriptorIn(t); fd != nil {
			*fd = -1
		}
	}
}

// descriptorIn returns the real descriptor that a finalizer of os.File, os.Root or a socket would close, or nil.
// The object is still there, since the tie keeps it once it is garbage.
//
//go:nocheckptr
func descriptorIn(t *tie) *int {
	const standardStreams = 3
	if t.id.Kind != abi.Finalizer || t.owner != callsite.File && t.owner != callsite.Socket {
		return nil
	}
	kind := reflect.TypeOf(t.finalizer).In(0)
	if kind.Kind() != reflect.Pointer || kind.Elem().Kind() != reflect.Struct {
		return nil
	}
	object := reflect.NewAt(kind.Elem(), unsafe.Add(nil, t.id.ID)).Elem()
	field := object.FieldByName("fd")
	if polled := object.FieldByName("pfd"); polled.IsValid() {
		field = polled.FieldByName("Sysfd")
	}
	if field.Kind() != reflect.Int || field.Int() < standardStreams || field.Int() >= abi.FirstSocket {
		return nil
	}
	return (*int)(field.Addr().UnsafePointer())
}
