package model

// Hash is 64-bit FNV-1a. Fingerprints and seed tokens depend on it.
func Hash(s string) uint64 {
	h := uint64(14695981039346656037)
	for i := range len(s) {
		h = (h ^ uint64(s[i])) * 1099511628211
	}
	return h
}
