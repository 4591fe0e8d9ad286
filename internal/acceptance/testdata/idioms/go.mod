module idioms

go 1.26
