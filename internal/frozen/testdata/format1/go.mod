module example.com/format1

go 1.26.0
