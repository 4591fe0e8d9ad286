module old

go 1.12
