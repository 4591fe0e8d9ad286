module network

go 1.26.0

require golang.org/x/net v0.65.0
