package kannel

import (
	"cmp"
	"net/netip"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/cli/importer"
)

const (
	tonNational = 2
	npiE164     = 1
)

// account reads the settings of a group smsc that belong to one login.
func (c *conversion) account(g *importer.Group, port, instances int) *importer.Account {
	host := g.Take("host")
	a := &importer.Account{
		Address: importer.Address(host, port), Login: g.Take("smsc-username", "system-id"), Password: g.Take("smsc-password"),
		Connections: instances, Window: g.Line("max-pending-submits").Number(1, 1<<15, 10),
		// Kannel's limit is for each instance.
		Rate:            g.Line("throughput").Rate() * float64(instances),
		TLS:             g.Line("use-ssl").TLS(isOn(g.Line("use-ssl"))),
		ResponseTimeout: g.Line("wait-ack").Seconds(), Backoff: importer.SteadyBackoff(g.Line("reconnect-delay").Seconds()),
		Options: options(g),
	}
	a.Keepalive.Interval = g.Line("enquire-link-interval").Seconds()
	if g.Line("alt-host", "alt-port") != nil {
		a.BackupAddresses = []string{importer.Address(cmp.Or(g.Take("alt-host"), host), cmp.Or(g.Line("alt-port").Port(), port))}
	}
	if address, err := netip.ParseAddr(g.Take("our-host")); err == nil {
		a.SourceAddress = address.String()
	} else {
		g.Line("our-host").LeaveOut("source_address takes an IP address, and not a name")
	}
	c.setTLVs(&a.Options, strings.TrimSpace(g.Take("smsc-id")))
	return a
}

func options(g *importer.Group) importer.SMPPOptions {
	o := importer.SMPPOptions{
		SystemType: g.Take("system-type"), AddressRange: g.Take("address-range"), ServiceType: g.Take("service-type"),
		BindTON: g.Line("bind-addr-ton").Octet(0), BindNPI: g.Line("bind-addr-npi").Octet(0),
		Alphabet: charset(g.Line("alt-charset")), AddressCharset: cmp.Or(charset(g.Line("alt-addr-charset")), "utf8"),
	}
	if o.AddressCharset == "ascii" {
		o.AddressCharset = "utf8"
	}
	if o.ServiceType != "" {
		g.Line("service-type").Note("it now wins over a request's binfo")
	}
	o.SourceTON, o.SourceNPI = numbering(g.Line("source-addr-ton"), g.Line("source-addr-npi"))
	o.DestinationTON, o.DestinationNPI = numbering(g.Line("dest-addr-ton"), g.Line("dest-addr-npi"))
	detect := g.Line("source-addr-autodetect")
	if o.DetectNumbering = detect == nil || isOn(detect); !o.DetectNumbering {
		detect.Note("a recipient with a plus now gets dest-addr-ton too, and a sender loses its plus")
	}
	switch line := g.Line("interface-version"); strings.NewReplacer(".", "", "0x", "").Replace(line.Take()) {
	case "33":
		o.Version = "3.3"
	case "34":
	default:
		line.LeaveOut("Shortwire binds as SMPP 3.4 or 3.3, and a carrier of 5.0 takes 3.4")
	}
	const storeAndForward = 3
	var known bool
	modes := map[int]string{0: "default", 1: "datagram", storeAndForward: "store-and-forward"}
	if o.MessagingMode, known = modes[g.Line("esm-class").Octet(storeAndForward)]; !known {
		g.Line("esm-class").LeaveOut("a link's messaging_mode is 0, 1 or 3")
	}
	return o
}

// numbering follows Kannel, which uses a TON and an NPI only when it has both.
func numbering(tonLine, npiLine *importer.Line) (ton, npi int) {
	if ton, npi = tonLine.Number(-1, 255, -1), npiLine.Number(-1, 255, -1); ton >= 0 && npi >= 0 {
		return ton, npi
	}
	for _, line := range []*importer.Line{tonLine, npiLine} {
		line.LeaveOut("Kannel ignores a TON or an NPI that lacks the other, and sends 2 and 1")
	}
	return tonNational, npiE164
}

// charset returns our name for a character set, or nothing.
func charset(line *importer.Line) string {
	name, _, _ := strings.Cut(strings.ToLower(line.Take()), "//")
	switch strings.NewReplacer("-", "", "_", "", " ", "", ".", "").Replace(name) {
	case "":
	case "gsm", "gsm0338":
		return "gsm"
	case "utf8":
		return "utf8"
	case "ascii", "usascii":
		return "ascii"
	case "cp1252", "windows1252", "iso885915", "latin9":
		line.Note("it becomes Latin-1, and a text with one of its other characters, such as €, is sent as UCS-2")
		return "latin1"
	case "iso88591", "latin1", "l1":
		return "latin1"
	default:
		line.LeaveOut("a link's character set is GSM, Latin-1, ASCII or UTF-8, and what that lacks is sent as UCS-2")
	}
	return ""
}

// messageIDs reads msg-id-type, whose bits say that responses, and that receipts, are hexadecimal.
func messageIDs(line *importer.Line) importer.MessageIDs {
	kind, bases := line.Number(0, 3, -1), [...]string{"decimal", "hex"}
	if kind < 0 {
		return importer.MessageIDs{}
	}
	return importer.MessageIDs{Response: bases[kind&1], Receipt: bases[kind>>1]}
}
