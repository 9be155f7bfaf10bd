package pricefile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/sheet"
)

// The options that name a statement's columns, besides PriceColumn.
const (
	IDColumn     sheet.Option = "id_column"
	DateColumn   sheet.Option = "date_column"
	CountColumn  sheet.Option = "count_column"
	AmountColumn sheet.Option = "amount_column"
	StatusColumn sheet.Option = "status_column"
)

// The options that say what a statement's cells mean.
const (
	Delivered sheet.Option = "delivered"
	Negative  sheet.Option = "negative"
)

// What a negative amount may be.
const (
	Credits = "credits"
	Charges = "charges"
)

// StatementColumns are headers. An amount is for its whole row, and a price for one part.
type StatementColumns struct {
	ID     string `json:"id,omitzero"`
	Date   string `json:"date,omitzero"`
	Count  string `json:"count,omitzero"`
	Amount string `json:"amount,omitzero"`
	Price  string `json:"price,omitzero"`
	Status string `json:"status,omitzero"`
}

var (
	idHeadings = named("carrierid carriermessageid smscid smscmessageid",
		"messageid msgid smsid messagesid bizid serialno nachrichtenid 消息id 短信id 消息编号 短信编号 消息标识 回执id 发送回执id", "sid uuid 流水号", "id")
	dayHeadings = named("day date billingdate sentdate senddate datesent submitdate datum tag jour fecha 日期 发送日期 提交日期 账单日期 统计日期 计费日期",
		"submittime submittedat submitted senttime sendtime sentat createdat 提交时间 发送时间", "time timestamp datetime 时间")
	ownCountHeadings = named("billabletries billableparts")
	countHeadings    = slices.Concat(ownCountHeadings, named("billedparts chargedparts billedunits billedsms 计费条数 计费数 计费数量 计费量",
		"parts segments numsegments smsparts messageparts smscount units teile 条数 短信条数 拆分条数",
		"count quantity qty volume messages totalmessages messagecount sms anzahl menge quantité cantidad 数量 发送量 发送条数 发送数量"))
	amountHeadings = named("amount totalamount totalcost totalprice totalcharge netamount cost betrag gesamtpreis montant importe 金额 总金额 费用 总费用 总价 消费金额 计费金额 合计金额",
		"charge charges fee kosten", "total summe 合计 小计")
	partPriceHeadings = named("unitprice unitcost rate einzelpreis prixunitaire 单价 费率")
	// barePriceHeadings do not say whether they are for a part or for the row.
	barePriceHeadings    = named("price preis prix precio preço prezzo 价格")
	costCurrencyHeadings = slices.Concat(named("costcurrency priceunit"), currencyHeadings)

	forEachPart = regexp.MustCompile(`(?i)(?:/|per|pro|par)[ _]*(?:sms|part|segment|条)`)
)

// statementPlaces are the indexes of a statement's columns.
type statementPlaces struct {
	id, date, count, money, currency, status int
	// channel and ownID are only in the gateway's own exports.
	channel, ownID int
	// perPart says that money is a price, and unsure that its header leaves that open.
	perPart, unsure bool
}

func placeOf(cells []string, name string) int {
	for _, same := range []func(string) string{strings.ToLower, sheet.Fold} {
		if i := slices.IndexFunc(cells, func(cell string) bool { return same(cell) == same(name) }); i >= 0 {
			return i
		}
	}
	return noColumn
}

// isHeader wants an id, or a date with a figure. A title such as "Date, 2027-03-01" or "ID, 4711" has a number where a header has none.
func (given *StatementColumns) isHeader(cells []string) bool {
	has := func(name string, usual ...headings) bool {
		return name == "" && hasAny(cells, usual...) || name != "" && placeOf(cells, name) != noColumn
	}
	if slices.ContainsFunc(cells, func(cell string) bool { return cell != "" && strings.Trim(cell, "0123456789.,-/: ") == "" }) {
		return false
	}
	return has(given.ID, idHeadings) || given.ID == "" && has(given.Date, dayHeadings) &&
		(has(given.Count, countHeadings) || has(given.Amount, amountHeadings) || has(given.Price, barePriceHeadings))
}

