package kannel

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/cli/importer"
)

// webEscapes are those of a send-url that a channel's templates have a value for.
var webEscapes = map[string]string{
	"%p": "{{.From}}", "%P": "{{.To}}", "%q": "{{.From}}", "%Q": "{{.To}}", "%a": "{{.Text}}", "%b": "{{.Text}}", "%I": "{{.ID}}", "%u": "{{.UDH}}",
	"%c": "{{if .Unicode}}2{{else}}0{{end}}", "%C": "UTF-8", "%T": "{{.Time.Unix}}", "%d": "{{if .Callback}}19{{end}}", "%R": "{{.Callback}}", "%%": "%",
}

var webEscape = regexp.MustCompile(`%.?`)

// readWeb reads a group of smsc = http. It returns nil if that is left out.
func readWeb(g *importer.Group) *bind {
	if g.Lacks("send-url") || g.Lacks("system-type") {
		return nil
	}
	// Kannel's escapes are not a URL's, so the parts are cut by hand.
	target, query, _ := strings.Cut(strings.TrimSpace(g.Take("send-url")), "?")
	scheme, rest, _ := strings.Cut(target, "://")
	host, path, _ := strings.Cut(rest, "/")
	o := &importer.HTTPOptions{AllowHTTP: scheme == "http"}
	account := &importer.Account{
		Address: scheme + "://" + host, Login: g.Take("smsc-username"), Password: g.Take("smsc-password"),
		Window: g.Line("max-pending-submits").Number(1, 1<<15, 10), Rate: g.Line("throughput").Rate(), Connections: 1,
	}
	if o.AllowHTTP {
		g.Line("send-url").Note("it has no TLS, so the password and the texts can be read on the way")
	}
	switch kind := strings.ToLower(strings.TrimSpace(g.Take("system-type"))); {
	case scheme != "http" && scheme != "https" || strings.ContainsAny(host, "@%"):
		g.LeaveOut("its send-url is not an http or https URL without a login")
		return nil
	case kind == "kannel":
		o.Preset, o.Request.Path = "kannel", "/"+path
	case kind == "generic":
		if !readGeneric(g, o, "/"+path, query) {
			return nil
		}
	default:
		g.LeaveOut("system-type = %.20s is not imported; describe its interface in a channel of protocol http", kind)
		return nil
	}
	g.Line("port").LeaveOut("receipts and replies now come to the account's callback URL; set api.public_url, and give the supplier the URL that /admin/callbacks shows")
	return &bind{Group: g, account: account, web: o}
}

func readGeneric(g *importer.Group, o *importer.HTTPOptions, path, query string) bool {
	unknown := ""
	translate := func(written string) string {
		var parts []string
		for i, fixed := range webEscape.Split(written, -1) {
			parts = append(parts, fixed)
			if escapes := webEscape.FindAllString(written, -1); i < len(escapes) {
				if parts = append(parts, webEscapes[escapes[i]]); webEscapes[escapes[i]] == "" {
					unknown = escapes[i]
				}
			}
		}
		return strings.Join(parts, "")
	}
	o.Request.Path, o.Request.Query = translate(path), map[string]string{}
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(pair, "="); name != "" {
			o.Request.Query[name] = translate(strings.ReplaceAll(value, "+", " "))
		}
	}
	if unknown != "" || strings.Contains(query+path, "{{") {
		g.LeaveOut("its send-url has %q, which a channel has no value for", cmp.Or(unknown, "{{"))
		return false
	}
	if g.Lacks("status-success-regex") {
		return false
	}
	o.Answer.Patterns = map[string]string{"success": g.Take("status-success-regex")}
	for key, result := range map[string]string{"status-permfail-regex": "permanent", "status-tempfail-regex": "retry"} {
		if pattern := g.Take(key); pattern != "" {
			o.Answer.Patterns[result] = pattern
		}
	}
	if o.Answer.ID = "ours"; g.Line("generic-foreign-id-regex") != nil {
		o.Answer.ID = "regex:" + g.Take("generic-foreign-id-regex")
	}
	field := func(name string) string { return "field:" + cmp.Or(g.Take("generic-param-"+name), name) }
	answer := cmp.Or(g.Take("generic-message-sent"), "Sent")
	o.Receipts.ID, o.Receipts.Status, o.Receipts.Answer = field("dlr-mid"), field("dlr-mask"), answer
	o.Receipts.States = map[string]string{"1": "delivered", "2": "failed", "16": "rejected"}
	o.Replies.From, o.Replies.To, o.Replies.Text, o.Replies.Answer = field("from"), field("to"), field("text"), answer
	return true
}
