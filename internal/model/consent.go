package model

import "strings"

// defaultCompliance has the words by which phones opt out and in. Accents are
// ignored when they are compared, so each needs one spelling.
func defaultCompliance() Compliance {
	list := func(words string) []string { return strings.Split(words, ", ") }
	return Compliance{
		OptOutWords: list("END, QUIT, CANCEL, REVOKE, REMOVE, TD, T, R, N, 取消, 停止, 解除, 거부, " +
			"ANNULER, FIN, ENDE, BAJA, ALTO, BASTA, CANCELAR, PARAR, PARE, SALIR, SAIR, ANNULLA, CANCELLA, " +
			"AVSLUTA, LOPETA, REZYGNUJĘ, İPTAL, RET, ОТМЕНА, ОТКАЗ, إلغاء, توقف, إيقاف, הסר, बंद, BERHENTI, HỦY, TỪ CHỐI, ยกเลิก"),
		OptOutFirstWords: list("STOP, STOPALL, UNSUBSCRIBE, UNSUB, OPTOUT, OPT OUT, 退订, 退訂, 拒收, 取消订阅, 取消訂閱, 配信停止, 수신거부, " +
			"ARRÊT, ARRÊTER, ARRÊTEZ, DÉSABONNER, DÉSINSCRIRE, STOPP, ABMELDEN, ABBESTELLEN, AFMELDEN, UITSCHRIJVEN, " +
			"DARME DE BAJA, DESUSCRIBIR, DESCADASTRAR, DISISCRIVIMI, СТОП, ОТПИСАТЬСЯ, UNREG"),
		OptInWords: list("START, UNSTOP"),
	}
}