// columnFinder remembers the first column that it could not settle.
type columnFinder struct {
	cells []string
	spell func(sheet.Option, string) string
	err   error
}

func (f *columnFinder) find(option sheet.Option, name string, usual headings) int {
	if name != "" {
		place := placeOf(f.cells, name)
		if place == noColumn && f.err == nil {
			f.err = ambiguous(option, "there is no column %.40q; the header has %.40q", name, f.cells[:min(len(f.cells), 30)])
		}
		return place
	}
	found := usual.columns(f.cells)
	if len(found) > 1 && f.err == nil {
		f.err = ambiguous(option, "the columns %.40q and %.40q could both be meant; choose one with %s", f.cells[found[0]], f.cells[found[1]], f.spell(option, ""))
	}
	return append(found, noColumn)[0]
}

func (r *statementReader) findColumns() error {
	f, given, p := columnFinder{cells: r.file.Header, spell: r.Spell}, r.Columns, &r.places
	*p = statementPlaces{
		id: f.find(IDColumn, given.ID, idHeadings), date: f.find(DateColumn, given.Date, dayHeadings), count: f.find(CountColumn, given.Count, countHeadings),
		currency: append(costCurrencyHeadings.columns(f.cells), noColumn)[0], money: noColumn, status: noColumn, channel: noColumn, ownID: noColumn,
	}
	if given.Price == "" || given.Amount != "" {
		p.money = f.find(AmountColumn, given.Amount, amountHeadings)
	}
	if p.money == noColumn {
		p.money, p.perPart = f.find(PriceColumn, given.Price, slices.Concat(partPriceHeadings, barePriceHeadings)), true
	}
	if r.out.Own = hasAny(f.cells, ownCountHeadings); r.out.Own {
		p.channel, p.ownID = slices.Index(f.cells, "channel"), slices.Index(f.cells, "message_id")
	} else if r.BillsOnDelivery {
		p.status = f.find(StatusColumn, given.Status, deliveryHeadings)
	}
	header := sheet.Row{Cells: f.cells}
	money := header.Cell(p.money)
	if given.Amount == "" && given.Price == "" {
		p.perPart = p.perPart || forEachPart.MatchString(money)
		p.unsure = hasAny([]string{money}, barePriceHeadings) && !forEachPart.MatchString(money)
	}
	r.out.Columns = StatementColumns{ID: header.Cell(p.id), Date: header.Cell(p.date), Count: header.Cell(p.count), Amount: money, Status: header.Cell(p.status)}
	if p.perPart {
		r.out.Columns.Amount, r.out.Columns.Price = "", money
	}
	if otherUnit.MatchString(money) {
		return fmt.Errorf("the column %.40q seems not to be in whole %s; convert it, and rename it", money, r.Currency)
	}
	return f.err
}

var zoneLabel = regexp.MustCompile(`time ?zone|times|zeitzone|时区|时间`)

// statedZone returns the zone that the header of the dates, or a title about times, names; or nil.
func (r *statementReader) statedZone() *time.Location {
	texts := []string{lower(r.out.Columns.Date)}
	for _, row := range r.file.Titles {
		if text := lower(strings.Join(row.Cells, " ")); zoneLabel.MatchString(text) {
			texts = append(texts, text)
		}
	}
	for _, text := range texts {
		if match := zoneInText.FindStringSubmatch(strings.ReplaceAll(text, "北京时间", " utc+8")); match != nil {
			at := time.Time{}.In(zoneOf(match[1:]))
			_, offset := at.Zone()
			return time.FixedZone(strings.TrimSuffix("UTC"+at.Format("-07:00"), "+00:00"), offset)
		}
	}
	return nil
}
