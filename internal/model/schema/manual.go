package schema

import (
	"reflect"
	"regexp"
	"strings"

	"github.com/shortwire-sms/shortwire/docs"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/protocol"
)

// passage is a page of the manual, or the part of it under one heading.
type passage struct{ page, heading string }

func reference(heading string) passage { return passage{"configuration.md", heading} }

// passages says where the keys of a type are explained. Those of any other type
// are explained with the key that holds it, as in webhook.url.
var passages = map[reflect.Type][]passage{
	reflect.TypeFor[model.Config]():      {reference("")},
	reflect.TypeFor[model.Listener]():    {reference("listeners")},
	reflect.TypeFor[model.Tenant]():      {reference("tenants")},
	reflect.TypeFor[model.Channel]():     {reference("channels")},
	reflect.TypeFor[model.Account]():     {reference("Accounts")},
	reflect.TypeFor[model.Link]():        {reference("Link keys")},
	reflect.TypeFor[model.Session]():     {reference("Session keys")},
	reflect.TypeFor[model.Route]():       {reference("routes")},
	reflect.TypeFor[model.Plan]():        {{"media.md", "Plans"}, reference("plans")},
	reflect.TypeFor[model.Rewrite]():     {reference("Rewrite rules")},
	reflect.TypeFor[model.Keyword]():     {reference("keywords")},
	reflect.TypeFor[model.Price]():       {reference("Prices")},
	reflect.TypeFor[model.ClassPolicy](): {reference("classes")},
	reflect.TypeFor[model.Messages]():    {reference("messages")},
	reflect.TypeFor[protocol.TLVName]():  {reference("named_tlvs")},
	reflect.TypeFor[model.ServerTLS]():   {reference("TLS")},
	reflect.TypeFor[model.ClientTLS]():   {reference("TLS")},
}

func supplierPassages(protocolName string) []passage {
	common := passage{"suppliers.md", "What all have in common"}
	if own, ok := map[string]string{"smtp": "Email", "http": "Any HTTP supplier"}[protocolName]; ok {
		return []passage{{"suppliers.md", own}, common}
	}
	return []passage{common}
}

// explanation is one row of a table of keys, as plain text.
type explanation struct{ meaning, ifAbsent string }

// glossary has explanations by dotted key.
type glossary map[string]explanation

var quotedKey = regexp.MustCompile("`([^`]+)`")

// readGlossary gathers the tables whose first column is Key or Option. A key's first row counts.
func readGlossary(from ...passage) glossary {
	g := glossary{}
	for _, p := range from {
		for _, row := range docs.Rows(p.page) {
			if (p.heading == "" || p.heading == row.Heading) && (row.Columns[0] == "Key" || row.Columns[0] == "Option") {
				g.add(row.Columns, row.Cells)
			}
		}
	}
	return g
}

func (g glossary) add(columns, row []string) {
	e := explanation{meaning: docs.Plain(row[len(row)-1])}
	if n := len(columns); n > 2 && len(row) == n && columns[n-2] == "Default" {
		e.ifAbsent = docs.Plain(row[n-2])
	}
	keys := quotedKey.FindAllStringSubmatch(row[0], -1)
	// A row for several keys has a default for each, or one for all.
	defaults := strings.Split(e.ifAbsent, ", ")
	for i, match := range keys {
		if len(defaults) == len(keys) {
			e.ifAbsent = defaults[i]
		}
		key := strings.TrimPrefix(strings.ReplaceAll(match[1], "[]", ""), "options.")
		if _, known := g[key]; !known {
			g[key] = e
		}
	}
}
