package abi

// SealedRun is the number of the latest run to have called sim.New, from when on nothing in it may reach the real network.
var SealedRun uint64

// Sealed is why such a run is given up.
const Sealed = "it sends on a socket of the kernel's, which would leave the network of package sim"
