module unruly

go 1.26
