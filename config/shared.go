package config

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// localSections describe one process, so a shared configuration has no say in them.
var localSections = []string{"node", "api", "admin", "log", "store", "cluster"}

// WithShared returns the configuration that has c's node, api, admin, log, store
// and cluster sections, and all its others from text. The error is Faults. Those
// six sections of text are not read, so their references need not resolve.
func WithShared(c *model.Config, text []byte) (*model.Config, error) {
	l, merged := newLoader(text, ""), c.SharedDefaults()
	merged.Source = model.Source{Own: c.Source.Own, Shared: model.Secret(text)}
	dropLocalSections(l.root)
	if l.decodeRoot(merged) {
		merged.CompleteShared(l, &l.report)
	}
	return l.result(merged)
}

func dropLocalSections(root *place) {
	if root == nil || !root.written() || root.node.Kind != yaml.MappingNode {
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
