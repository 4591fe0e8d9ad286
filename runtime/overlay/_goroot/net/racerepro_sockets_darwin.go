package net

// rrFirstTCP holds under all rules here, since package sockets is a model of Linux.
func rrFirstTCP() bool { return true }
