package checkers

// sightings remembers who first reported each key. It keeps their order, because walking a map
// would make messages differ between replays.
type sightings[K comparable] struct {
	keys []K
	by   map[K]witness
}

// add notes key, unless it is repeated: then it returns who came first.
func (s *sightings[K]) add(key K, w witness) (first witness, repeated bool) {
	if first, repeated = s.by[key]; repeated {
		return first, true
	}
	if s.by == nil {
		s.by = map[K]witness{}
	}
	s.keys, s.by[key] = append(s.keys, key), w
	return w, false
}

func (s *sightings[K]) has(key K) bool {
	_, ok := s.by[key]
	return ok
}

// without returns the keys that other lacks.
func (s *sightings[K]) without(other *sightings[K]) []K {
	var keys []K
	for _, key := range s.keys {
		if !other.has(key) {
			keys = append(keys, key)
		}
	}
	return keys
}
