package importer

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

// shortList is the most items of a list that is written out for each tenant that has it.
const shortList = 8

// repeat is a tenant's long list that is the very slice of an earlier tenant.
type repeat struct {
	key           string
	tenant, first int
}

// encode writes a long list once, with an anchor, however many tenants share it.
func (d *Document) encode() (*yaml.Node, error) {
	lean := *d
	lean.Tenants = make([]*Tenant, len(d.Tenants))
	for i, t := range d.Tenants {
		lean.Tenants[i] = new(*t)
	}
	repeats := slices.Concat(
		takeRepeats(lean.Tenants, "channels", func(t *Tenant) *[]string { return &t.Channels }),
		takeRepeats(lean.Tenants, "prices", func(t *Tenant) *[]Price { return &t.Prices }),
	)
	root := new(yaml.Node)
	if err := root.Encode(&lean); err != nil {
		return nil, err
	}
	for _, r := range repeats {
		tenants := valueOf(root, "tenants").Content
		list := valueOf(tenants[r.first], r.key)
		list.Anchor = fmt.Sprint(r.key, "-", r.first+1)
		tenants[r.tenant].Content = append(tenants[r.tenant].Content,
			&yaml.Node{Kind: yaml.ScalarNode, Value: r.key}, &yaml.Node{Kind: yaml.AliasNode, Value: list.Anchor, Alias: list})
	}
	return root, nil
}

// takeRepeats empties the lists that it returns.
func takeRepeats[T any](tenants []*Tenant, key string, listOf func(*Tenant) *[]T) (repeats []repeat) {
	type slice struct {
		start  *T
		length int
	}
	firsts := map[slice]int{}
	for i, t := range tenants {
		list := listOf(t)
		if len(*list) <= shortList {
			continue
		}
		same := slice{&(*list)[0], len(*list)}
		if first, seen := firsts[same]; seen {
			repeats, *list = append(repeats, repeat{key, i, first}), nil
		} else {
			firsts[same] = i
		}
	}
	return repeats
}

// valueOf is for a key that the mapping is known to have.
func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	i := 0
	for mapping.Content[i].Value != key {
		i += 2
	}
	return mapping.Content[i+1]
}
