package config

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/secret"
)

// credentialName matches the name of a parameter, header or field that is likely to hold a secret.
const credentialName = `(?i)[\w-]*(?:key|token|secret|pass|pwd|auth|sig|credential|cookie)[\w-]*`

var (
	namesCredential = regexp.MustCompile(`^` + credentialName + `$`)
	absoluteURL     = regexp.MustCompile(`^\s*\w+://`)
	userInfo        = regexp.MustCompile(`(://)[^/?#\s]+(@)`)
	// credentialPair is a name and its value in a query, a form, JSON or XML. A value that
	// begins with a brace is a template's, and one of a percent sign and a letter is Kannel's escape.
	credentialPair = regexp.MustCompile(`(` + credentialName + `["']?\s*[=:>]\s*["']?)(?:[^\s"'&<,{}%$\[]|%[0-9a-f]{2})[^\s"'&<,}]*`)
)

// shown returns the single value at p with any secret in it replaced.
func shown(p *place, t reflect.Type) string {
	value := p.node.Value
	switch {
	case p.node.Kind != yaml.ScalarNode || t.Kind() != reflect.String || value == "":
		return value
	case t == secretType:
		return secret.Hidden
	case !mayHoldCredential(p):
		return value
	case namesCredential.MatchString(p.name) && !strings.Contains(value, "{{"):
		return secret.Hidden
	}
	value = credentialPair.ReplaceAllString(userInfo.ReplaceAllString(value, "${1}"+secret.Hidden+"${2}"), "${1}"+secret.Hidden)
	if p.name == "path" || absoluteURL.MatchString(value) {
		return secret.HideTokens(value)
	}
	return value
}

// mayHoldCredential is true of URLs, and of the parts of a supplier's request.
func mayHoldCredential(p *place) bool {
	return p.within("request", "verify") || p.within("url", "dlr_url", "address") && strings.Contains(p.node.Value, "://")
}

// Concealed returns a copy of the item with each secret replaced, and whether there was any.
func (it *Item) Concealed() (_ *Item, hasSecrets bool) {
	concealed := it.Clone()
	concealed.walk(func(p *place, t reflect.Type) {
		if text := shown(p, t); text != p.node.Value {
			p.node.Value, hasSecrets = text, true
		}
	})
	return concealed, hasSecrets
}

// Public returns a copy of the item to be shown, and the fields that it leaves out for being secrets.
func (it *Item) Public() (_ *Item, secrets []string) {
	public, _ := it.Concealed()
	public.walk(func(p *place, t reflect.Type) {
		if t == secretType && p.name != "" {
			if p.node.Value != "" {
				secrets = append(secrets, p.path().String())
			}
			p.parent.remove(p.name)
		}
	})
	return public, secrets
}

// KeepSecrets gives the item those secrets of its earlier state that it leaves out, or
// has as they were shown, and returns their fields. earlier may be nil. The error is
// Faults, for text that still hides a secret.
func (it *Item) KeepSecrets(earlier *Item) (kept []string, _ error) {
	if earlier != nil {
		sameProtocol := it.Text("protocol") == earlier.Text("protocol")
		earlier.walk(func(was *place, t reflect.Type) {
			text := shown(was, t)
			if text == was.node.Value {
				return
			}
			// A tenant's passwords go with its login, and a supplier's options with its protocol.
			lapsed := was.parent == earlier.root && strings.HasSuffix(was.name, "password") && it.Text("login") == "" || was.within("options") && !sameProtocol
			mayBeLeftOut := t == secretType && !lapsed
			parent := it.counterpart(was.parent, mayBeLeftOut)
			if parent == nil || parent.node.Kind != yaml.MappingNode {
				return
			}
			if now := parent.key(was.name); now.text() == text || now.node == nil && mayBeLeftOut {
				kept = append(kept, parent.set(was.name, textNode(was.node.Value)).path().String())
			}
		})
	}
	var report model.Report
	it.walk(func(p *place, t reflect.Type) {
		if (t == secretType || mayHoldCredential(p)) && strings.Contains(p.node.Value, secret.Hidden) {
			report.Fault(p.path(), 0, secret.Hidden+" stands for a secret only while the text around it is unchanged", "type the secret in its place")
		}
	})
	return kept, report.Err()
}

// counterpart returns the place that stands where one of another item does, or nil. With
// addOptions it makes the mappings of options, which mean the same empty as absent.
func (it *Item) counterpart(other *place, addOptions bool) *place {
	if other.parent == nil {
		return it.root
	}
	parent := it.counterpart(other.parent, addOptions)
	switch {
	case parent == nil:
		return nil
	case other.name == "":
		return sameAccount(parent, other)
	case parent.key(other.name).written():
		return parent.key(other.name)
	case addOptions && other.within("options") && parent.node.Kind == yaml.MappingNode && parent.key(other.name).node == nil:
		return parent.set(other.name, mappingNode())
	}
	return nil
}

// sameAccount finds an account in a list by its name or, if it has been renamed, by its login.
func sameAccount(list, account *place) *place {
	items := func(list *place) (all []*place) {
		for i := range itemCount(list.node) {
			all = append(all, list.item(i))
		}
		return all
	}
	like := func(key string, other *place) func(*place) bool {
		return func(p *place) bool { return p.key(key).text() == other.key(key).text() }
	}
	candidates, earlier := items(list), items(account.parent)
	if i := slices.IndexFunc(candidates, like("name", account)); i >= 0 {
		return candidates[i]
	}
	for _, candidate := range candidates {
		if like("login", account)(candidate) && !slices.ContainsFunc(earlier, like("name", candidate)) {
			return candidate
		}
	}
	return nil
}
