package demo

import (
	"context"
	"errors"
	"time"
)

const (
	// A phone answers a text that ends in askForReply, and deadPhone takes nothing.
	askForReply = "Reply Y to confirm."
	deadPhone   = "13800138404"
	// cutEvery is the number of messages between cut links.
	cutEvery = 20
)

// Their counts have no common factor with each other or with the five senders', so
// every sender sends every text to every carrier in turn.
var (
	phones = []string{
		"+8613800138000", "+8613000130000", "+8618900189000", "+447700900123",
		"+8613900139000", "+8618600186000", "+86" + deadPhone,
	}
	texts = []string{
		"Your code is 482913. It is good for five minutes.",
		"【短线】您的验证码是 730154，五分钟内有效。",
		"Your appointment is on Friday at 10:00. " + askForReply,
		"Your parcel has left our warehouse and should reach you tomorrow between nine and noon. If nobody is in, " +
			"the driver will leave it at the pickup point on your street, where it waits for seven days.",
		"Your order is on its way 📦",
		"【短线】您预订的航班将于明天上午九点起飞，请提前两小时到达机场办理值机和行李托运手续。如需改签或退票，请在起飞前四小时联系客服，祝您旅途愉快。",
	}
)

// Play prints how to join in, then sends a message at each interval until ctx ends.
// The gateway must be listening.
func (w *World) Play(ctx context.Context, interval time.Duration) error {
	if interval <= 0 {
		return errors.New("the interval between messages must be above zero")
	}
	if err := w.approveTemplates(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	hello := welcome{ready, w.Ports, w.Shop, password}
	if err := w.journal.out.Print(hello, hello.String()); err != nil {
		return err
	}
	ticks := time.Tick(interval)
	for turn := 0; ctx.Err() == nil; turn++ {
		if w.send(ctx, turn); turn%mediaEvery == 0 {
			w.sendByProvider(ctx, turn/mediaEvery)
		}
		select {
		case <-ticks:
		case <-ctx.Done():
		}
		if err := w.answerQuestions(); err != nil {
			return err
		}
		if (turn+1)%cutEvery == 0 {
			w.cutLink(w.Suppliers[turn/cutEvery%len(w.Suppliers)])
		}
	}
	return nil
}

func (w *World) send(ctx context.Context, turn int) {
	send := w.sendAsShop
	if i := turn % (1 + len(w.Customers)); i > 0 {
		send = w.Customers[i-1].send
	}
	to, text := phones[turn%len(phones)], texts[turn%len(texts)]
	e, err := send(ctx, to, text)
	w.noteSent(ctx, e, to, text, err)
}

func (w *World) noteSent(ctx context.Context, e event, to, text string, err error) {
	e.Event, e.Phone, e.Text = sent, to, text
	if err != nil {
		e.Event, e.Text = unsent, err.Error()
	}
	if err == nil || ctx.Err() == nil {
		w.journal.note(e)
	}
}

func (w *World) answerQuestions() error {
	for len(w.questions) > 0 {
		q := <-w.questions
		if err := q.supplier.carrier.SendReply(q.reply); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) cutLink(s *supplier) {
	s.carrier.Cut()
	w.journal.note(event{Event: cut, Via: s.Dialect.Name(), Text: "channel " + s.Name + " lost its connections; watch them return in the console"})
}
