package smpp

import "github.com/shortwire-sms/shortwire/protocol/wire"

var esmeNames = &addressNames{"esme_addr_ton", "esme_addr_npi", "esme_addr"}

// alert is the body of alert_notification.
type alert struct{ phone, esme address }

func (a *alert) layout(w *wire.Walker) {
	a.phone.layout(w, sourceNames, longAddressSize)
	a.esme.layout(w, esmeNames, longAddressSize)
}

// invitation is the body of outbind.
type invitation struct{ systemID, password []byte }

func (i *invitation) layout(w *wire.Walker) {
	w.Terminated("system_id", &i.systemID, maxName+1)
	w.Terminated("password", &i.password, maxPassword+1)
}
