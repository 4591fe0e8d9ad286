package strategy

import (
	"fmt"
	"hash/fnv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// profiles lie on both sides of each size at which the first release changed its ways.
func profiles() []model.Profile {
	sites := []model.SiteCount{
		{Site: 11, Count: 1, Group: 11, Origin: model.User, Shared: true},
		{Site: 12, Count: 40, Group: 11, Origin: model.User, Minor: true},
		{Site: 13, Count: 3, Group: 13, Origin: model.Dependency},
		{Site: 14, Count: 900, Group: 14, Origin: model.Standard, ForUser: true},
	}
	var all []model.Profile
	for _, size := range [][2]int{{0, 0}, {9, 3}, {120, 50}, {120, 51}, {121, 50}, {1500, 700}, {1501, 700}, {400_000, 90_000}} {
		p := model.Profile{Steps: size[0], Majors: size[1], LongestIdle: size[0] / 4}
		all = append(all, p)
		p.Sites = sites
		all = append(all, p)
	}
	return all
}

// firstPoints prints change points with the fields that they had in the first release.
func firstPoints(points []model.ChangePoint) (text []string) {
	for _, p := range points {
		text = append(text, fmt.Sprintf("{%d %d %t %d}", p.Site, p.Nth, p.All, p.For))
	}
	return text
}

// With a named strategy, a -seed stands for the same runs as in the first release, which gave these hashes.
func TestDeriveKeepsItsSchedules(t *testing.T) {
	for name, want := range map[string]uint64{
		model.Random:     0x10d0489a35fb6d3d,
		model.PCT:        0x8263aebcc1084d4d,
		model.POS:        0xbf3f68403c6cfe65,
		model.Sites:      0x3956d2bbdcc6cf4c,
		model.Exhaustive: 0xaeb807551ef09305,
	} {
		sum := fnv.New64a()
		var s model.Schedule
		for _, profile := range profiles() {
			for seed := range uint64(4) {
				search := model.Search{Strategy: name, Seed: seed, Stall: 1e8, Profile: profile}
				for run := range 250 {
					Derive(&s, &search, run)
					_, _ = fmt.Fprintln(sum, s.Strategy, s.Seed, s.Stall, s.Patience, s.Steps, s.Parameter(), s.Coarse, firstPoints(s.Points))
				}
			}
		}
		require.Equal(t, want, sum.Sum64(), name)
	}
}

// Old seed lines depend on every pick that a strategy makes. The hashes are those of the release that brought each.
func TestStrategiesKeepTheirPicks(t *testing.T) {
	for name, want := range map[string]uint64{
		model.Random:  0xd88b8c6106b0806f,
		model.PCT:     0x90bf7bb4624b044f,
		model.POS:     0x9f4cc58919550e2,
		model.Sites:   0x2910403ccc573b12,
		model.Revisit: 0x3adedd7a20fc7cfa,
		model.Aim:     0xe02c42a872efc495,
	} {
		sum := fnv.New64a()
		for run := range 200 {
			d := Dice(run)
			s := model.Schedule{Strategy: name, Seed: d.Roll() >> 24, Steps: 60, Coarse: d.OneIn(2)}
			s.SetParameter(d.Below(3))
			for range d.Below(3) {
				s.Points = append(s.Points, model.ChangePoint{Site: uint32(11 + d.Below(4)), Nth: 1 + d.Below(3), All: d.OneIn(4), For: d.Below(9)})
			}
			if name == model.Aim {
				s.Stickiness, s.Leaders = d.Below(3), []uint32{uint32(d.Below(2))}
				s.Points = append(s.Points, model.ChangePoint{Site: 11, Nth: 1, For: 2, Until: 12})
			}
			_, _ = fmt.Fprintln(sum, runContract(t, new(Set), &s))
		}
		assert.Equal(t, want, sum.Sum64(), name)
	}
}
