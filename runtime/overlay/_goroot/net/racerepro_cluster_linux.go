package net

// Names in a run of package sim. Its hosts stand in for /etc/hosts, and there is no name server but one that the program dials itself.

import (
	"context"
	"internal/nettrace"
	"internal/racerepro/sockets"
	"internal/stringslite"
	"syscall"
)

func rrSealed() bool { return syscall.RacereproSealed() }

// RacereproOrphaned reports whether c's host has died. It is for package http.
func RacereproOrphaned(c Conn) bool {
	tcp, ok := c.(*TCPConn)
	return ok && tcp.ok() && tcp.fd.pfd.RacereproPoller().Orphaned()
}

func (r *Resolver) rrClusterOrder() hostLookupOrder {
	if r != nil && r.Dial != nil {
		return hostLookupFilesDNS
	}
	return hostLookupFiles
}

func rrClusterHost(host string) (addresses []string, canonical string) {
	lower := []byte(stringslite.TrimSuffix(host, "."))
	lowerASCIIBytes(lower)
	name := string(lower)
	if name == "localhost" {
		return []string{"127.0.0.1"}, name
	}
	ip, found := sockets.Resolve(name)
	if !found {
		return nil, ""
	}
	return []string{IP(ip[:]).String()}, absDomainName(name)
}

func rrClusterNames(address string) []string {
	ip := ParseIP(address)
	if ip == nil {
		return nil
	}
	if name := sockets.NameOf([IPv6len]byte(ip.To16())); name != "" {
		return []string{absDomainName(name)}
	}
	if ip.Equal(IPv4(127, 0, 0, 1)) || ip.Equal(IPv6loopback) {
		return []string{"localhost"}
	}
	return nil
}

// rrLookUpAlone shares no lookup with other goroutines. The one that made it for all might be on a host that dies.
func (r *Resolver) rrLookUpAlone(ctx context.Context, network, host string, trace *nettrace.Trace) ([]IPAddr, error) {
	addresses, err := r.lookupIP(ctx, network, host)
	if trace != nil && trace.DNSDone != nil {
		trace.DNSDone(ipAddrsEface(addresses), false, err)
	}
	return addresses, err
}
