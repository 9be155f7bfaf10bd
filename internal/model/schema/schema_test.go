package schema_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	described "github.com/google/jsonschema-go/jsonschema"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/shortwire-sms/shortwire/internal/model/schema"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
)

// validator judges YAML with another library than the one that wrote the schema.
func validator(t *testing.T, s *described.Schema) func(text string) error {
	asJSON := func(value any) any {
		data, err := json.Marshal(value)
		require.NoError(t, err)
		read, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		require.NoError(t, err)
		return read
	}
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("urn:settings", asJSON(s)))
	compiled, err := compiler.Compile("urn:settings")
	require.NoError(t, err)
	return func(text string) error {
		var document yaml.Node
		require.NoError(t, yaml.Unmarshal([]byte(text), &document), text)
		keysAsText(&document)
		var value any
		require.NoError(t, document.Decode(&value), text)
		return compiled.Validate(asJSON(value))
	}
}

func keysAsText(node *yaml.Node) {
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Tag != "!!merge" {
			child.Tag = "!!str"
		}
		keysAsText(child)
	}
}

func TestTheManualsExamplesFitTheFilesSchema(t *testing.T) {
	validate := validator(t, schema.File())
	pages, err := filepath.Glob(filepath.Join(testenv.Root(), "docs", "*.md"))
	require.NoError(t, err)
	examples := 0
	for _, path := range pages {
		page, err := os.ReadFile(path)
		require.NoError(t, err)
		for _, example := range regexp.MustCompile("(?s)```yaml\n((?:tenants|channels|listeners|routes|api|plans|keywords|node):.*?)```").FindAllSubmatch(page, -1) {
			assert.NoError(t, validate(string(example[1])), path)
			examples++
		}
	}
	assert.Greater(t, examples, 10)
}

func TestOnlyAFileHasOtherSpellings(t *testing.T) {
	plain, file := validator(t, schema.Plain()), validator(t, schema.File())
	both := `{tenants: [{name: shop, prepaid: true, rate: 0.5, prices: [{price: "0.05"}], options: {smpp: {alphabet: latin1}}}],
		channels: [{name: a, protocol: smpp, tls: {}, options: {version: "3.3"}, accounts: [{name: main, window: 4}]}], routes: [{channels: [{name: a}]}]}`
	assert.NoError(t, plain(both))
	assert.NoError(t, file(both))
	for _, text := range []string{
		`tenants: [{login: 900001}]`, `tenants: {name: shop}`, `tenants: [{senders: "1069"}]`, `tenants: [{suspended: yes}]`, `tenants: [{class: "${CLASS}"}]`,
		`channels: [{tls: true}]`, `channels: [{window: "${WINDOW}"}]`, `channels: [{number_format: 00}]`, `routes: [{channels: [a, b]}]`,
		`routes: [{match: {province: [广东]}}]`, `channels: [{protocol: smpp, options: {version: 3.3}}]`, `billing:`,
	} {
		assert.NoError(t, file(text), text)
		assert.Error(t, plain(text), text)
	}
}

func TestMistakesFitNeitherSchema(t *testing.T) {
	plain, file := validator(t, schema.Plain()), validator(t, schema.File())
	for _, text := range []string{
		`tenant: []`, `tenants: [{nme: shop}]`, `tenants: [{class: urgent}]`, `tenants: [{max_parts: 256}]`, `tenants: [{options: {emi: {}}}]`,
		`channels: [{protocol: emi}]`, `channels: [{accounts: [{windw: 4}]}]`, `channels: [{accounts: [{connections: 0}]}]`,
		`channels: [{protocol: cmpp3, options: {system_type: x}}]`, `channels: [{protocol: twilio, accounts: [{options: {dkim: {}}}]}]`,
	} {
		assert.Error(t, file(text), text)
		assert.Error(t, plain(text), text)
	}
}

func TestKeysCarryTheManualsWords(t *testing.T) {
	defs := schema.Plain().Defs
	for _, kind := range []string{"Listener", "Tenant", "Channel", "Account", "Route", "Plan", "Rewrite", "Keyword", "Price", "ClassPolicy", "Messages", "ClientTLS", "ServerTLS", "TLVName", "Options.smpp", "Options.cmpp", "Options.sgip", "Options.smgp"} {
		for key, property := range defs[kind].Properties {
			assert.True(t, property.Description != "" || property.Extra["x-default"] != nil || property.Properties != nil, "%s of %s", key, kind)
		}
	}
	account := defs["Account"].Properties
	assert.Equal(t, "60s", account["response_timeout"].Extra["x-default"])
	assert.Equal(t, "Longest delay.", account["backoff"].Properties["max"].Description)
	assert.True(t, account["password"].WriteOnly)
	assert.True(t, defs["Options.smtp"].Properties["dkim"].Properties["key"].WriteOnly)
	assert.Equal(t, []any{"submit", "delivery"}, defs["Tenant"].Properties["bill_on"].Enum)
}
