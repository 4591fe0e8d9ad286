package testing

import (
	rrabi "internal/racerepro/abi"
	"unsafe"
)

//go:linkname rrTouch runtime.rrTouch
func rrTouch(op rrabi.Op, object uintptr) bool

// rrLogging is the point before a message, which goes to the outermost test once the inner ones have ended.
func (c *common) rrLogging() {
	for c.parent != nil && c.parent.parent != nil {
		c = c.parent
	}
	rrTouch(rrabi.OpLog, uintptr(unsafe.Pointer(&c.cleanups)))
}

func (c *common) rrUsesCleanups() { rrTouch(rrabi.OpCleanup, uintptr(unsafe.Pointer(&c.cleanups))) }
