package engine

// Which links between hosts are cut. What that does to a connection is the network's business.

import (
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/hosts"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// cut keeps the hosts of from from reaching those of to, and unless it is oneWay the reverse too.
type cut struct {
	from, to hosts.Set
	oneWay   bool
	// told is how the trace has it.
	told model.Fault
}

func (c *cluster) count(k *cut, change int32) {
	c.Sever(k.from, k.to, change)
	if !k.oneWay {
		c.Sever(k.to, k.from, change)
	}
}

func (r *run) sever(k *cut, injected bool) {
	c := r.cluster
	from, to := c.names(k.from), c.names(k.to)
	what := "partition of " + strings.Join(from, ", ") + " from " + strings.Join(to, ", ")
	if k.oneWay {
		what = "one-way cut from " + strings.Join(from, ", ") + " to " + strings.Join(to, ", ")
	}
	k.told = model.Fault{Kind: model.FaultCut, Hosts: from, Others: to, What: what, Injected: injected}
	r.describeFault(k.told)
	c.cuts = append(c.cuts, k)
	c.count(k, +1)
	r.announce(hosts.Relinked, nil)
}

// mend does nothing to a cut that has already been mended.
func (r *run) mend(k *cut) {
	c := r.cluster
	at := slices.Index(c.cuts, k)
	if at < 0 {
		return
	}
	r.describeFault(model.Fault{Kind: model.FaultHeal, Hosts: k.told.Hosts, Others: k.told.Others, What: "the " + k.told.What + " heals"})
	r.tellFault()
	c.cuts = slices.Delete(c.cuts, at, at+1)
	c.count(k, -1)
	r.announce(hosts.Relinked, nil)
}
