module current

go 1.26
