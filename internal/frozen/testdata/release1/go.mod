module example.com/release1

go 1.26.0
