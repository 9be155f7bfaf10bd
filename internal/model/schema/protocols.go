package schema

import (
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/shortwire-sms/shortwire/internal/suppliers"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/dialects"
)

// addProtocols names the protocols, and makes each one's options those of the channels and listeners that speak it.
func (d *describer) addProtocols() {
	channel, listener := d.defs["Channel"], d.defs["Listener"]
	families := d.defs["Tenant"].Properties["options"]
	families.Properties, families.AdditionalProperties = map[string]*jsonschema.Schema{}, closed()
	for _, dialect := range dialects.All() {
		options := d.options(dialect.Family(), dialect.NewOptions(), passage{page: dialect.Family() + ".md"})
		families.Properties[dialect.Family()] = ref(options)
		channel.AllOf = append(channel.AllOf, optionsFor(dialect.Name(), options, true))
		listener.AllOf = append(listener.AllOf, optionsFor(dialect.Name(), options, false))
	}
	for _, name := range suppliers.Names() {
		options := d.options(name, suppliers.ByName(name).NewOptions(), supplierPassages(name)...)
		channel.AllOf = append(channel.AllOf, optionsFor(name, options, true))
	}
	d.offer(channel, slices.Concat(dialects.Names(), suppliers.Names()))
	d.offer(listener, dialects.Names())
}

func (d *describer) offer(owner *jsonschema.Schema, protocols []string) {
	choice, text := d.choice(protocols, true), owner.Properties["protocol"]
	choice.Description, choice.Extra = text.Description, text.Extra
	owner.Properties["protocol"] = choice
}

// options defines a protocol's options, and returns the definition's name.
func (d *describer) options(name string, options protocol.Options, explained ...passage) string {
	name = "Options." + name
	d.defs[name] = d.object(reflect.TypeOf(options).Elem(), place{glossary: readGlossary(explained...)})
	return name
}

func optionsFor(protocolName, options string, hasAccounts bool) *jsonschema.Schema {
	withOptions := func() *jsonschema.Schema {
		return &jsonschema.Schema{Properties: map[string]*jsonschema.Schema{"options": ref(options)}}
	}
	then := withOptions()
	if hasAccounts {
		then.Properties["accounts"] = &jsonschema.Schema{Items: withOptions()}
	}
	speaks := map[string]*jsonschema.Schema{"protocol": {Const: new(any(protocolName))}}
	return &jsonschema.Schema{If: &jsonschema.Schema{Properties: speaks, Required: []string{"protocol"}}, Then: then}
}
