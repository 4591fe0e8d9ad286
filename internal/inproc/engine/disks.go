package engine

// A host's files, from its creation to its death. Packages kernel and disk do the work.

import "github.com/racerepro/racerepro/internal/inproc/hosts"

func init() { hosts.Listen(tendDisks) }

func tendDisks(event hosts.Event, h *hosts.Host) {
	switch event {
	case hosts.Created:
		r.diskTrouble(files.AddDisk(h, shared.Epoch+shared.Now), r.lastSite)
	case hosts.Killed:
		files.CloseAll(h, nil)
	case hosts.PoweredOff:
		files.CloseAll(h, nil)
		r.cutPower(h)
	case hosts.Ended:
		files.DropDisks()
	}
	r.checkDisks(r.lastSite)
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
