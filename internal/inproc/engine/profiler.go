package engine

import (
	"slices"
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/clock"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// profiler counts, during one of a search's first runs, what its later strategies aim at.
type profiler struct {
	userPrinter
	run     *run
	profile model.Profile
	// index finds a site in the profile.
	index   map[uint32]int
	objects map[uintptr]*objectUse
}

type objectUse struct {
	// group is the first site to use the object, and user the first goroutine.
	group  uint32
	user   int
	shared bool
	// sites wait to hear that it is shared.
	sites []int
	// pin keeps it alive, as the scout does, so that its address cannot come to mean another.
	pin unsafe.Pointer
}

// These bound a profile, which goes to a worker with every job, and the memory that making one takes.
const mostSites, mostObjects = 2048, 1 << 14

func newProfiler(run *run) *profiler {
	run.notesGaps = true
	run.profiled = map[uintptr]*objectUse{}
	return &profiler{run: run, index: map[uint32]int{}, objects: run.profiled}
}

func (p *profiler) picking() {
	m := &p.run.moment
	if !m.Fresh || m.Current == nil {
		return
	}
	g := ofTask(m.Current)
	if g.Op == abi.OpSelect {
		for _, channel := range g.Channels {
			p.use(channel, g)
		}
	}
	p.profile.TimersRace = p.profile.TimersRace || g.Op == abi.OpSetTimer && p.run.readyCount > 1
	use := p.use(g.Object, g)
	timerIsNear := p.run.clock.Next()-shared.Now <= clock.Second // so that a later run might stall here
	if p.run.readyCount != 1 || timerIsNear {
		p.count(g, use)
	}
}

// count notes that something else could happen before g's next operation.
func (p *profiler) count(g *goroutine, use *objectUse) {
	profile := &p.profile
	profile.Steps++
	if !g.minor {
		profile.Majors++
	}
	i, known := p.index[g.Site]
	if !known && len(profile.Sites) == mostSites {
		return
	}
	if !known {
		i = len(profile.Sites)
		p.index[g.Site] = i
		first := describeSite(g.site, g.Spawn)
		first.Group, first.Minor, first.Opens = use.group, g.minor, true
		profile.Sites = append(profile.Sites, first)
	}
	site := &profile.Sites[i]
	site.Count++
	site.Opens = site.Opens && g.Steps == 1
	site.Gap = site.Gap || g.Gap
	site.Shared = site.Shared || use.shared || g.Op == abi.OpSelect || g.Op == abi.OpCondWait
	if !site.Shared && !slices.Contains(use.sites, i) {
		use.sites = append(use.sites, i)
	}
}

// describeSite says what follows from a site itself, and from the go statement of a goroutine there.
func describeSite(s *site, spawn uint32) model.SiteCount {
	return model.SiteCount{
		Site: s.Fine, Spawn: spawn, Origin: s.Innermost, ForUser: s.Near.Origin == model.User,
		Joins: s.Op == abi.OpGroupAdd || s.Op == abi.OpGroupDone || s.Op == abi.OpGroupWait,
	}
}

// use notes that g is about to use an object. An operation on none, such as a sleep, may affect anything.
func (p *profiler) use(object uintptr, g *goroutine) *objectUse {
	use := p.objects[object]
	if use == nil {
		use = &objectUse{group: g.Site, user: g.ID, shared: object == 0 || len(p.objects) == mostObjects}
		base, passing := allocationOf(object, g.Op == abi.OpSyscall)
		if !use.shared && !passing {
			use.pin = pointerTo(base)
			p.objects[object] = use
		}
	}
	if use.user != g.ID && !use.shared {
		use.shared = true
		for _, i := range use.sites {
			p.profile.Sites[i].Shared = true
		}
	}
	return use
}

func (p *profiler) choosing(*goroutine, *site, abi.Choice) { p.profile.Chooses = true }

func (p *profiler) conclude(o *wire.Outcome) {
	p.userPrinter.conclude(o)
	o.Profile = p.profile
	o.Profile.LongestIdle = p.run.watch.LongestIdle()
	o.Profile.Chooses = p.profile.Chooses || shared.UsedRandom
}

// allocationOf returns the heap's block that holds an object, or 0. One on a stack is passing: another goroutine's
// may have its address later. If isName is set, or the address is a small number, it only stands for something.
func allocationOf(object uintptr, isName bool) (base uintptr, passing bool) {
	const lowestStack = 1 << 32
	if isName {
		return 0, false
	}
	base, _, _ = rt.Object(object)
	return base, base == 0 && object >= lowestStack && !isGlobal(object)
}
