package reason

import "strings"

// standard has the codes that each protocol's specification defines. docs/reasons.md names the sources.
var standard = map[string]Table{
	"smpp": {
		Statuses: statuses(map[Code][]uint32{
			NoSuchNumber:   {0x0B},
			SenderRefused:  {0x0A, 0x48, 0x49},
			ContentRefused: {0x103},
			FieldRefused:   {0x01, 0x06, 0x07, 0x15, 0x42, 0x43, 0x50, 0x51, 0x54, 0x61, 0x62, 0x63, 0xC0, 0xC1, 0xC2, 0xC3, 0xC4, 0x104, 0x105, 0x106},
			CarrierBusy:    {0x14, 0x58},
			CarrierFault:   {0x08, 0x102},
			CarrierAccount: {0x0E, 0x0F, 0x53, 0x100, 0x101},
			Undelivered:    {0xFE},
		}),
		// A receipt's error code is the network's, which in GSM is a MAP error (3GPP TS 29.002).
		Errors: spellings(map[Code]string{
			NoSuchNumber:     "1 44",
			Absent:           "5 6 8 27",
			NumberSuspended:  "9 11 13",
			HandsetError:     "12 31 32",
			BlockedByCarrier: "15",
			CarrierFault:     "21 33 34 35 36 51",
		}),
	},
	"cmpp": {Statuses: statuses(map[Code][]uint32{
		NoSuchNumber: {13}, SenderRefused: {10}, FieldRefused: {1, 4, 5, 6, 12}, NoCarrierRoute: {9}, CarrierBusy: {8}, CarrierAccount: {7, 11},
	})},
	"sgip": {
		Statuses: statuses(map[Code][]uint32{
			NoSuchNumber: {6, 29}, FieldRefused: {5, 8, 24}, NoCarrierRoute: {22, 23}, CarrierBusy: {11, 33}, CarrierFault: {21, 32},
		}),
		Errors: spellings(map[Code]string{
			NoSuchNumber: "6 29", Absent: "25", HandsetFull: "26", HandsetError: "27 28 31", NoCarrierRoute: "22 23", CarrierBusy: "11 33", CarrierFault: "21 32",
		}),
	},
	"smgp": {
		Statuses: statuses(map[Code][]uint32{
			NoSuchNumber: {47}, SenderRefused: {46}, FieldRefused: {10, 30, 31, 32, 33, 34, 35, 36, 37, 40, 44, 45, 48}, NoCarrierRoute: {39, 58},
			CarrierBusy: {1}, CarrierAccount: {43, 49, 69, 73, 74, 75},
		}),
		Errors: spellings(map[Code]string{
			Absent: "1", HandsetError: "2 3 8", NumberSuspended: "4", BlockedByCarrier: "5", CarrierFault: "6 9 10", HandsetFull: "7",
		}),
	},
}

// chineseWords hold in every protocol, since resellers pass them on. A word that suppliers explain in different ways is left out.
var chineseWords = spellings(map[Code]string{
	NoSuchNumber:    "MK:0000 MK:0001 MK:0012 ID:0104 ID:0132 ID:0133 ID:0134 ID:0135 CB:0001 CB:0053 ERR_NUM PHONEERR",
	NumberSuspended: "MK:0005 MK:0210 MB:1038 MB:1040 MC:0062 ID:0108 ID:0115 ID:0116 ID:0117 ID:0118 ID:0119 ID:0120 ID:0121 ID:0127 ID:0128 ID:0131",
	Absent:          "MK:0008 MK:0009 MK:0024 MK:0029 MK:0043 MK:0098 MI:0001 MI:0009 MI:0043 MB:0069 IB:0064 IB:0194",
	Unreachable: "MI:0000 MI:0004 MI:0005 MI:0011 MI:0013 MI:0015 MI:0017 MI:0020 MI:0024 MI:0029 MI:0044 MI:0050 MI:0053 MI:0054 MI:0055 " +
		"MI:0059 MI:0080 MI:0083 MI:0084 MK:0004 MK:0010 MK:0011 MK:0013 MK:0044 MK:0075 MK:0090 MK:0115 MN:0001 MN:0011 MN:0012 MN:0013 " +
		"MN:0029 MN:0054 MN:0059 MC:0055 MC:0151 IC:0001 IC:0151",
	HandsetFull:  "MK:0017 MK:0079 MK:0209 MB:1042",
	HandsetError: "MK:0002 MK:0007 MK:0015 MK:0016 MK:0019 MK:0128 MI:0012 MI:0075",
	BlockedByCarrier: "DB:0141 DB:0144 DB:0145 DB:0146 DB:0164 ID:0069 ID:0096 ID:0097 ID:0140 ID:0141 ID:0199 MB:0022 MB:1076 MB:1077 MK:1010 " +
		"HD:0001 HD:19 BLACK BLOCKED BWLIST HIGRISK",
	ContentRefused: "ID:0076 ID:0318 MK:0118 MB:1079 MB:1083 KEYWORD KEYWORDS",
	TooFrequent:    "DB:0142 DB:0143 ID:0142 ID:0143 ID:0311 MB:1041 MB:1070 HD:29 BEYONDM BEYONDH BEYONDD",
	NoCarrierRoute: "IB:0012 IB:0168 ID:0043 ID:0126 ID:0129",
	CarrierFault:   "IA:0051 IA:0052 IA:0053 IA:0054 MA:0051 MA:0052 MA:0054 CA:0051 CA:0052 CA:0054 DA:0054",
})

func statuses(lists map[Code][]uint32) map[uint32]Code {
	table := map[uint32]Code{}
	for code, list := range lists {
		for _, status := range list {
			table[status] = code
		}
	}
	return table
}

func spellings(lists map[Code]string) map[Spelling]Code {
	table := map[Spelling]Code{}
	for code, list := range lists {
		for written := range strings.FieldsSeq(list) {
			table[spell(written)] = code
		}
	}
	return table
}
