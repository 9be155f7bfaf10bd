// Package pricefile reads price lists, statements and tables of networks as suppliers and
// spreadsheets write them. What could be read in two ways is an *AmbiguityError, never a guess.
package pricefile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/sheet"
)

// The options that settle an ambiguity, besides those of sheet.
const (
	PriceColumn sheet.Option = "price_column"
	Decimal     sheet.Option = "decimal"
	DateOrder   sheet.Option = "date_order"
	Currency    sheet.Option = "currency"
	From        sheet.Option = "from"
)

// AmbiguityError is something in a file that only the operator can settle.
type AmbiguityError struct {
	// Option settles it.
	Option sheet.Option
	Detail string
}

func (e *AmbiguityError) Error() string { return e.Detail }

func ambiguous(option sheet.Option, format string, args ...any) *AmbiguityError {
	return &AmbiguityError{option, fmt.Sprintf(format, args...)}
}

// headings are the names that a column goes by, in folded form. Each group is surer than the next.
type headings [][]string

func named(groups ...string) (h headings) {
	for _, group := range groups {
		h = append(h, strings.Fields(group))
	}
	return h
}

var (
	mccHeadings     = named("mcc mobilecountrycode 移动国家码 移动国家代码")
	mncHeadings     = named("mnc mncs mobilenetworkcode 移动网络码 移动网络代码")
	networkHeadings = named("mccmnc mccmnccode plmn plmnid hni nwc e212 网络代码 网络编码", "networkcode networkid operatorcode")
	carrierHeadings = named("operator operatorname carrier carriername mobileoperator betreiber netzbetreiber opérateur operador operadora 运营商 运营商名称",
		"networkname mobilenetwork network netz réseau red 网络 网络名称", "brand")
	countryHeadings = named("iso iso2 isocode countryiso countryisocode iso3166", "country countryname countryregion land pays país 国家 国家地区 国家名称", "destination 目的地")
	prefixHeadings  = named("prefix prefixes numberprefix numberrange range msisdnprefix präfix vorwahl préfixe prefijo 号段 前缀 号码前缀")
	callingHeadings = named("cc dialcode diallingcode dialingcode callingcode countryprefix countrydialcode 区号 国家区号 国际区号", "countrycode 国家代码 国家码")
	priceHeadings   = named("newprice newrate newcost neuerpreis nouveauprix nuevoprecio 新价格 新单价 调整后价格",
		"price rate cost unitprice unitcost smsprice smsrate mtprice mtrate sellprice sellingprice buyprice tariff preis prix tarif precio tarifa preço prezzo 单价 价格 费率 报价 资费",
		"currentprice currentrate 现价 当前价格")
	currencyHeadings = named("currency curr ccy currencycode währung devise moneda moeda valuta 币种 货币")
	dateHeadings     = named("effectivedate effectivefrom effective effectivedatetime effectiveon validfrom validsince startdate dateeffective gültigab dateffet datedeffet vigencia 生效日期 生效时间",
		"from date datum fecha 日期")
	timeHeadings   = named("effectivetime starttime time")
	statusHeadings = named("status change changetype action 状态 变更 变更类型")
)

// A heading's remark is what stands in brackets, and a unit what may follow the name without them.
var (
	remark = regexp.MustCompile(`[(（\[][^)）\]]*[)）\]]`)
	unit   = regexp.MustCompile(`(?i)(?:[ _]*(?:/|\bper\b|\bpro\b|\bpar\b|_per_)[ _]*(?:sms|message|msg|part|segment|条)|(?:[ _]+in)?[ _/]*(?:` + strings.Join(commonCurrencies, "|") + `|euros?|rmb|utc|gmt|元|[€$£¥]))+ *$`)
)

const noColumn = -1

// columns returns the places of the surest group that the header has.
func (h headings) columns(header []string) (found []int) {
	bare := make([]string, len(header))
	for i, cell := range header {
		bare[i] = sheet.Fold(unit.ReplaceAllString(strings.TrimSpace(remark.ReplaceAllString(cell, "")), ""))
	}
	for _, group := range h {
		for i := range bare {
			if slices.Contains(group, bare[i]) {
				found = append(found, i)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// header finds columns by name, and remembers the first that two could be.
type header struct {
	cells []string
	err   error
}

func (h *header) column(names headings) int {
	found := names.columns(h.cells)
	if len(found) > 1 && h.err == nil {
		h.err = fmt.Errorf("the columns %.40q and %.40q seem to hold the same thing; rename or remove one", h.cells[found[0]], h.cells[found[1]])
	}
	if len(found) == 0 {
		return noColumn
	}
	return found[0]
}

func hasAny(cells []string, all ...headings) bool {
	return slices.ContainsFunc(all, func(h headings) bool { return h.columns(cells) != nil })
}
