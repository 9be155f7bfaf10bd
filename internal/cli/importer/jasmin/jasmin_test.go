package jasmin

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/cli/importer"
	"github.com/shortwire-sms/shortwire/internal/model"
)

const aUser = "user -a\nuid u\ngid g\nusername u\npassword secret12\n"

func convert(t *testing.T, script string) (*importer.Result, error) {
	path := filepath.Join(t.TempDir(), "s")
	require.NoError(t, os.WriteFile(path, []byte(script), 0o600))
	return Import(path, importer.Options{})
}

func site(t *testing.T) (script string, result *importer.Result) {
	text, err := os.ReadFile("testdata/site.jcli")
	require.NoError(t, err)
	result, err = convert(t, string(text))
	require.NoError(t, err)
	return string(text), result
}

func TestASite(t *testing.T) {
	_, result := site(t)
	cfg, err := config.Parse([]byte(result.YAML), "")
	require.NoError(t, err)
	shop, bank, home := cfg.TenantNamed("shop"), cfg.TenantNamed("bank"), cfg.ChannelNamed("home").Accounts[0]
	assert.Equal(t, "0.0.0.0:1401 0.0.0.0:2775", cfg.API.Listen+" "+cfg.Listeners[0].Listen)
	assert.Equal(t, "0.5 25.5 [33 44] 2", fmt.Sprint(shop.Rate, shop.CreditLimit, shop.Destinations, shop.MaxConnections))
	assert.EqualValues(t, "secret34", bank.Password)
	assert.True(t, cfg.TenantNamed("gone").Suspended)
	assert.Equal(t, "2 1 50 1", fmt.Sprint(home.Connections, home.Receivers, home.Rate, cfg.ChannelNamed("world").Accounts[0].Rate))

	var lines []string
	for _, tenant := range []*model.Tenant{shop, bank} {
		for _, price := range tenant.Prices {
			lines = append(lines, fmt.Sprintf("%s +%s %v", tenant.Name, price.Prefix, price.Price))
		}
	}
	for _, r := range cfg.Routes {
		for _, share := range r.Channels {
			lines = append(lines, fmt.Sprintf("%v %v %s/%d", r.Match.Tenant, r.Match.Prefix, share.Name, share.Tier))
		}
	}
	assert.ElementsMatch(t, []string{"shop + 0.08", "shop +44 0.03", "bank + 0.08", "bank +44 0"}, lines[:4])
	assert.Equal(t, []string{"[bank] [44] world/1", "[] [44] home/1", "[] [44] world/2", "[] [] world/1"}, lines[4:])
	assert.Equal(t, "bank ^(?:BAL)", fmt.Sprint(cfg.Keywords[0].Tenant, " ", cfg.Keywords[0].TextPattern))
	assert.Equal(t, &model.Webhook{URL: "http://127.0.0.1:9000/mo", Format: model.JasminWebhook, Method: model.Get}, cfg.Keywords[1].Webhook)

	var left []int
	for _, remark := range result.Remarks {
		if !remark.Carried {
			left = append(left, remark.Line)
		}
	}
	assert.Equal(t, []int{15, 20, 27, 64, 66, 67, 80, 81, 82, 83, 109, 110, 111, 112, 113, 114, 131, 132, 133}, left)
}

func TestScriptsAsPeopleSaveThem(t *testing.T) {
	clean, want := site(t)
	for name, script := range map[string]string{
		"Windows": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"spaces":  strings.NewReplacer("\n", " \n\n\t", " ", "  ").Replace(clean),
		"login":   "jcliadmin\njclipwd\n" + clean,
		"prompts": strings.ReplaceAll(regexp.MustCompile(`(?m)^`).ReplaceAllString(clean, "> "), "> user", "jcli : user"),
		"long":    strings.NewReplacer(" -a", " --add", " -u ", " --update=").Replace(clean),
	} {
		got, err := convert(t, script)
		require.NoError(t, err, name)
		assert.Equal(t, want.YAML, got.YAML, name)
		assert.NotContains(t, fmt.Sprint(got.Remarks), "jclipwd")
	}
}

func TestWhatCannotBeCarriedIsNamed(t *testing.T) {
	for script, want := range map[string]string{
		"user -a\nuid v":                 "s:7: user: not carried: no ok follows it",
		"user -r u":                      "s:1: user: not carried: ",
		"user -u v\npassword hidden\nok": "s:8: password: not carried",
		"user -u u\nmt_messaging_cred quota balance 5\nok":                  "nothing would spend it",
		"user -u u\nmt_messaging_cred valuefilter dst_addr .*7$\nok":        "the pattern says more",
		"mtrouter -a\ntype DefaultRoute\nconnector smppc(gone)\nok":         `has not added the connector "gone"`,
		"smppccm -a\ncid c\nbind transmitter\nok":                           "it binds as a transceiver",
		"smppccm -a\ncid c\ncustom_tlvs 0x1400,OctetString,20,required\nok": "a required TLV",
		"load -p old": "a stored profile cannot be read",
	} {
		result, err := convert(t, aUser+"ok\n"+script)
		require.NoError(t, err)
		assert.Empty(t, result.Faults, script)
		assert.Contains(t, fmt.Sprint(result.Remarks), want, script)
		assert.NotContains(t, fmt.Sprint(result.Remarks), "hidden")
	}
	_, err := convert(t, "[http-api]\nport = 1401")
	assert.ErrorContains(t, err, "not a jCli script")
}

func TestAUserWithNoMoneyLeftBecomesPrepaid(t *testing.T) {
	script, _ := site(t)
	result, err := convert(t, script+"\nuser -u shop\nmt_messaging_cred quota balance 0\nok\n")
	require.NoError(t, err)
	cfg, err := config.Parse([]byte(result.YAML), "")
	require.NoError(t, err)
	assert.True(t, cfg.TenantNamed("shop").Prepaid)
	assert.Zero(t, cfg.TenantNamed("shop").CreditLimit)
}

func TestUsersWithTheSameRoutesShareOneListOfPrices(t *testing.T) {
	script := "smppccm -a\ncid out\nok\n"
	for _, name := range []string{"ann", "bo", "special", "cy"} {
		script += fmt.Sprintf("user -a\nuid %s\ngid g\nusername %[1]s\npassword secret12\nok\n", name)
	}
	route := "mtrouter -a\ntype StaticMTRoute\norder %d\nfilters %s\nconnector smppc(out)\nrate 0.%[1]d\nok\n"
	for order := 10; order < 30; order++ {
		script += fmt.Sprintf("filter -a\ntype DestinationAddrFilter\nfid to%d\ndestination_addr ^44%[1]d\nok\n", order) + fmt.Sprintf(route, order, fmt.Sprint("to", order))
	}
	result, err := convert(t, script+"filter -a\ntype UserFilter\nfid only\nuid special\nok\n"+fmt.Sprintf(route, 99, "only;to15"))
	require.NoError(t, err)
	assert.Equal(t, 2, strings.Count(result.YAML, `price: "0.29"`), "once for special, and once for the others")

	cfg, err := config.Parse([]byte(result.YAML), "")
	require.NoError(t, err)
	for name, want := range map[string]string{"ann": "0.15", "bo": "0.15", "special": "0.99", "cy": "0.15"} {
		prices := cfg.TenantNamed(name).Prices
		require.Len(t, prices, 21, name)
		assert.Equal(t, "4415 "+want, prices[6].Prefix+" "+prices[6].Price.String(), name)
	}
}
