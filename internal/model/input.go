package model

import (
	"iter"
	"strconv"
)

// Input is what a Config was decoded from, such as a file or a request's body.
// It puts the faults of its own methods in the Report that Complete is given.
type Input interface {
	// Stated reports whether a value was given at p, which a zero in the Config cannot show.
	Stated(p *Path) bool
	// Line returns the line of p, or of what encloses a missing value. An input
	// without lines returns 0, and faults then refer to other values by path.
	Line(p *Path) int
	// Len returns the length of the list stated at p.
	Len(p *Path) int
	// Keys yields the known keys of the mapping stated at p. Any other key is a
	// fault, as is a value that is no mapping, whose suggestion shows example.
	Keys(p *Path, known []string, example string) iter.Seq[string]
	// Read decodes what is stated at p, if anything, on top of what pointer points to.
	// It replaces lists, maps and pointers rather than changing them, as they may be shared.
	Read(p *Path, pointer any)
	// Resolve returns where to find a file or folder that the input names.
	Resolve(file string) string
}

// Path is a position in an Input, whether or not a value is stated there. The
// zero value is the whole input.
type Path struct {
	Parent *Path
	// Name is a key of Parent. When it is empty, the path is the item of Parent at Index.
	Name  string
	Index int
	// label is the item's name, which stands for Index where positions mean nothing to the reader.
	label string
	// inherited is where the value comes from when none is stated here.
	inherited *Path
}

func (p *Path) key(name string) *Path {
	child := &Path{Parent: p, Name: name}
	if p.inherited != nil {
		child.inherited = &Path{Parent: p.inherited, Name: name}
	}
	return child
}

func (p *Path) item(i int) *Path { return &Path{Parent: p, Index: i} }

// ItemPath is how a fault of an extended Config names an item of a list, like tenants[shop].
func ItemPath(list, name string) string { return list + "[" + name + "]" }

// String writes the path like tenants[2].password.
func (p *Path) String() string {
	switch {
	case p.Parent == nil:
		return ""
	case p.label != "":
		return ItemPath(p.Parent.String(), p.label)
	case p.Name == "":
		return p.Parent.String() + "[" + strconv.Itoa(p.Index) + "]"
	case p.Parent.Parent == nil:
		return p.Name
	}
	return p.Parent.String() + "." + p.Name
}
