package kannel

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/cli/importer"
)

// readServices gives them all to one tenant, as they belong to no user. Kannel tries the default ones last.
func (c *conversion) readServices() {
	var named, defaults []*importer.Keyword
	names := importer.Names{}
	for _, g := range c.each("sms-service") {
		if k := c.readService(g, names); k != nil && isDefault(g) {
			defaults = append(defaults, k)
		} else if k != nil {
			named = append(named, k)
		}
	}
	if c.Keywords = slices.Concat(named, defaults); len(c.Keywords) == 0 {
		return
	}
	c.services = c.AddTenant(c.tenantNames.New("services"))
	c.services.Rewrite = c.reading
	for _, k := range c.Keywords {
		k.Tenant = c.services.Name
	}
	if len(defaults) == 0 {
		c.source.Note("there is no default service, so a reply that matches no keyword is kept, and gets no answer")
	}
}

func isDefault(g *importer.Group) bool { return strings.TrimSpace(g.Take("keyword")) == "default" }

func (c *conversion) readService(g *importer.Group, names importer.Names) *importer.Keyword {
	action := g.Line("get-url", "url", "post-url", "post-xml", "file", "text", "exec")
	switch {
	case action == nil:
		g.LeaveOut("it has no get-url, post-url or text")
		return nil
	case slices.Contains([]string{"post-xml", "file", "exec"}, action.Key):
		g.LeaveOut("a keyword calls a get-url or post-url, or answers with a text, and has no %s; its replies go to the next that matches", action.Key)
		return nil
	case g.Line("keyword-regex") == nil && g.Lacks("keyword"):
		return nil
	}
	k := &importer.Keyword{Source: g, TextPattern: textPattern(g, action)}
	if k.Name = cmp.Or(g.Take("name"), g.Take("keyword"), "pattern"); names[k.Name] {
		k.Name = names.New(k.Name)
	}
	names[k.Name] = true
	if action.Key != "text" {
		k.Webhook = &importer.Webhook{Format: "kannel", URL: strings.TrimSpace(action.Take())}
	}
	if action.Key == "post-url" {
		k.Webhook.Method = "post"
	}
	if isOn(g.Line("strip-keyword")) && action.Key == "post-url" {
		g.Line("strip-keyword").LeaveOut("the whole text is posted")
	}
	if sends := g.Line("send-sender"); !isOn(sends) && action.Key == "post-url" {
		sends.LeaveOut("X-Kannel-From is always sent")
	}
	if isOn(g.Line("assume-plain-text")) {
		g.Line("assume-plain-text").LeaveOut("an answer that is application/octet-stream is sent as binary")
	}
	k.Answer = c.answer(g, action)
	if !c.restrict(k, g) {
		return nil
	}
	return k
}

// textPattern is a pattern and not a list of words, because Kannel's keyword may run on into its word, and its arguments are counted.
func textPattern(g *importer.Group, action *importer.Line) string {
	catchAll := isOn(g.Line("catch-all")) || action.Key == "post-url"
	if isDefault(g) {
		return ""
	}
	if pattern := g.Line("keyword-regex"); pattern != nil {
		if !catchAll {
			pattern.Note("it now takes a text whatever its number of words, as with catch-all")
		}
		return pattern.Take()
	}
	keyword := strings.TrimSpace(g.Take("keyword"))
	pattern := "(?i)^ *(" + strings.Join(append([]string{keyword}, entries(g.Line("aliases"))...), "|") + ")"
	arguments := max(strings.Count(action.Value, "%s")+strings.Count(action.Value, "%S")-strings.Count(keyword, " "), 0)
	if catchAll {
		return pattern
	}
	if pattern += `\S*`; arguments > 0 {
		pattern += fmt.Sprintf(`(\s+\S+){%d}`, arguments)
	}
	if strings.Contains(action.Value, "%r") || strings.Contains(action.Value, "%a") {
		return pattern
	}
	return pattern + `\s*$`
}

var escape = regexp.MustCompile(`%[a-zA-Z%]`)

func (c *conversion) answer(g *importer.Group, action *importer.Line) *importer.Answer {
	a := &importer.Answer{
		MaxParts: maxMessages(g), Header: g.Take("header"), Footer: g.Take("footer"),
		Sender:      cmp.Or(g.Take("faked-sender"), c.smsbox.Take("global-sender")),
		SameChannel: slices.ContainsFunc(c.links, func(l *link) bool { return l.rules.goesByLabel() }),
	}
	headers, omitEmpty := isOn(g.Line("accept-x-kannel-headers")), isOn(g.Line("omit-empty"))
	if action.Key == "text" {
		if a.Text, a.Only = action.Take(), true; escape.MatchString(a.Text) {
			action.Note("its escapes, such as %s, are sent as they are written", escape.FindString(a.Text))
		}
	} else if a.FromURL, a.KannelHeaders = true, headers; !omitEmpty {
		a.IfEmpty = "<Empty reply from service provider>"
		if line := c.smsbox.Line("reply-emptymessage"); line != nil {
			a.IfEmpty = line.Take()
		}
	}
	if a.MaxParts == 0 || !a.FromURL && strings.TrimSpace(a.Text) == "" {
		return nil
	}
	return a
}

// restrict holds a keyword to its links, phones and numbers, and reports whether it could.
func (c *conversion) restrict(k *importer.Keyword, g *importer.Group) bool {
	if accepted := readIDs(g, "accepted-smsc"); accepted.given() {
		for _, l := range c.links {
			if accepted.has(l.id) || slices.ContainsFunc(c.joined, func(j joinedID) bool { return j.transmitter == l.id && accepted.has(j.receiver) }) {
				k.Channels = append(k.Channels, l.Name)
			}
		}
		if k.Channels == nil {
			g.LeaveOut("none of the links that it accepts is carried")
			return false
		}
	}
	var phonesFit, numbersFit bool
	k.PhonePattern, phonesFit = slices.Concat(c.prefixFilter(g, "prefix"), c.listFilter(g, "")).pattern()
	k.NumberPattern, numbersFit = c.prefixFilter(g, "receiver-prefix").pattern()
	if !phonesFit || !numbersFit {
		g.LeaveOut("its lists pass no number, or are too long to be written as a pattern")
	}
	return phonesFit && numbersFit
}

// pattern matches the numbers that the filter passes. It is empty for all.
func (f filter) pattern() (pattern string, fits bool) {
	const longest = 20_000
	prefixes, every := importer.Select(f.sets(), f.passes)
	if every {
		return "", true
	}
	return "^(" + strings.Join(prefixes, "|") + ")", len(prefixes) > 0 && len(prefixes) <= longest
}
