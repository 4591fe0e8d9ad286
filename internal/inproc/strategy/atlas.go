package strategy

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// atlas knows from the orders of a search which goroutines share objects, by their go statements.
type atlas struct {
	// sites holds those that have been in an order, and index finds one.
	sites []chartedSite
	index map[uint32]int
	// spawns lists the go statements. The nth has bit n%64 in a party.
	spawns []uint32
	// rivals has the bits of those with which a go statement's goroutines have been in an order.
	rivals map[uint32]uint64
}

type chartedSite struct {
	model.SiteCount
	// rivals is as in the atlas, for this site alone.
	rivals uint64
}

// mostCharted bounds the guidance.
const mostCharted = 2048

func (a *atlas) bit(spawn uint32) uint64 {
	if spawn == 0 {
		return 0
	}
	i := slices.Index(a.spawns, spawn)
	if i < 0 {
		i = len(a.spawns)
		a.spawns = append(a.spawns, spawn)
	}
	return 1 << (i % 64)
}

func (a *atlas) add(order *model.Pair) {
	if a.index == nil {
		a.index, a.rivals = map[uint32]int{}, map[uint32]uint64{}
	}
	if order.Before.Joins { // goroutines that one WaitGroup counts need have nothing to do with each other
		return
	}
	a.chart(order.Before.SiteCount, &order.After.SiteCount)
	a.chart(order.After.SiteCount, &order.Before.SiteCount)
}

func (a *atlas) chart(site model.SiteCount, rival *model.SiteCount) {
	bit := a.bit(rival.Spawn)
	a.rivals[site.Spawn] |= bit
	i, known := a.index[site.Site]
	if !known && len(a.sites) == mostCharted {
		return
	}
	if !known {
		i = len(a.sites)
		a.index[site.Site] = i
		site.Group = rival.Site
		a.sites = append(a.sites, chartedSite{SiteCount: site})
	}
	a.sites[i].rivals |= bit
}

// targets returns the sites of the profile, and those that only later runs have reached.
func (a *atlas) targets(profile *model.Profile) []model.Target {
	var targets []model.Target
	groups := map[uint32]uint32{}
	for _, site := range profile.Sites {
		groups[site.Site] = site.Group
		targets = append(targets, a.target(site))
	}
	for _, charted := range a.sites {
		site := charted.SiteCount
		if _, profiled := groups[site.Site]; profiled {
			continue
		}
		if group, ok := groups[site.Group]; ok {
			site.Group = group
		}
		target := a.target(site)
		if site.Spawn == 0 { // it probably comes before the test starts the others, or after it has waited for them
			target.Weight /= 8
		}
		targets = append(targets, target)
	}
	return targets
}

func (a *atlas) target(site model.SiteCount) model.Target {
	i, inOrder := a.index[site.Site]
	site.Shared = site.Shared || inOrder
	own, rivals := a.bit(site.Spawn), a.rivals[site.Spawn]
	t := model.Target{SiteCount: site, Weight: 4 * weight(&site, nil), Party: own | rivals, Crowded: own&rivals != 0}
	switch {
	case site.Spawn == 0 && inOrder:
		t.Party = a.sites[i].rivals
	case site.Spawn == 0:
		t.Party = 0
	}
	switch {
	case site.Joins, site.Opens: // to wait there is little more than to start or end late, which ranks see to
		t.Weight /= 4
	case site.Gap:
		t.Weight += t.Weight / 2
	}
	return t
}
