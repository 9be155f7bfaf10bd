package kannel

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/cli/importer"
)

// link is the groups smsc that have one smsc-id and take the same messages. They become one channel.
type link struct {
	*importer.Channel
	id    string
	group *importer.Group
	rules linkRules
	// sameness is what another group must say to join it.
	sameness []string
}

// bind is a group smsc that can be carried.
type bind struct {
	*importer.Group
	account *importer.Account
	// sendsOnly is for a transmitter, until its receiver is found.
	sendsOnly bool
	// web is set for smsc = http.
	web *importer.HTTPOptions
}

// channelKeys are the settings that all of a channel's accounts share.
var channelKeys = strings.Fields(`smsc-id msg-id-type unified-prefix
	allowed-prefix denied-prefix preferred-prefix allowed-prefix-regex denied-prefix-regex preferred-prefix-regex
	allowed-smsc-id denied-smsc-id preferred-smsc-id allowed-smsc-id-regex denied-smsc-id-regex preferred-smsc-id-regex`)

func (c *conversion) readLinks() {
	var senders, receivers []*bind
	for _, g := range c.each("smsc") {
		if b, receivesOnly := c.readBind(g); receivesOnly {
			receivers = append(receivers, b)
		} else if b != nil {
			senders = append(senders, b)
		}
	}
	var unpaired []*bind
	for _, receiver := range receivers {
		if !c.pair(receiver, senders) {
			unpaired = append(unpaired, receiver)
		}
	}
	names := importer.Names{}
	for _, b := range senders {
		if b.sendsOnly {
			b.Line("port").Note("it has no receiver with the same login, so it binds as a transceiver")
		}
		l := c.linkFor(b.Group, names, false)
		if l.add(b.account); b.web != nil {
			l.Protocol, l.Options = "http", b.web
		}
	}
	for _, b := range unpaired {
		b.Line("receive-port").Note("it has no transmitter with the same login, so it binds as a transceiver, and is in no route")
		c.linkFor(b.Group, names, true).add(b.account)
	}
	// Every unified-prefix has now had its say in how a national prefix is read.
	for _, l := range c.links {
		if l.sameness != nil {
			l.rules = c.readRules(l.group)
		}
	}
}

func (c *conversion) readBind(g *importer.Group) (b *bind, receivesOnly bool) {
	if kind := strings.ToLower(strings.TrimSpace(g.Take("smsc"))); kind == "http" {
		return readWeb(g), false
	} else if kind != "smpp" {
		why := fmt.Sprintf("smsc = %.20s is not imported; only smpp and http are", kind)
		g.Line("smsc").LeaveOut("%s", why)
		g.LeaveOut("%s", why)
		return nil, false
	}
	port, receivePort, instances := g.Line("port").Port(), g.Line("receive-port").Port(), g.Line("instances").Number(0, 1000, 1)
	switch {
	case g.Lacks("host") || g.Line("system-id") == nil && g.Lacks("smsc-username"):
		return nil, false
	case port == 0 && receivePort == 0:
		g.LeaveOut("it has no port")
		return nil, false
	case instances == 0:
		g.LeaveOut("it has no instances")
		return nil, false
	}
	b = &bind{Group: g, account: c.account(g, cmp.Or(port, receivePort), instances)}
	switch both := isOn(g.Line("transceiver-mode")); {
	case port == 0:
		return b, true
	case both && receivePort != 0:
		g.Line("receive-port").LeaveOut("a transceiver has one port")
	case receivePort != 0:
		b.addReceivers(instances, importer.Address(g.Take("host"), receivePort), g.Line("receive-port"))
	default:
		b.sendsOnly = !both
	}
	return b, false
}

func (b *bind) addReceivers(count int, address string, line *importer.Line) {
	b.account.Connections, b.account.Receivers, b.sendsOnly = b.account.Connections+count, b.account.Receivers+count, false
	if address != b.account.Address {
		line.LeaveOut("an account has one address, so its receivers too connect to %s", b.account.Address)
	}
}

// pair puts a receiver in the account of its transmitter, since receipts are matched within an account.
func (c *conversion) pair(receiver *bind, senders []*bind) bool {
	var best *bind
	score := 0
	for _, b := range senders {
		sameID, sameHost := b.Take("smsc-id") == receiver.Take("smsc-id"), b.Take("host") == receiver.Take("host")
		own := 0
		for _, holds := range []bool{sameHost, sameID, b.sendsOnly} {
			if own *= 2; holds {
				own++
			}
		}
		if b.web == nil && b.account.Login == receiver.account.Login && (sameID || sameHost) && own > score {
			best, score = b, own
		}
	}
	if best == nil {
		return false
	}
	best.addReceivers(receiver.account.Connections, receiver.account.Address, receiver.Line("receive-port"))
	receiver.Head.Note("it joins the account of %s, whose settings it shares", best.Head.Place())
	c.joined = append(c.joined, joinedID{strings.TrimSpace(receiver.Take("smsc-id")), strings.TrimSpace(best.Take("smsc-id"))})
	if best.Line("msg-id-type") == nil && receiver.Line("msg-id-type") != nil {
		best.Set(receiver.Line("msg-id-type"))
	}
	for _, key := range channelKeys {
		receiver.Take(key)
	}
	return true
}

// joinedID is a receiver's smsc-id, and its transmitter's.
type joinedID struct{ receiver, transmitter string }

func (c *conversion) linkFor(g *importer.Group, names importer.Names, receivesOnly bool) *link {
	var sameness []string
	for _, key := range channelKeys {
		sameness = append(sameness, g.Take(key))
	}
	sameness = append(sameness, g.Take("send-url"))
	if i := slices.IndexFunc(c.links, func(l *link) bool { return slices.Equal(l.sameness, sameness) }); i >= 0 && !receivesOnly && sameness[0] != "" {
		return c.links[i]
	}
	l := &link{id: strings.TrimSpace(g.Take("smsc-id")), group: g}
	if !receivesOnly {
		l.sameness = sameness
	}
	l.Channel = c.AddChannel(names.New(cmp.Or(l.id, g.Take("host"), "http")))
	if l.Name != l.id {
		g.Line("smsc-id").Note("the channel is named %s, which is what %%i gives", l.Name)
	}
	l.MessageIDs, l.Rewrite = messageIDs(g.Line("msg-id-type")), c.writing(c.readUnified(g.Line("unified-prefix"), false))
	c.links = append(c.links, l)
	return l
}

// add merges an account with one that differs only in its share of the connections.
func (l *link) add(account *importer.Account) {
	names := importer.Names{}
	for _, earlier := range l.Accounts {
		names[earlier.Name] = true
		like := *account
		like.Name, like.Connections, like.Receivers, like.Rate = earlier.Name, earlier.Connections, earlier.Receivers, earlier.Rate
		if reflect.DeepEqual(&like, earlier) && (account.Rate == 0) == (earlier.Rate == 0) && (account.Receivers == 0) == (earlier.Receivers == 0) {
			earlier.Connections, earlier.Receivers, earlier.Rate = like.Connections+account.Connections, like.Receivers+account.Receivers, like.Rate+account.Rate
			return
		}
	}
	account.Name = names.New("main")
	l.Accounts = append(l.Accounts, account)
}
