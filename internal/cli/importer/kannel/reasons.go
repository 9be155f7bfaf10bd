package kannel

import "github.com/shortwire-sms/shortwire/internal/cli/importer"

const (
	noWAP     = "Shortwire is no WAP gateway; it sends WAP push through /v1/messages"
	ownStore  = "messages and receipts are always stored, in node.data_dir or store.postgres"
	oneBinary = "Shortwire is one process, with no boxes"
)

// otherGroups says why whole groups are not carried.
var otherGroups = map[string]string{
	"wapbox": noWAP, "ppg": noWAP, "wap-push-user": noWAP, "wap-url-map": noWAP, "wap-user-map": noWAP, "radius-acct": noWAP,
	"ota-setting": "Shortwire has no /cgi-bin/sendota", "ota-bookmark": "Shortwire has no /cgi-bin/sendota",
	"dlr-db": ownStore, "store-db": ownStore, "mysql-connection": ownStore, "pgsql-connection": ownStore, "redis-connection": ownStore,
	"sqlite-connection": ownStore, "sqlite3-connection": ownStore, "oracle-connection": ownStore, "mssql-connection": ownStore,
	"sdb-connection": ownStore, "cassandra-connection": ownStore,
	"smsbox-route": oneBinary, "modems": "Shortwire drives no modems",
	"sqlbox":      "Shortwire takes no messages from a table; post them to /v1/messages",
	"opensmppbox": "add an SMPP listener, and a tenant for each of its logins",
}

// reasons say why settings of the groups that are carried are not.
var reasons = []importer.Reason{
	{Keys: "log-*, access-log*, syslog-*", Why: "the log goes to standard error, and every message is in the console"},
	{Keys: "store-*, dlr-storage, dlr-spool", Why: ownStore},
	{Keys: "smsbox-*, bearerbox-*, box-*-ip", Why: oneBinary},
	{Keys: "wapbox-*, wdp-*, udp-*-ip", Why: noWAP},
	{Keys: "admin-*, status-password", Why: "the admin port is on loopback; to open it, set admin.listen and a long admin.token"},
	{Keys: "sms-resend-*", Why: "retries follow messages.max_retries, with a growing delay"},
	{Keys: "http-request-retry, http-queue-delay", Why: "a callback is repeated for webhooks.retry_for, with a growing delay"},
	{Keys: "http-proxy-*, http-interface-name", Why: "callbacks are made directly, from the system's choice of address"},
	{Keys: "*-queue-limit, maximum-queue-length, max-pending-requests", Why: "queues are on disk, and overload.max_queued bounds them"},
	{Keys: "ssl-*", Why: "certificates are set for each port and link, under tls"},
	{Keys: "white-list*, black-list*", Why: "only lists of recipients are carried; hold a tenant to its senders, or a keyword to a phone_pattern"},
	{Keys: "reply-*", Why: "a failed call is repeated, and the phone is told nothing meanwhile"},
	{Keys: "split-*, sms-length, max-sms-octets", Why: "a long text is always cut into concatenated parts of the standard size"},
	{Keys: "header, footer", Why: "a tenant's text is sent as it is given"},
	{Keys: "mo-recode", Why: "a reply in UCS-2 reaches its URL as UTF-16BE, which %C names"},
	{Keys: "sendsms-chars", Why: "a recipient is always read as a phone number"},
	{Keys: "reroute*", Why: "replies go to tenants, never straight to another link"},
	{Keys: "validityperiod", Why: "validity belongs to a request or a class, and not to a link; see classes.transactional.validity"},
	{Keys: "priority", Why: "priority_flag is the request's"},
	{Keys: "my-number", Why: "a reply keeps the number that the carrier gives"},
	{Keys: "connection-timeout", Why: "a link is dead after keepalive.misses unanswered probes"},
	{Keys: "wait-ack-expire", Why: "a submit that is never answered follows classes.transactional.in_doubt"},
	{Keys: "dead-start", Why: "every channel connects at the start; pause it in the console"},
	{Keys: "smsc-admin-id", Why: "the console knows a channel by its name"},
	{Keys: "our-port, our-receiver-port", Why: "the system chooses the local port"},
	{Keys: "alt-dcs", Why: "the coding group is chosen by a request's alt-dcs and mclass"},
	{Keys: "accepted-account*", Why: "a keyword can be held to channels, but not to accounts"},
	{Keys: "prefix, suffix", Why: "the whole of a page's text is the answer"},
	{Keys: "*-smsc", Why: "an answer takes the routes, or the channel that its reply came by"},
}
