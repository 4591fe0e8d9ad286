package triage

// What a recording must hold of the environment, so that it replays in any other.
//
// The time zone goes in by name. A variable's value could be a secret, so none is recorded: a replay runs
// with each variable unset that the run read. If the run needs one to be set, it is not exact.

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// provided lists the variables that racerepro sets itself, or that only say where temporary files go.
var provided = []string{"TMPDIR", "GOTMPDIR", "PWD", "GOTRACEBACK", "GORACE"}

// pin adds to p what makes a run independent of the variables that it has read. It keeps those that were
// set apart: the second result also takes them away.
func pin(p model.Premises, read []model.Variable) (asFound, bare model.Premises, set []string) {
	p.Unset = slices.Clone(p.Unset)
	for _, v := range read {
		switch {
		case v.Name == model.ZoneVariable && p.Zone == "":
			p.Zone = localZone()
		case v.Name == model.ZoneVariable, slices.Contains(provided, v.Name), slices.Contains(p.Unset, v.Name), !model.ValidVariable(v.Name):
		case v.Set:
			set = append(set, v.Name)
		default:
			p.Unset = append(p.Unset, v.Name)
		}
	}
	bare = p
	bare.Unset = slices.Sorted(slices.Values(slices.Concat(p.Unset, set)))
	return p, bare, set
}

// localZone names the machine's zone, or else UTC. Whether the run repeats under that is then checked.
func localZone() string {
	zone, set := os.LookupEnv(model.ZoneVariable)
	if !set {
		zone = "/etc/localtime"
	}
	zone = strings.TrimPrefix(zone, ":")
	if filepath.IsAbs(zone) {
		file, _ := filepath.EvalSymlinks(zone) // with no such file, Go takes UTC too
		_, zone, _ = strings.Cut(file, "/zoneinfo/")
	}
	if zone == "" || !model.ValidZone(zone) {
		return "UTC"
	}
	return zone
}
