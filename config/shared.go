package config

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// localSections describe one process, so a shared configuration has no say in them.
var localSections = []string{"node", "api", "admin", "log", "store", "cluster"}

// WithShared returns the configuration that has c's node, api, admin, log, store
// and cluster sections, and all its others from text. The error is Faults. Those
// six sections of text are not read, so their references need not resolve.
func (c *Config) WithShared(text []byte) (*Config, error) {
	merged := defaultConfig()
	merged.Node, merged.API, merged.Admin = c.Node, c.API, c.Admin
	merged.Log, merged.Store, merged.Cluster = c.Log, c.Store, c.Cluster
	l := newLoader("")
	if root := l.document(text); root != nil {
		dropLocalSections(root)
		l.decodeRoot(root, merged)
		l.listen(root.key("api").key("listen"), &merged.API.Listen)
		l.listen(root.key("admin").key("listen"), &merged.Admin.Listen)
		l.completeShared(root, merged)
	}
	return l.result(merged)
}

func dropLocalSections(root *place) {
	if !root.written() || root.node.Kind != yaml.MappingNode {
		return
	}
	var kept []*yaml.Node
	for pair := range slices.Chunk(root.node.Content, 2) {
		if !slices.Contains(localSections, pair[0].Value) {
			kept = append(kept, pair...)
		}
	}
	root.node.Content = kept
}
