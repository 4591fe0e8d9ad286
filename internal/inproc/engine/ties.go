package engine

// The finalizers, cleanups and weak pointers of a run.
//
// The real collector runs at times that no replay could repeat, so nothing that it does may show until
// the run has a collection of its own. What it calls in place of a finalizer only marks the tie as due,
// and keeps the object. The object of a weak pointer is held on to, and let go only for such a collection.
// That one then finds the same garbage, whether the real collector has come by a hundred times or never.

import (
	"cmp"
	"reflect"
	"slices"
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/callsite"
	"github.com/racerepro/racerepro/internal/inproc/hosts"
)

type tie struct {
	id abi.Tie
	// number is its place in the order of the run's ties.
	number int
	site   *site
	owner  callsite.Owner
	// host is that of the goroutine which made it, or nil.
	host *hosts.Host
	// visible says that the program could notice what it does.
	visible bool
	// due is set, on a goroutine of the runtime, when the object has been found to be garbage.
	due bool

	finalizer, object any
	cleanup           abi.CleanupCall
	// pinned is the object of the weak pointer with this handle.
	pinned, handle unsafe.Pointer
}

//go:norace
func (t *tie) finalizerIsDue(object any) {
	t.object = object
	t.due = true
}

//go:norace
func (t *tie) cleanupIsDue() { t.due = true }

// call runs the finalizer or the cleanup.
//
//go:norace
func (t *tie) call() {
	abi.Collector.FollowAll()
	if t.id.Kind == abi.Cleanup {
		t.cleanup.Call(t.cleanup.Function, t.cleanup.Arg)
		return
	}
	object := t.object
	t.object = nil // the runtime may still point to t
	reflect.ValueOf(t.finalizer).Call([]reflect.Value{reflect.ValueOf(object)})
}

// ties holds those that have neither been withdrawn nor come due in one of the run's collections.
type ties struct {
	byID map[abi.Tie]*tie
	// made counts all so far, visible those in byID that are, and visibleFiles those of them that only close a file.
	made, visible, visibleFiles int
}

func (all *ties) countVisible(t *tie, change int) {
	all.visible += change
	if t.owner == callsite.File {
		all.visibleFiles += change
	}
}

func (all *ties) add(t *tie) {
	if all.byID == nil {
		all.byID = map[abi.Tie]*tie{}
	}
	all.remove(t.id)
	all.made++
	t.number = all.made
	all.byID[t.id] = t
}

func (all *ties) remove(id abi.Tie) {
	if t := all.byID[id]; t != nil && t.visible {
		all.countVisible(t, -1)
	}
	delete(all.byID, id)
}

// forget withdraws a dead host's finalizers and cleanups.
func (all *ties) forget(h *host) {
	for id, t := range all.byID {
		if t.host == &h.Host && id.Kind != abi.Weak {
			all.remove(id)
		}
	}
}

// expose makes a tie visible, and returns it unless it already was.
func (all *ties) expose(id abi.Tie) *tie {
	t := all.byID[id]
	if t == nil || t.visible {
		return nil
	}
	t.visible = true
	all.countVisible(t, +1)
	return t
}

func (all *ties) unpin() {
	for _, t := range all.byID {
		t.pinned = nil
	}
}

// takeDue follows a collection. It pins the survivors again, and returns the finalizers and cleanups to call, oldest first.
func (all *ties) takeDue(strengthen func(handle unsafe.Pointer) unsafe.Pointer) (due []*tie) {
	for id, t := range all.byID {
		if id.Kind == abi.Weak {
			t.pinned = strengthen(t.handle)
			if t.pinned == nil {
				all.remove(id)
			}
		} else if t.due {
			due = append(due, t)
			all.remove(id)
		}
	}
	slices.SortFunc(due, func(a, b *tie) int { return cmp.Compare(a.number, b.number) })
	return due
}

// tieUp adds a tie that g makes at the captured stack. It returns nil for one that is left to the runtime.
func tieUp(g *goroutine, id abi.Tie) *tie {
	s := capturedSite(abi.OpCollect)
	if s.Owner == callsite.Cache || s.Owner == callsite.Certificates {
		return nil
	}
	t, p := &tie{id: id, site: s, owner: s.Owner, host: g.machine()}, r.ownProcess()
	p.ties.add(t)
	if s.Owner != callsite.File {
		expose(id)
	}
	if len(p.ties.byID) >= p.collection.mostTies && !p.collection.off {
		r.requestCollection()
	}
	return t
}

func holdFinalizer(g *abi.G, id abi.Tie, finalizer any) func(any) {
	t := tieUp(of(g), id)
	if t == nil {
		return nil
	}
	t.finalizer = finalizer
	claimFile(t)
	return t.finalizerIsDue
}

func holdCleanup(g *abi.G, id abi.Tie, cleanup abi.CleanupCall) func() {
	t := tieUp(of(g), id)
	if t == nil {
		return nil
	}
	t.cleanup = cleanup
	return t.cleanupIsDue
}

func holdWeak(g *abi.G, object, handle unsafe.Pointer) {
	t := tieUp(of(g), abi.Tie{Kind: abi.Weak, ID: uint64(uintptr(handle))})
	if t != nil {
		t.pinned, t.handle = object, handle
	} else if capturedSite(abi.OpCollect).Owner == callsite.Certificates {
		garbage.keepCertificate(object)
	}
}

func untie(id abi.Tie) {
	for _, p := range [...]*process{r.process, bootProcess} {
		if p != nil {
			p.ties.remove(id)
		}
	}
}

func expose(id abi.Tie) {
	t := r.ownProcess().ties.expose(id)
	if t != nil {
		r.unlist("when the garbage collector frees an object that has a finalizer, a cleanup or a weak pointer", t.site)
		r.alert = r.alert || r.offersCollections()
	}
}
