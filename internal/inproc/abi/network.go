package abi

// The descriptors of in-memory sockets. No real descriptor is as high.
const (
	FirstSocket = 1 << 30
	SocketCount = 1 << 29
)

// InMemory is added to the protocol in the system call socket, to ask for an in-memory one.
const InMemory = 1 << 20

// The environment variables that carry -split and -offline, as "1". They reach plain runs too, and a test
// binary that starts itself again.
const (
	SplitVariable   = "RACEREPRO_SPLIT"
	OfflineVariable = "RACEREPRO_OFFLINE"
)

// Offline is why a run is given up under -offline. Outside a run the call is refused, and this is printed.
const Offline = "it tries to reach another host or a name server, which -offline forbids"
