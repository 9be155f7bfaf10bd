package tagged

// Optional begins the value behind a pointer, and reports whether there is one. Walk its fields and call End.
func Optional[T any](w *Walker, field Field, value **T) bool {
	var room [1]struct{}
	list := room[:0]
	if *value != nil {
		list = room[:]
	}
	if !Item(w, field, &list, 0) {
		return false
	}
	if *value == nil {
		*value = new(T)
	}
	return true
}
