package tencent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/tidwall/gjson"
)

func stateOf(status string) protocol.State {
	if status == "SUCCESS" {
		return protocol.Delivered
	}
	return protocol.Undeliverable
}

// ReadCallback takes a list of receipts, or one reply.
func (c *client) ReadCallback(call *supplier.Callback) (news supplier.News, _ supplier.Response, _ error) {
	if !gjson.ValidBytes(call.Body) {
		return news, supplier.Response{}, errors.New("the body is not JSON")
	}
	for _, item := range gjson.ParseBytes(call.Body).Array() {
		switch field := func(name string) string { return item.Get(name).String() }; {
		case field("sid") != "":
			at, _ := time.ParseInLocation(time.DateTime, field("user_receive_time"), supplier.Beijing) // Without it, the arrival will do.
			news.Receipts = append(news.Receipts, supplier.Receipt{ID: field("sid"), State: stateOf(field("report_status")), Word: field("errmsg"), At: at})
		case field("mobile") != "" && item.Get("text").Exists():
			// A reply has no id, but a repeat of the call has the same time.
			news.Replies = append(news.Replies, supplier.Reply{
				ID: supplier.HexSHA256(item.Raw), From: "+" + field("nationcode") + field("mobile"), To: c.account.BaseNumber + field("extend"), Text: field("text"),
			})
		}
	}
	return news, supplier.Response{ContentType: "application/json", Body: `{"result":0,"errmsg":"OK"}`}, nil
}

func (c *client) PollEvery() time.Duration { return c.options.Poll }

func (c *client) Poll(ctx context.Context) (news supplier.News, _ error) {
	request, err := signed(ctx, c, "PullSmsSendStatus", struct {
		Limit int
		AppID string `json:"SmsSdkAppId"`
	}{100, c.options.AppID}, time.Now())
	if err != nil {
		return news, err
	}
	response, err := c.Fetch(request)
	if err != nil {
		return news, err
	}
	answer := gjson.GetBytes(response.Body, "Response")
	if code := answer.Get("Error.Code").String(); code != "" || !answer.Exists() {
		return news, fmt.Errorf("HTTP %d, code %.80q", response.Status, code)
	}
	for _, item := range answer.Get("PullSmsSendStatusSet").Array() {
		news.Receipts = append(news.Receipts, supplier.Receipt{
			ID: item.Get("SerialNo").String(), State: stateOf(item.Get("ReportStatus").String()), Word: item.Get("Description").String(),
			At: time.Unix(item.Get("UserReceiveTime").Int(), 0),
		})
	}
	return news, nil
}
