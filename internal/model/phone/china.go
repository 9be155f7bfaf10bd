package phone

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nyaruka/phonenumbers"
)

// Carrier is a Chinese mobile network. The values are stored.
type Carrier uint8

// The carriers.
const (
	NoCarrier Carrier = iota
	Mobile
	Unicom
	Telecom
	Broadnet
)

type names struct{ english, chinese string }

var carriers = []names{{}, {"mobile", "移动"}, {"unicom", "联通"}, {"telecom", "电信"}, {"broadnet", "广电"}}

func (c Carrier) String() string { return carriers[c].english }

// MarshalText writes the carrier's English name.
func (c Carrier) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText is ParseCarrier.
func (c *Carrier) UnmarshalText(name []byte) (err error) {
	*c, err = ParseCarrier(string(name))
	return err
}

// ParseCarrier reads a name such as "unicom", "China Unicom" or "中国联通".
func ParseCarrier(name string) (Carrier, error) {
	short := strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(name), "china "), "中国")
	i := slices.IndexFunc(carriers, func(c names) bool { return short == c.english || short == c.chinese })
	if i <= 0 {
		return NoCarrier, fmt.Errorf("%q is not a carrier; use mobile, unicom, telecom or broadnet", name)
	}
	return Carrier(i), nil
}

// CarrierOf returns the carrier that a normal number's range was assigned to.
func CarrierOf(number string) Carrier {
	if !isChineseMobile(number) {
		return NoCarrier
	}
	return Carrier(recall(carrierMemo[:], number, len("8613800"), func(n *phonenumbers.PhoneNumber) uint16 {
		// A number that the table lacks has no carrier, which is the zero value.
		name, _ := phonenumbers.GetCarrierForNumber(n, "en")
		carrier, _ := ParseCarrier(name)
		return uint16(carrier)
	}))
}

func isChineseMobile(number string) bool {
	return len(number) == len("+8613800138000") && strings.HasPrefix(number, "+861")
}

// isChineseDevice is for the 13-digit numbers of machines' SIM cards, which the library lacks.
func isChineseDevice(number string) bool {
	return len(number) == len("+861440012345678") && (strings.HasPrefix(number, "+8614") || strings.HasPrefix(number, "+861064"))
}

// Province is a province, region or municipality of mainland China; 0 is none.
type Province uint8

var provinces = []names{
	{}, {"Anhui", "安徽"}, {"Beijing", "北京"}, {"Chongqing", "重庆"}, {"Fujian", "福建"}, {"Gansu", "甘肃"},
	{"Guangdong", "广东"}, {"Guangxi", "广西"}, {"Guizhou", "贵州"}, {"Hainan", "海南"}, {"Hebei", "河北"},
	{"Heilongjiang", "黑龙江"}, {"Henan", "河南"}, {"Hubei", "湖北"}, {"Hunan", "湖南"},
	{"Inner Mongolia", "内蒙古"}, {"Jiangsu", "江苏"}, {"Jiangxi", "江西"}, {"Jilin", "吉林"},
	{"Liaoning", "辽宁"}, {"Ningxia", "宁夏"}, {"Qinghai", "青海"}, {"Shaanxi", "陕西"}, {"Shandong", "山东"},
	{"Shanghai", "上海"}, {"Shanxi", "山西"}, {"Sichuan", "四川"}, {"Tianjin", "天津"}, {"Tibet", "西藏"},
	{"Xinjiang", "新疆"}, {"Yunnan", "云南"}, {"Zhejiang", "浙江"},
}

func (p Province) String() string { return provinces[p].english }

// UnmarshalText is ParseProvince.
func (p *Province) UnmarshalText(name []byte) (err error) {
	*p, err = ParseProvince(string(name))
	return err
}

// ParseProvince reads an English name, or a Chinese one with or without its suffix.
func ParseProvince(name string) (Province, error) {
	i := slices.IndexFunc(provinces[1:], func(p names) bool {
		return strings.EqualFold(name, p.english) || strings.HasPrefix(name, p.chinese)
	})
	if i < 0 {
		return 0, fmt.Errorf("%q is not a Chinese province; write it like Guangdong or 广东", name)
	}
	return Province(i + 1), nil
}

// ProvinceOf returns the province in which a normal mobile number was issued.
func ProvinceOf(number string) Province {
	if !isChineseMobile(number) {
		return 0
	}
	return Province(recall(provinceMemo[:], number, len("861380013"), func(n *phonenumbers.PhoneNumber) uint16 {
		// A number that the table lacks has no province, which is the zero value.
		place, _ := phonenumbers.GetGeocodingForNumber(n, "zh")
		province, _ := ParseProvince(place)
		return uint16(province)
	}))
}
