package importer

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model"
)

// Result is an imported configuration.
type Result struct {
	YAML    string   `json:"configuration"`
	Remarks []Remark `json:"remarks"`
	// Faults are what a person must correct before it can be served. There are usually none.
	Faults model.Faults `json:"faults,omitempty"`
}

// privateNetworks leaves out link-local addresses, where clouds serve their metadata.
var privateNetworks = []string{"127.0.0.0/8", "::1", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"}

// Finish writes the document, checks it as serve would, and mends what that finds.
func (d *Document) Finish(source *Source, options Options) (*Result, error) {
	d.Numbers.DefaultCountry = options.Country
	d.Webhooks.AllowNetworks = privateNetworks
	source.Note("a dlr-url may reach loopback and private networks, as before; narrow webhooks.allow_networks if you do not trust every tenant")
	if len(d.Channels) == 0 {
		source.Note("no SMPP link was found, so nothing can be sent until you add a channel")
	}
	for {
		text, err := d.render()
		if err != nil {
			return nil, err
		}
		_, err = config.Parse(text, "")
		faults, isFaults := errors.AsType[model.Faults](err)
		if err != nil && !isFaults {
			return nil, err
		}
		if !d.mend(faults) {
			return &Result{string(text), source.Remarks(), faults}, nil
		}
	}
}

var draftPlace = regexp.MustCompile(`keywords\[\d+]\S*( \(?(on )?line \d+\)?)?`)

// mend reports whether it changed anything.
func (d *Document) mend(faults model.Faults) (changed bool) {
	for _, fault := range faults {
		list, rest, _ := strings.Cut(fault.Path, "[")
		var i int
		if _, err := fmt.Sscanf(rest, "%d", &i); err != nil {
			continue
		}
		switch {
		case list == "tenants" && strings.HasSuffix(rest, "].password") && d.Tenants[i].Allow == nil:
			d.Tenants[i].Allow, changed = privateNetworks, true
			d.Tenants[i].PasswordLine.Note("it is easy to guess, so it works only from loopback and private networks; change it, or list the clients under allow")
		case list == "routes" && strings.Contains(fault.Problem, "matches every message"):
			for j := i + 1; j < len(d.Routes); j++ {
				changed = d.dropRoute(j) || changed
			}
		case list == "routes" && rest == fmt.Sprintf("%d]", i):
			changed = d.dropRoute(i) || changed
		case list == "keywords" && d.Keywords[i] != nil:
			// The line that the problem may name is one of a draft.
			d.Keywords[i].Source.LeaveOut("as a keyword it has a fault: %s", draftPlace.ReplaceAllString(fault.Problem, "an earlier one"))
			d.Keywords[i], changed = nil, true
		}
	}
	d.Routes = slices.DeleteFunc(d.Routes, func(r *Route) bool { return r == nil })
	d.Keywords = slices.DeleteFunc(d.Keywords, func(k *Keyword) bool { return k == nil })
	return changed
}

// dropRoute removes a route that no message can reach.
func (d *Document) dropRoute(i int) bool {
	route := d.Routes[i]
	if route != nil && route.Source != nil {
		route.Source.Note("earlier routes take messages that it would match, and it is left out for those")
	}
	d.Routes[i] = nil
	return route != nil
}

func (d *Document) render() ([]byte, error) {
	root, err := d.encode()
	if err != nil {
		return nil, err
	}
	polish(root, 0)
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err = errors.Join(encoder.Encode(root), encoder.Close())
	return text.Bytes(), err
}

// polish keeps text from being read as a reference, and puts lists of values and small mappings on one line.
func polish(node *yaml.Node, depth int) {
	const smallMapping = 2 * 3
	node.Value = strings.ReplaceAll(node.Value, "${", "$${")
	flat := true
	for _, child := range node.Content {
		polish(child, depth+1)
		flat = flat && (child.Kind == yaml.ScalarNode || child.Kind == yaml.SequenceNode && child.Style == yaml.FlowStyle)
	}
	if flat && (node.Kind == yaml.SequenceNode || node.Kind == yaml.MappingNode && depth > 0 && len(node.Content) <= smallMapping) {
		node.Style = yaml.FlowStyle
	}
}
