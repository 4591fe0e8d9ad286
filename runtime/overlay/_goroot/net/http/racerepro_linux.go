package http

import "net"

func rrLife() string { return net.RacereproLife() }
