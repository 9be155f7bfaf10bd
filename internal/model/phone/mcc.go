package phone

import (
	"slices"
	"strings"
	"sync"
)

// countryCodes has the mobile country codes of ITU-T E.212, each followed by the countries that use it.
const countryCodes = `
202GR 204NL 206BE 208FR 212MC 213AD 214ES 216HU 218BA 219HR 220RS 221XK 222IT 225VA 226RO 228CH 230CZ 231SK 232AT
234GB,GG,IM,JE 235GB 238DK 240SE 242NO,SJ 244FI,AX 246LT 247LV 248EE 250RU 255UA 257BY 259MD 260PL 262DE 266GI 268PT
270LU 272IE 274IS 276AL 278MT 280CY 282GE 283AM 284BG 286TR 288FO 289GE 290GL 292SM 293SI 294MK 295LI 297ME
302CA 308PM 310US 311US 312US 313US 314US 315US 316US 330PR 332VI 334MX 338JM 340GP,MQ,BL,MF 342BB 344AG 346KY 348VG
350BM 352GD 354MS 356KN 358LC 360VC 362CW,BQ,SX 363AW 364BS 365AI 366DM 368CU 370DO 372HT 374TT 376TC
400AZ 401KZ 402BT 404IN 405IN 406IN 410PK 412AF 413LK 414MM 415LB 416JO 417SY 418IQ 419KW 420SA 421YE 422OM 423PS 424AE
425IL 426BH 427QA 428MN 429NP 430AE 431AE 432IR 434UZ 436TJ 437KG 438TM 440JP 441JP 450KR 452VN 454HK 455MO 456KH 457LA
460CN 461CN 466TW 467KP 470BD 472MV
502MY 505AU,CC,CX 510ID 514TL 515PH 520TH 525SG 528BN 530NZ 534MP 535GU 536NR 537PG 539TO 540SB 541VU 542FJ 543WF 544AS
545KI 546NC 547PF 548CK 549WS 550FM 551MH 552PW 553TV 555NU
602EG 603DZ 604MA,EH 605TN 606LY 607GM 608SN 609MR 610ML 611GN 612CI 613BF 614NE 615TG 616BJ 617MU 618LR 619SL 620GH 621NG
622TD 623CF 624CM 625CV 626ST 627GQ 628GA 629CG 630CD 631AO 632GW 633SC 634SD 635RW 636ET 637SO 638DJ 639KE 640TZ 641UG
642BI 643MZ 645ZM 646MG 647RE,YT 648ZW 649NA 650MW 651LS 652BW 653SZ 654KM 655ZA 657ER 658SH 659SS
702BZ 704GT 706SV 708HN 710NI 712CR 714PA 716PE 722AR 724BR 730CL 732CO 734VE 736BO 738GY 740EC 742GF 744PY 746SR 748UY 750FK`

// threeDigitMNCs are the MCCs whose MNCs are all written with three digits.
var threeDigitMNCs = []int{302, 310, 311, 312, 313, 314, 315, 316, 334, 338, 342, 344, 346, 348, 365, 708, 722, 732}

var mccsByCountry = sync.OnceValue(func() map[string][]Network {
	mccs := map[string][]Network{}
	for entry := range strings.FieldsSeq(countryCodes) {
		for country := range strings.SplitSeq(entry[3:], ",") {
			mccs[country] = append(mccs[country], network(int(value(entry[:3])), -1))
		}
	}
	return mccs
})

// MCCsOf returns a country's mobile country codes, the main one first.
func MCCsOf(country string) []Network { return mccsByCountry()[country] }

var countriesByMCC = sync.OnceValue(func() map[int][]string {
	countries := map[int][]string{}
	for entry := range strings.FieldsSeq(countryCodes) {
		countries[int(value(entry[:3]))] = strings.Split(entry[3:], ",")
	}
	return countries
})

// Countries returns the countries that use the network's MCC, the main one first. An international MCC has none.
func (n Network) Countries() []string { return slices.Clip(countriesByMCC()[n.MCC()]) }
