package kannel

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/cli/importer"
	"github.com/shortwire-sms/shortwire/internal/cli/requests"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
)

const (
	aLink = "group = smsc\nsmsc = smpp\nhost = 127.0.0.1\nport = 1\ntransceiver-mode = 1\nsmsc-username = up\n"
	aUser = "group = sendsms-user\nusername = shop\npassword = secret12\n"
)

func write(t *testing.T, path, text string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// convert returns the configuration as serve reads it, and the remarks without their folder.
func convert(t *testing.T, text string, options importer.Options) (*model.Config, string) {
	t.Helper()
	dir := t.TempDir()
	result, err := Import(t.Context(), write(t, filepath.Join(dir, "k"), text), options)
	require.NoError(t, err)
	cfg, err := config.Parse([]byte(result.YAML), "")
	require.NoError(t, err, result.YAML)
	var remarks strings.Builder
	for _, remark := range result.Remarks {
		fmt.Fprintln(&remarks, remark)
	}
	return cfg, strings.ReplaceAll(remarks.String(), dir+"/", "")
}

func site(t *testing.T) string {
	text, err := os.ReadFile("testdata/site.conf")
	require.NoError(t, err)
	return string(text)
}

func TestASite(t *testing.T) {
	cfg, remarks := convert(t, site(t), importer.Options{})
	account := cfg.Channels[0].Accounts[0]
	assert.Equal(t, "0.0.0.0:13013 127.0.0.1:13000", cfg.API.Listen+" "+cfg.Admin.Listen)
	assert.Equal(t, "012345 p#ss${x} 3 1.5", fmt.Sprint(account.Login, " ", string(account.Password), " ", account.Connections, " ", account.Rate))
	assert.Equal(t, []string{"25411", "2547"}, cfg.Routes[0].Match.Prefix)
	for _, want := range []string{
		"k:5: smsbox-port: not carried: Shortwire is one process", "k:6: log-file: not carried", "k:21: validityperiod: not carried",
		"k:23: group: not carried: it has no system-type", "k:25: smsc-id: not carried: it belongs to k:23",
		"k:38: group: not carried: a keyword calls a get-url", "k:40: exec: not carried",
	} {
		assert.Contains(t, remarks, want)
	}
	assert.NotContains(t, remarks, "hidden")
}

// A line that is never reported must matter: without it, the configuration or the remarks change.
func TestNoLineIsDroppedInSilence(t *testing.T) {
	path := filepath.Join(t.TempDir(), "k")
	lines := strings.Split(site(t), "\n")
	whole, err := Import(t.Context(), write(t, path, site(t)), importer.Options{})
	require.NoError(t, err)
	for i, line := range lines {
		if line == "" || line[0] == '#' || line == `system-type = ""` {
			continue
		}
		lines[i] = "#"
		without, err := Import(t.Context(), write(t, path, strings.Join(lines, "\n")), importer.Options{})
		require.NoError(t, err)
		assert.NotEqual(t, whole, without, line)
		lines[i] = line
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean, path := site(t), filepath.Join(t.TempDir(), "k")
	want, err := Import(t.Context(), write(t, path, clean), importer.Options{})
	require.NoError(t, err)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"BOM": "\ufeff" + clean, "UTF-16": utf16, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"),
		"spaces":           strings.NewReplacer("\n", " \t\n  ", " = ", "\t=\u00a0").Replace(clean),
		"stray empty line": strings.ReplaceAll(clean, "instances", " \ninstances"),
		"no empty lines":   strings.ReplaceAll(clean, "\n\n", "\n"),
		"comments":         strings.NewReplacer("12775", "12775 # live", `"012345"`, `"012345"  # the "new" one`).Replace(clean),
		"quotes":           strings.NewReplacer("12775", `"12775"`, `"012345"`, "012345", "= smsc", `= "smsc"`).Replace(clean),
		"order":            strings.ReplaceAll(clean, "group = smsbox\nsendsms-port = 13013", "Sendsms-Port = 13013\ngroup = smsbox"),
		"continued":        strings.ReplaceAll(clean, "07;", "07;\\\n  "),
	} {
		got, err := Import(t.Context(), write(t, path, text), importer.Options{})
		require.NoError(t, err, name)
		assert.Equal(t, want.YAML, got.YAML, name)
	}
}

func TestIncludes(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/conf.d/link.conf", aLink+"\ninclude = ../users/all.conf")
	write(t, dir+"/users/all.conf", aUser+"typo = 1")
	result, err := Import(t.Context(), write(t, dir+"/k", `include = "conf.d"`), importer.Options{})
	require.NoError(t, err)
	assert.Contains(t, result.YAML, "login: shop")
	assert.Contains(t, fmt.Sprint(result.Remarks), dir+"/users/all.conf:4: typo: not carried")

	for text, want := range map[string]string{
		"include = k": "k includes itself", "include = .": "includes itself", "\ninclude = gone.conf": "k:2: include: stat gone.conf", "api: {}": "not Kannel's",
	} {
		_, err := Import(t.Context(), write(t, dir+"/k", text), importer.Options{})
		assert.ErrorContains(t, err, want)
	}
}

func TestWhatCannotBeCarriedIsNamed(t *testing.T) {
	const tlv = "\ngroup = smpp-tlv\nname = id\ntype = octetstring\nlength = 9\ntag = "
	const service = "\ngroup = sms-service\ntext = Hi\nkeyword"
	for text, want := range map[string]string{
		aLink + "throughput = 0,5":                        `k:7: throughput: not carried: "0,5" is not a number`,
		aLink + "alt-charset = KOI8-R":                    "k:7: alt-charset: not carried",
		aLink + "source-addr-ton = 5":                     "k:7: source-addr-ton: not carried: Kannel ignores",
		aLink + "port = 2":                                "k:4: port: not carried: k:7 replaces it",
		aLink + "\nport = 2":                              "k:8: port: not carried: it is in no group",
		aLink + "secret words":                            "k:7: line: not carried: it is neither",
		aLink + "system-type = caf\xe9":                   "k:7: system-type: not carried: its value is not UTF-8",
		aLink + "smsc-password = a #b":                    "k:7: smsc-password: note: as in Kannel, the #",
		aLink + "allowed-prefix = 07;44":                  "for national ones, give --country",
		aLink + "denied-prefix-regex = 666$":              "k:7: denied-prefix-regex: not carried: the pattern says more",
		aUser + "user-allow-ip = 10.0.0.1":                "k:4: user-allow-ip: not carried: Kannel ignores it without user-deny-ip",
		aUser + "denied-prefix = 44":                      "k:4: denied-prefix: not carried: Kannel ignores it",
		aUser + "\n" + aUser:                              "k:5: group: not carried: k:1 has the same username",
		tlv + "0x1400\n" + tlv + "0x1401":                 "k:8: group: not carried: id already has another tag",
		service + "-regex = (":                            "k:2: group: not carried: as a keyword it has a fault",
		service + " = default\n" + service + " = default": "k:6: group: not carried: as a keyword it has a fault: an earlier one takes",
		"group = smsbox\nsendsms-port = 1\n\n" + strings.ReplaceAll(aUser, "secret12", "123"): "k:6: password: note: it is easy to guess",
	} {
		_, remarks := convert(t, text, importer.Options{})
		assert.Contains(t, remarks, want, text)
	}
}

func TestNationalPrefixesNeedACountry(t *testing.T) {
	cfg, _ := convert(t, aLink+"allowed-prefix = 07;0033\n\n"+aUser, importer.Options{Country: "GB"})
	assert.Equal(t, []string{"33", "447"}, cfg.Routes[0].Match.Prefix)
	assert.Equal(t, "GB", cfg.Numbers.DefaultCountry)
}

func TestLinksWithOneIDShareAChannel(t *testing.T) {
	one := aLink + "smsc-id = pool\nthroughput = 5\n\n"
	cfg, _ := convert(t, one+one+strings.ReplaceAll(one, "port = 1", "port = 2")+aUser, importer.Options{})
	require.Len(t, cfg.Channels, 1)
	var accounts []string
	for _, a := range cfg.Channels[0].Accounts {
		accounts = append(accounts, fmt.Sprint(a.Address, " ", a.Connections, " ", a.Rate))
	}
	assert.Equal(t, []string{"127.0.0.1:1 2 10", "127.0.0.1:2 1 5"}, accounts)
}

func TestAllowedAddresses(t *testing.T) {
	for lines, want := range map[string]string{
		"user-deny-ip = *.*.*.*\nuser-allow-ip = 10.1.*.*; 127.0.0.1": "[10.1.0.0/16 127.0.0.1/32] false",
		"user-deny-ip = *.*.*.*\nuser-allow-ip = *.*.*.*":             "[] false",
		"user-deny-ip = *.*.*.*":                                      "[] true",
		"user-deny-ip = 0.*.*.*":                                      "[1.0.0.0/8 2.0.0.0/7 4.0.0.0/6 8.0.0.0/5 16.0.0.0/4 32.0.0.0/3 64.0.0.0/2 128.0.0.0/1] false",
	} {
		cfg, _ := convert(t, aUser+lines, importer.Options{})
		assert.Equal(t, want, fmt.Sprint(cfg.Tenants[0].Allow, cfg.Tenants[0].Suspended))
	}
}

func TestLists(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/gone" {
			w.WriteHeader(http.StatusNotFound)
		}
		for i := 0; i < 5000 && r.URL.Path == "/long"; i++ {
			fmt.Fprintf(w, "+4477009%05d\r\n", 7*i)
		}
	}))
	defer server.Close()
	cfg, _ := convert(t, aUser+"black-list = "+server.URL+"/long", importer.Options{})
	assert.Len(t, cfg.Tenants[0].DeniedDestinations, 5000)
	cfg, _ = convert(t, aUser+"white-list = "+server.URL+"/empty", importer.Options{})
	assert.True(t, cfg.Tenants[0].Suspended)
	_, remarks := convert(t, aUser+"black-list = "+server.URL+"/gone", importer.Options{})
	assert.Contains(t, remarks, "k:4: black-list: not carried: the list was not fetched, so it stops nobody: its server answered 404")
	_, remarks = convert(t, aUser+"black-list = "+server.URL+"/long", importer.Options{Offline: true})
	assert.Contains(t, remarks, "--offline was given")
}

