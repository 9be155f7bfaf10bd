package pricefile

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/currency"
	"golang.org/x/text/width"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/sheet"
)

// commonCurrencies are looked for in titles and headings, where ALL and TOP would be words.
var commonCurrencies = strings.Fields("EUR USD GBP CNY JPY CHF CAD AUD NZD HKD SGD INR RUB BRL MXN ZAR SEK NOK DKK PLN CZK AED SAR IDR VND KRW TWD MYR THB PHP NGN KES")

// signs gives the currencies that each sign or word may stand for.
var signs = map[string][]string{
	"€": {"EUR"}, "EURO": {"EUR"}, "EUROS": {"EUR"}, "欧元": {"EUR"}, "£": {"GBP"}, "₹": {"INR"}, "₽": {"RUB"}, "₩": {"KRW"}, "₫": {"VND"}, "₺": {"TRY"}, "₦": {"NGN"},
	"RMB": {"CNY"}, "元": {"CNY"}, "人民币": {"CNY"}, "CN¥": {"CNY"}, "円": {"JPY"}, "日元": {"JPY"}, "¥": {"CNY", "JPY"}, "RP": {"IDR"}, "ZŁ": {"PLN"}, "KR": {"SEK", "NOK", "DKK", "ISK"},
	"US$": {"USD"}, "美元": {"USD"}, "美金": {"USD"}, "HK$": {"HKD"}, "港元": {"HKD"}, "港币": {"HKD"}, "A$": {"AUD"}, "C$": {"CAD"}, "CA$": {"CAD"}, "S$": {"SGD"},
	"NZ$": {"NZD"}, "R$": {"BRL"}, "NT$": {"TWD"}, "$": {"USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN", "ARS", "CLP", "COP"},
}

// currenciesOf returns what a code or a sign may stand for; nil if it is neither.
func currenciesOf(mark string) []string {
	mark = strings.ToUpper(strings.Trim(width.Fold.String(mark), " ."))
	if _, err := currency.ParseISO(mark); err == nil && signs[mark] == nil {
		return []string{mark}
	}
	return signs[mark]
}

var currencyInText = regexp.MustCompile(`(?i)(?:^|[^a-z])(` + strings.Join(commonCurrencies, "|") + `|RMB|euros?)(?:[^a-z]|$)|((?:US|HK)?\$|[€£¥₹]|[欧美港日]?元|人民币)`)

// currencies holds a file to the currency of its channel or tenant.
type currencies struct {
	owners string
	// certain is set once the operator, or the file, has named the currency beyond doubt.
	certain bool
	// doubtful is the first sign that several currencies have.
	doubtful string
	// mismatch words the refusal of another currency, which it is given before the owner's.
	mismatch string
	spell    func(sheet.Option, string) string
}

func (c *currencies) see(mark string) error {
	switch possible := currenciesOf(mark); {
	case mark == "":
	case possible == nil:
		return fmt.Errorf("%.20q is not a currency", mark)
	case !slices.Contains(possible, c.owners):
		return ambiguous(Currency, c.mismatch, mark, c.owners)
	case len(possible) == 1:
		c.certain = true
	case c.doubtful == "" && possible[0] != c.owners:
		c.doubtful = mark
	}
	return nil
}

// seeIn looks for currencies in a title or a heading. One that names the owner's may name others too, as in a rate of exchange.
func (c *currencies) seeIn(text string) (err error) {
	for _, match := range currencyInText.FindAllStringSubmatch(width.Fold.String(text), -1) {
		if err = c.see(match[1] + match[2]); err == nil {
			return nil
		}
	}
	return err
}

// seeAbove looks in the header of the money and, if that and the file's column of currencies leave it open, in the titles, which may mention any currency.
func (c *currencies) seeAbove(f *sheet.File, moneyColumn, currencyColumn int) error {
	if err := c.seeIn(f.Header[moneyColumn]); err != nil || c.certain || currencyColumn != noColumn {
		return err
	}
	var titles []string
	for _, row := range f.Titles {
		titles = append(titles, row.Cells...)
	}
	return c.seeIn(strings.Join(titles, "  "))
}

// settled accepts a shared sign for the currency that it most often means, and otherwise asks.
func (c *currencies) settled() error {
	if c.doubtful == "" || c.certain {
		return nil
	}
	return ambiguous(Currency, "%q could be %s or %s; if the prices are in %[3]s, say so with %s", c.doubtful, currenciesOf(c.doubtful)[0], c.owners, c.spell(Currency, c.owners))
}

// numberCell is a cell as a file shows it, and the number that a workbook may store for it.
type numberCell struct {
	shown             string
	value             float64
	stored, formatted bool
}

func numberIn(row *sheet.Row, column int) numberCell {
	value, stored := row.Number(column)
	return numberCell{width.Fold.String(sheet.Phone(row.Cell(column))), value, stored, row.Formatted(column)}
}

