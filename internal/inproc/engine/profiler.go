package engine

import (
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
)

// profiler counts, during one of a search's first runs, what its later strategies aim at.
type profiler struct {
	model.Profile
	index  map[uint32]int
	groups map[uintptr]uint32
}

func newProfiler() *profiler {
	return &profiler{index: map[uint32]int{}, groups: map[uintptr]uint32{}}
}

func (p *profiler) observe(m *strategy.Moment, ready int) {
	const mostSites, mostObjects = 2048, 1 << 14
	near := r.clock.next-shared.Now <= second
	if !m.Fresh || m.Current == nil || ready == 1 && !near {
		return
	}
	p.Steps++
	g := ofTask(m.Current)
	i, known := p.index[g.Site]
	if !known && len(p.Sites) == mostSites {
		return
	}
	if !known {
		i, p.index[g.Site] = len(p.Sites), len(p.Sites)
		group, grouped := p.groups[g.Object]
		if !grouped || g.Object == 0 {
			group = g.Site
		}
		if len(p.groups) < mostObjects {
			p.groups[g.Object] = group
		}
		p.Sites = append(p.Sites, model.SiteCount{Site: g.Site, Group: group, User: g.site.near.Origin == model.User})
	}
	p.Sites[i].Count++
}

func (p *profiler) profile() model.Profile {
	p.Lull, p.Chooses = r.watch.longest, p.Chooses || shared.UsedRandom
	return p.Profile
}
