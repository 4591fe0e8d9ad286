package timeline

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

type faultData struct {
	// After is the step that it follows.
	After  int      `json:"after"`
	Kind   string   `json:"kind"`
	Text   string   `json:"text"`
	Hosts  []string `json:"hosts,omitempty"`
	Others []string `json:"others,omitempty"`
	// Until is the index of the fault that ends it, or none.
	Until int `json:"until"`
}

// faultKinds is mirrored in the script and the style.
var faultKinds = map[model.FaultKind]string{
	model.FaultOther: "instant", model.FaultDown: "down", model.FaultPause: "pause", model.FaultCut: "cut",
	model.FaultUp: "recovery", model.FaultHeal: "recovery",
}

func newFaultData(e *events) []faultData {
	faults := slices.DeleteFunc(slices.Clone(e.trace.Faults), func(f model.Fault) bool { return e.at(f.Step) == none })
	var data []faultData
	for i, f := range faults {
		until := slices.IndexFunc(faults[i+1:], func(later model.Fault) bool { return ends(later, f) })
		if until != none {
			until += i + 1
		}
		data = append(data, faultData{e.at(f.Step), faultKinds[f.Kind], validText(f.What), clipAll(f.Hosts), clipAll(f.Others), until})
	}
	return data
}

// ends reports whether a later fault or recovery puts an end to an earlier fault.
func ends(later, earlier model.Fault) bool {
	sameHosts := slices.Equal(later.Hosts, earlier.Hosts)
	switch earlier.Kind {
	case model.FaultDown, model.FaultPause:
		return sameHosts && (later.Kind == model.FaultUp || later.Kind == model.FaultDown)
	case model.FaultCut:
		return later.Kind == model.FaultHeal && (len(later.Hosts) == 0 || sameHosts && slices.Equal(later.Others, earlier.Others))
	}
	return false
}

func clipAll(names []string) []string {
	var clipped []string
	for _, name := range names {
		clipped = append(clipped, clip(name))
	}
	return clipped
}
