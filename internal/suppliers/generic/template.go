package generic

import (
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"hash"
	"maps"
	"net/url"
	"strings"
	"text/template"
	"text/template/parse"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"golang.org/x/text/encoding/unicode"
)

var digests = map[string]func() hash.Hash{"md5": md5.New, "sha1": sha1.New, "sha256": sha256.New, "sha512": sha512.New}

func hexDigest(name string) func(string) string {
	return func(data string) string {
		digest := digests[name]()
		digest.Write([]byte(data))
		return hex.EncodeToString(digest.Sum(nil))
	}
}

// functions take the thing that they work on last, so that they can stand in a pipeline.
var functions = template.FuncMap{
	"md5": hexDigest("md5"), "sha1": hexDigest("sha1"), "sha256": hexDigest("sha256"), "sha512": hexDigest("sha512"),
	"hmac": func(digest, key, data string) (string, error) {
		if digests[digest] == nil {
			return "", fmt.Errorf("there is no digest %q", digest)
		}
		return hex.EncodeToString([]byte(supplier.HMAC(digests[digest], key, data))), nil
	},
	"hex": func(data string) string { return hex.EncodeToString([]byte(data)) },
	"unhex": func(digits string) (string, error) {
		data, err := hex.DecodeString(digits)
		return string(data), err
	},
	"base64": func(data string) string { return base64.StdEncoding.EncodeToString([]byte(data)) },
	"ucs2": func(text string) (string, error) {
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String(text)
	},
	"upper":      strings.ToUpper,
	"lower":      strings.ToLower,
	"trimPrefix": func(prefix, text string) string { return strings.TrimPrefix(text, prefix) },
	"join":       func(between string, texts []string) string { return strings.Join(texts, between) },
	"number":     func(digits string) json.Number { return json.Number(digits) },
	"json":       asJSON,
	"date": func(layout, zone string, at time.Time) (string, error) {
		place, err := time.LoadLocation(zone)
		if err != nil {
			return "", err
		}
		return at.In(place).Format(layout), nil
	},
	"pairs": func(within, between string, fields map[string]string) string {
		var all []string
		for _, field := range medium.Sorted(fields) {
			all = append(all, field.Name+within+field.Text)
		}
		return strings.Join(all, between)
	},
	"without": func(name string, fields map[string]string) map[string]string {
		fields = maps.Clone(fields)
		delete(fields, name)
		return fields
	},
	"replaceAny": func(characters, with string, fields map[string]string) map[string]string {
		fields = maps.Clone(fields)
		for name := range fields {
			for _, character := range characters {
				fields[name] = strings.ReplaceAll(fields[name], string(character), with)
			}
		}
		return fields
	},

	string(inPath): func(value any) string { return strings.ReplaceAll(url.PathEscape(fmt.Sprint(value)), "..", "%2E%2E") },
	string(inJSON): asJSON,
	string(inJSONString): func(value any) (string, error) {
		text, isText := value.(string)
		if !isText {
			text, _ = asJSON(value) // All that templates can name encodes.
		}
		quoted, err := asJSON(text)
		return quoted[1 : len(quoted)-1], err
	},
	string(inXML): func(value any) (string, error) {
		var escaped strings.Builder
		err := xml.EscapeText(&escaped, fmt.Append(nil, value))
		return escaped.String(), err
	},
	string(inCDATA): func(value any) string { return strings.ReplaceAll(fmt.Sprint(value), "]]>", "]]]]><![CDATA[>") },
}

func asJSON(value any) (string, error) {
	encoded, err := json.Marshal(value)
	return string(encoded), err
}

// escaping names the function that writes a value where it stands.
type escaping string

const (
	verbatim     escaping = ""
	inPath       escaping = "_path"
	inJSON       escaping = "_json"
	inJSONString escaping = "_jsonString"
	inXML        escaping = "_xml"
	inCDATA      escaping = "_cdata"
)

// after returns what holds once some of the template's own text has been written.
func (e escaping) after(text []byte) escaping {
	for i := 0; i < len(text); i++ {
		switch {
		case e == inJSONString && text[i] == '\\':
			i++
		case e == inJSONString && text[i] == '"':
			e = inJSON
		case e == inJSON && text[i] == '"':
			e = inJSONString
		case e == inXML && bytes.HasPrefix(text[i:], []byte("<![CDATA[")):
			e = inCDATA
		case e == inCDATA && bytes.HasPrefix(text[i:], []byte("]]>")):
			e = inXML
		}
	}
	return e
}

// pattern is a compiled template. One with no action is its source.
type pattern struct {
	source   string
	template *template.Template
}

func newPattern(name, source string, e escaping) (p pattern, err error) {
	if p.source = source; !strings.Contains(source, "{{") {
		return p, nil
	}
	if p.template, err = template.New(name).Funcs(functions).Option("missingkey=zero").Parse(source); err != nil {
		return p, err
	}
	if len(p.template.Templates()) > 1 {
		return p, fmt.Errorf("%s may not define templates", name)
	}
	if e != verbatim {
		escapeList(p.template.Root, e)
	}
	return p, nil
}

// escapeList ends each action that writes with the function for its place, and returns the place after the list.
func escapeList(list *parse.ListNode, e escaping) escaping {
	for i := 0; list != nil && i < len(list.Nodes); i++ {
		var branch *parse.BranchNode
		switch node := list.Nodes[i].(type) {
		case *parse.TextNode:
			e = e.after(node.Text)
		case *parse.ActionNode:
			if len(node.Pipe.Decl) == 0 {
				node.Pipe.Cmds = append(node.Pipe.Cmds, &parse.CommandNode{NodeType: parse.NodeCommand, Args: []parse.Node{parse.NewIdentifier(string(e))}})
			}
		case *parse.IfNode:
			branch = &node.BranchNode
		case *parse.WithNode:
			branch = &node.BranchNode
		case *parse.RangeNode:
			branch = &node.BranchNode
		}
		if branch != nil {
			escapeList(branch.ElseList, e)
			e = escapeList(branch.List, e)
		}
	}
	return e
}

func (p pattern) render(v *values) (string, error) {
	if p.template == nil {
		return p.source, nil
	}
	var text strings.Builder
	err := p.template.Execute(&text, v)
	return text.String(), err
}
