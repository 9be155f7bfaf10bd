package jasmin

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/cli/importer"
	"github.com/shortwire-sms/shortwire/internal/web/compat"
)

func (c *conversion) readConnectors(names importer.Names) {
	for _, o := range c.objects["smppccm"] {
		c.readConnector(o, names)
	}
	for _, o := range c.objects["smppccm"] {
		if bind := o.Line("bind"); !strings.EqualFold(bind.Take(), "transceiver") && c.channels[o.id].Accounts[0].Receivers == 0 {
			bind.Note("no connector of the other kind has its address and login, so it binds as a transceiver")
		}
	}
}

// readConnector gives a key that is absent Jasmin's default.
func (c *conversion) readConnector(o *object, names importer.Names) {
	a := &importer.Account{
		Name: "main", Address: importer.Address(cmp.Or(o.Take("host"), "127.0.0.1"), cmp.Or(o.Line("port").Port(), 2775)),
		Login: cmp.Or(o.Take("username"), "smppclient"), Password: cmp.Or(o.Take("password"), "password"),
		TLS: o.Line("ssl").TLS(o.Line("ssl") != nil && !isOff(o.Line("ssl"))), Rate: o.setting("submit_throughput").Rate(),
		LoginTimeout: o.Line("bind_to").Seconds(), ResponseTimeout: o.Line("res_to").Seconds(),
		Backoff: importer.SteadyBackoff(o.Line("con_loss_delay", "con_fail_delay").Seconds()),
		Options: importer.SMPPOptions{
			SystemType: o.setting("systype").Take(), AddressRange: o.setting("addr_range").Take(), MessagingMode: "store-and-forward",
			BindTON: o.Line("bind_ton").Octet(0), BindNPI: o.Line("bind_npi").Octet(0),
			SourceTON: o.Line("src_ton").Octet(2), SourceNPI: o.Line("src_npi").Octet(1),
			DestinationTON: o.Line("dst_ton").Octet(1), DestinationNPI: o.Line("dst_npi").Octet(1),
		},
	}
	a.Keepalive.Interval = o.Line("elink_interval").Seconds()
	if o.Line("submit_throughput") == nil && !strings.EqualFold(o.Take("bind"), "receiver") {
		a.Rate = 1
		o.Head.Note("with no submit_throughput Jasmin sends one message a second, and so does this account; raise its rate")
	}
	o.disabled.LeaveOut("every channel connects at the start; pause it in the console")
	c.readTLVRules(o.setting("custom_tlvs"))
	if c.joinsItsPair(o, a) {
		return
	}
	channel := c.AddChannel(names.New(o.id))
	channel.Accounts, c.channels[o.id] = []*importer.Account{a}, channel
	setChannel(channel, o)
}

func setChannel(channel *importer.Channel, o *object) {
	if ids := o.Line("dlr_msgid").Number(0, 2, 0); ids != 0 {
		channel.MessageIDs = [...]importer.MessageIDs{1: {Response: "hex", Receipt: "decimal"}, 2: {Response: "decimal", Receipt: "hex"}}[ids]
	}
	if sender := o.setting("src_addr").Take(); sender != "" {
		channel.Rewrite = []importer.Rewrite{importer.DefaultSender(sender)}
	}
}

// joinsItsPair makes one account of a transmitter and a receiver, since receipts are matched within an account.
func (c *conversion) joinsItsPair(o *object, a *importer.Account) bool {
	mode := strings.ToLower(o.Take("bind"))
	wanted := map[string]string{"transmitter": "receiver", "receiver": "transmitter"}[mode]
	for _, other := range c.objects["smppccm"] {
		channel := c.channels[other.id]
		if channel == nil || wanted == "" || !strings.EqualFold(other.Take("bind"), wanted) {
			continue
		}
		if earlier := channel.Accounts[0]; earlier.Address == a.Address && earlier.Login == a.Login && earlier.Receivers == 0 {
			if mode == "transmitter" {
				channel.Accounts[0] = a
			}
			channel.Accounts[0].Connections, channel.Accounts[0].Receivers, c.channels[o.id] = 2, 1, channel
			setChannel(channel, o)
			o.Head.Note("it is one account with %s, in the channel %s, and both have the transmitter's settings", other.Head.Place(), channel.Name)
			return true
		}
	}
	return false
}

// readTLVRules reads tag,type,length,required for each tag that requests may give without a type.
func (c *conversion) readTLVRules(line *importer.Line) {
	for rule := range strings.SplitSeq(line.Take(), ";") {
		fields := strings.Split(strings.Join(strings.Fields(rule), "")+",,,", ",")
		if fields[0] == "" {
			continue
		}
		name, known := compat.JasminTLVTypes[fields[1]]
		tag, err := strconv.ParseUint(fields[0], 0, 16)
		if !known || err != nil {
			line.Note("%.30q is left out, as it does not begin with a tag and a type", rule)
			continue
		}
		if longest, err := strconv.ParseUint(fields[2], 10, 16); err == nil && name.Length == 0 {
			name.Length = int(longest)
		} else if err != nil && strings.Trim(fields[2], "-") != "" {
			line.Note("%.30q is not a length; to send a value with every message, put it under the link's tlvs", fields[2])
		}
		name.Tag = uint16(tag)
		if err := c.NameTLV(name); err != nil {
			line.Note("%v", err)
		}
		if strings.EqualFold(fields[3], "required") {
			line.Note("a message that lacks a required TLV is sent all the same")
		}
	}
}
