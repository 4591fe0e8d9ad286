module sockets

go 1.26
