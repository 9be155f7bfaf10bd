package pricefile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/sheet"
)

var (
	deliveryHeadings = named("deliverystatus dlrstatus dlr finalstatus 回执状态 状态报告 送达状态 接收状态", "status state stat messagestatus statut estado 状态 发送状态", "result 结果 发送结果")

	deliveredWords   = strings.Fields("delivered delivrd success successful succeeded read zugestellt livré entregado 成功 发送成功 接收成功 送达 已送达")
	undeliveredWords = strings.Fields("failed failure fail error undelivered undeliverable notdelivered undeliv rejected rejectd expired deleted cancelled canceled blocked " +
		"unknown pending queued enroute fehlgeschlagen nichtzugestellt échec fallido 失败 发送失败 接收失败 未送达 未知 等待回执")
	// carriersFailure is a Chinese carrier's code, such as MK:0012.
	carriersFailure = regexp.MustCompile(`^[A-Z]{2}:\d+$`)
)

// readStatus reports whether a row says that its messages have not arrived.
func (r *statementReader) readStatus(row *sheet.Row) (undelivered bool, _ error) {
	if r.places.status == noColumn {
		return false, nil
	}
	cell := row.Cell(r.places.status)
	switch word := sheet.Fold(cell); {
	case len(r.Delivered) > 0:
		return !slices.ContainsFunc(r.Delivered, func(stated string) bool { return strings.EqualFold(strings.TrimSpace(stated), cell) }), nil
	case isBlank(cell) || slices.Contains(undeliveredWords, word) || carriersFailure.MatchString(cell):
		return true, nil
	case slices.Contains(deliveredWords, word) || r.out.Columns.Amount != "": // An amount says what is billed.
		return false, nil
	}
	return false, ambiguous(Delivered, "the channel bills on delivery, and the status %.40q may or may not mean that; list the statuses that do, as in %s", cell, r.Spell(Delivered, "OK,0"))
}
