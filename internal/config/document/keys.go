package document

import "slices"

// Key is a row in the table of a map's keys.
type Key[T any] struct {
	Name string
	Read func(into T, f Field)
}

// Keys says how to read a map into a T.
type Keys[T any] []Key[T]

// Names lists the keys.
func (keys Keys[T]) Names() []string {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = key.Name
	}
	return names
}

// Has reports whether the table has a key.
func (keys Keys[T]) Has(name string) bool { return keys.index(name) >= 0 }

func (keys Keys[T]) index(name string) int {
	return slices.IndexFunc(keys, func(key Key[T]) bool { return key.Name == name })
}

// ReadField reads one field unless it is null, and reports whether its key is known.
func (keys Keys[T]) ReadField(into T, f Field) bool {
	i := keys.index(f.Name)
	if i >= 0 && f.IsSet() {
		keys[i].Read(into, f)
	}
	return i >= 0
}

// ReadMap reads every field of a map. An unknown key is an error.
func (keys Keys[T]) ReadMap(into T, from Field) {
	for _, f := range from.Fields() {
		if !keys.ReadField(into, f) {
			f.FailUnknown("key", keys.Names())
		}
	}
}
