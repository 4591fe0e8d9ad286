//go:build !(linux && (amd64 || arm64))

package sockets

// Package sim refuses these platforms, so nothing here is called.

import "github.com/racerepro/racerepro/internal/inproc/tcpip"

const unsupported = "racerepro: hosts need Linux on amd64 or arm64"

// Join starts a network on Linux.
func Join(Cluster) *tcpip.Network { panic(unsupported) }

// Change changes it.
func Change(func()) { panic(unsupported) }

// Kill closes a host's descriptors.
func Kill(*tcpip.Host) { panic(unsupported) }
