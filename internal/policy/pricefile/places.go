package pricefile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/policy/tariff"
	"github.com/shortwire-sms/shortwire/internal/sheet"
)

// placeColumns are where a price list says what each price is for.
type placeColumns struct {
	operators OperatorColumns
	prefixes  prefixColumns
	country   int
	known     *tariff.Networks
}

// read takes a row's networks, or else its prefix, or else its country and carrier.
func (c *placeColumns) read(row *sheet.Row) (all []model.Destination, _ error) {
	networks, err := c.operators.networks(row)
	if err != nil {
		return nil, err
	}
	if len(networks) > 0 && !networks[0].IsWhole() {
		for _, network := range networks {
			all = append(all, model.Destination{Network: network})
		}
		return all, nil
	}
	prefix, err := c.prefixes.read(row)
	if err != nil {
		return nil, err
	}
	country, err := c.countryOf(row, networks)
	// Beside a country, a prefix that is only its calling code says less than the country does.
	if prefix != "" && (err != nil || country == "" || prefix != phone.PlanOf(country).Code()) {
		return []model.Destination{{Prefix: prefix}}, nil //nolint:nilerr // a prefix needs no country
	}
	if err != nil {
		return nil, err
	}
	to, err := c.within(row, country, networks)
	return []model.Destination{to}, err
}

func (c *placeColumns) countryOf(row *sheet.Row, networks []phone.Network) (string, error) {
	cell := row.Cell(c.country)
	country := cmp.Or(countryNamed(cell), countryNamed(row.Cell(c.prefixes.calling)))
	switch {
	case country == "" && len(networks) > 0:
		return append(networks[0].Countries(), "")[0], nil
	case country == "" && cell != "" && !isEverywhere(cell) && row.Cell(c.prefixes.calling) == "":
		return "", fmt.Errorf("%.40q is not a country that is known; give its MCC or its ISO code, like GB", cell)
	}
	return country, nil
}

var everywhereWords = strings.Fields("all default other others rest restofworld restoftheworld row world worldwide allcountries othercountries allothercountries 其他 其他国家 全球 默认")

func isEverywhere(cell string) bool {
	return cell == "*" || slices.Contains(everywhereWords, sheet.Fold(cell))
}

// within reads a row that has no MNC: it is for a carrier, or for all of a country.
func (c *placeColumns) within(row *sheet.Row, country string, mcc []phone.Network) (to model.Destination, _ error) {
	carrier, err := c.operators.name(row)
	if err != nil {
		return to, err
	}
	isWhole := isRest(carrier.String()) || country != "" && countryNamed(carrier.String()) == country || code(row, c.operators.mnc) != ""
	calling, _ := digitsOf(code(row, c.prefixes.calling))
	switch {
	case !isWhole && len(mcc) > 0 && !c.known.HasCarrier(carrier.Key()):
		return to, fmt.Errorf("it has no MNC, and %q is not in the table of networks; give the MNC, or * for the whole country", carrier)
	case !isWhole && country == "" && calling != "":
		return to, fmt.Errorf("the country of %q is not known; give its MCC or its ISO code, like GB", carrier)
	case !isWhole:
		return model.Destination{Country: country, Carrier: carrier.Key()}, nil
	case len(mcc) > 0:
		return model.Destination{Network: mcc[0]}, nil
	case country != "" || isEverywhere(row.Cell(c.country)):
		return model.Destination{Country: country}, nil
	}
	if to.Prefix, err = (prefixColumns{calling: noColumn, prefix: c.prefixes.calling}).read(row); err == nil && to.Prefix == "" {
		err = errors.New("it names no network, prefix, country or carrier")
	}
	return to, err
}
