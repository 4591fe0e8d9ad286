package callsite

import "github.com/racerepro/racerepro/internal/inproc/model"

// Owner says whose a finalizer, a cleanup or a weak pointer is.
type Owner uint8

// The owners.
const (
	// Program is the user's code or a dependency.
	Program Owner = iota
	// File is package os, which closes a descriptor that may be of no concern to anybody.
	File
	// Socket is package net, which closes a descriptor that has a peer.
	Socket
	// Cache is the rest of the standard library. No caller can tell what it drops.
	Cache
	// Certificates is the cache of package crypto/tls, whose operations are scheduling points.
	Certificates
)

// ownerOf returns the owner of what a frame sets up. source is GOROOT/src.
func ownerOf(f model.Frame, source string) Owner {
	pkg, _ := standardPackage(f, source)
	switch {
	case f.Origin != model.Standard:
		return Program
	case pkg == "os":
		return File
	case pkg == "net":
		return Socket
	case pkg == "crypto/tls":
		return Certificates
	}
	return Cache
}
