package engine

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
)

// profiler counts, during one of a search's first runs, what its later strategies aim at.
type profiler struct {
	model.Profile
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
}

func newProfiler() *profiler {
	return &profiler{index: map[uint32]int{}, objects: map[uintptr]*objectUse{}}
}

func (p *profiler) observe(m *strategy.Moment, ready int) {
	const mostSites = 2048
	if !m.Fresh || m.Current == nil {
		return
	}
	g := ofTask(m.Current)
	if g.Op == abi.OpSelect {
		for _, channel := range g.Channels {
			p.use(channel, g)
		}
	}
	use := p.use(g.Object, g)
	if near := r.clock.next-shared.Now <= second; ready == 1 && !near {
		return
	}
	if p.Steps++; !g.habit.minor {
		p.Majors++
	}
	i, known := p.index[g.Site]
	if !known && len(p.Sites) == mostSites {
		return
	}
	if !known {
		i, p.index[g.Site] = len(p.Sites), len(p.Sites)
		p.Sites = append(p.Sites, model.SiteCount{
			Site: g.Site, Group: use.group, Origin: g.site.innermost, ForUser: g.site.near.Origin == model.User, Minor: g.habit.minor,
		})
	}
	site := &p.Sites[i]
	site.Count++
	if site.Shared = site.Shared || use.shared || g.Op == abi.OpSelect || g.Op == abi.OpCondWait; !site.Shared && !slices.Contains(use.sites, i) {
		use.sites = append(use.sites, i)
	}
}

// use notes that g is about to use an object. An operation on none, such as a sleep, may affect anything.
func (p *profiler) use(object uintptr, g *goroutine) *objectUse {
	const mostObjects = 1 << 14
	use := p.objects[object]
	if use == nil {
		use = &objectUse{group: g.Site, user: g.ID, shared: object == 0 || len(p.objects) == mostObjects}
		if !use.shared {
			p.objects[object] = use
		}
	}
	if use.user != g.ID && !use.shared {
		use.shared = true
		for _, i := range use.sites {
			p.Sites[i].Shared = true
		}
	}
	return use
}

func (p *profiler) profile() model.Profile {
	p.LongestIdle, p.Chooses = r.watch.longest, p.Chooses || shared.UsedRandom
	return p.Profile
}
