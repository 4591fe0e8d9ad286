package http

import (
	"crypto/tls"
	"net"
)

// rrForgetOrphans takes the connections of dead hosts out of the pool, in no step. A Transport can outlive
// many runs, and to make room among what earlier ones have left would change the steps of a later one.
func (t *Transport) rrForgetOrphans() {
	if rrPoolOfHost() == "" || t.idleLRU.ll == nil {
		return
	}
	for entry := t.idleLRU.ll.Front(); entry != nil; {
		idle := entry.Value.(*persistConn)
		entry = entry.Next()
		conn := idle.conn
		if secure, ok := conn.(*tls.Conn); ok {
			conn = secure.NetConn()
		}
		if net.RacereproOrphaned(conn) {
			idle.idleTimer = nil // it died with the host
			t.removeIdleConnLocked(idle)
		}
	}
}
