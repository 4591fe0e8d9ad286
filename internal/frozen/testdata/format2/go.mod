module example.com/format2

go 1.26.0