// negativeForm is a figure with a minus before or after it, in brackets, or marked CR. Its groups are what remains.
var negativeForm = regexp.MustCompile(`^(?:(\D*?)[-−–] *(.*\d.*)|(\D*)\((.*\d.*)\)(\D*)|(.*\d) *(?:[-−]|CR))$`)

// unsigned takes the sign off a cell.
func (c numberCell) unsigned() (_ numberCell, negative bool) {
	match := negativeForm.FindStringSubmatch(c.shown)
	if negative = match != nil || c.value < 0; match != nil {
		c.shown = strings.TrimSpace(strings.Join(match[1:], ""))
	}
	c.value = math.Abs(c.value)
	return c, negative
}

// amount is a price as it was written.
type amount struct {
	// figure has only digits, points and commas. It is empty for a workbook's formatted number.
	figure string
	value  float64
}

var (
	amountForm = regexp.MustCompile(`^([^\d.,+\-−(]*?) *([.,]?\d[\d.,' ’]*?(?:[eE][-+]?\d\d?)?) *([^\d.,' ’][^\d]*)?$`)
	groupMarks = strings.NewReplacer(" ", "", "'", "", "’", "")
	// twoWays is a figure like 1,234, whose one mark may divide thousands or begin the decimals.
	twoWays = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
	forms   = map[byte]*regexp.Regexp{
		'.': regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?([eE].+)?$`),
		',': regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?([eE].+)?$`),
	}
)

// decimals learns a file's decimal mark from the prices that can be read in only one way.
type decimals struct {
	// stated is the operator's word, or 0.
	stated       byte
	point, comma bool
	spell        func(sheet.Option, string) string
}

// split reads a price cell into its figure and its currency's mark.
func (d *decimals) split(c numberCell) (a amount, mark string, _ error) {
	cell, value, stored := c.shown, c.value, c.stored
	match := amountForm.FindStringSubmatch(cell)
	if match != nil {
		mark = strings.TrimSpace(match[1] + match[3])
	}
	switch {
	case c.formatted && value >= 0 && (match != nil || value == 0):
		return amount{value: value}, mark, nil
	case cell == "":
		return a, "", errNoPrice
	case match == nil:
		return a, "", fmt.Errorf("%.30q is not a price; write a number that is not negative, like 0.045", cell)
	}
	a.figure = groupMarks.Replace(match[2])
	withPoint, withComma := forms['.'].MatchString(a.figure), forms[','].MatchString(a.figure)
	if !withPoint && !withComma {
		return a, "", fmt.Errorf("%.30q is not a price; write it like 0.045 or 0,045", cell)
	}
	d.point = d.point || withPoint && (!withComma || stored && strings.Contains(a.figure, "."))
	d.comma = d.comma || withComma && !withPoint
	return a, mark, nil
}

const (
	millionths = 1e6
	// maxPrice keeps a price's millionths exact in a float.
	maxPrice = 1e9
)

// money is called once every price has been split. rounded is true if the price had more than six decimals.
func (d *decimals) money(a amount) (_ model.Money, rounded bool, _ error) {
	if a.figure != "" {
		mark, err := d.markOf(a.figure)
		if err != nil {
			return 0, false, err
		}
		plain := strings.ReplaceAll(a.figure, ",", "")
		if mark == ',' {
			plain = strings.NewReplacer(".", "", ",", ".").Replace(a.figure)
		}
		a.value, _ = strconv.ParseFloat(plain, 64) // It has one of the forms.
	}
	whole := math.Round(a.value * millionths)
	if a.value >= maxPrice || whole == 0 && a.value > 0 {
		return 0, false, fmt.Errorf("the price %g is out of range; it must be 0, or from 0.000001 to under %.0f", a.value, maxPrice)
	}
	return model.Money(whole), math.Abs(whole-a.value*millionths) > 1e-3, nil
}

func (d *decimals) markOf(figure string) (byte, error) {
	switch {
	case d.stated != 0 && !forms[d.stated].MatchString(figure):
		return 0, fmt.Errorf("%q does not have %q as its decimal mark", figure, d.stated)
	case d.stated != 0:
		return d.stated, nil
	case !twoWays.MatchString(figure) && forms['.'].MatchString(figure), twoWays.MatchString(figure) && d.point && !d.comma:
		return '.', nil
	case !twoWays.MatchString(figure), d.comma && !d.point:
		return ',', nil
	}
	whole, fraction := figure[:len(figure)-4], figure[len(figure)-3:]
	return 0, ambiguous(Decimal, "the price %q could be %s%s or %[2]s and %[3]s thousandths; name the decimal mark with %s or %s",
		figure, whole, fraction, d.spell(Decimal, "point"), d.spell(Decimal, "comma"))
}