func TestAnHTTPUpstreamBecomesAChannelThatMakesTheSameRequest(t *testing.T) {
	const group = "group = smsc\nsmsc = http\nsmsc-id = web\nport = 13015\n"
	request := func(lines string) string {
		cfg, _ := convert(t, aUser+"\n"+group+lines, importer.Options{})
		shown, err := requests.Preview(t.Context(), cfg.ChannelNamed("web"), &supplier.Message{From: "Shop", To: "+254700000001", Body: medium.Body{Text: "a&b c"}}, nil)
		require.NoError(t, err)
		return shown
	}
	generic := "system-type = generic\nstatus-success-regex = ok\nsend-url = \"https://example.com/send?key=k1&to=%P&from=%p&text=%a"
	assert.Contains(t, request(generic+"\"\n"), "GET https://example.com/send?from=Shop&key=SECRET&text=a%26b+c&to=%2B254700000001")
	assert.Regexp(t, `^GET https://example.com/sms\?.*username=up`, request("system-type = kannel\nsend-url = https://example.com/sms\nsmsc-username = up\n"))

	_, remarks := convert(t, aLink+"\n"+aUser+"\n"+group+generic+"&account=%o\"\n", importer.Options{})
	assert.Contains(t, remarks, `its send-url has "%o"`)
}
