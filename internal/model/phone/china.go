package phone

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nyaruka/phonenumbers"
)

// The carriers of mainland China, which need no table of networks.
const (
	Mobile   Carrier = "mobile"
	Unicom   Carrier = "unicom"
	Telecom  Carrier = "telecom"
	Broadnet Carrier = "broadnet"
)

const chinaMCC = 460

type chineseCarrier struct {
	name    Carrier
	aliases []string
	// mncs are its networks. The first stands for its ranges.
	mncs []int
}

var chineseCarriers = []chineseCarrier{
	{Mobile, []string{"mobile", "移动", "cmcc"}, []int{0, 2, 4, 7, 8}},
	{Unicom, []string{"unicom", "联通", "cucc"}, []int{1, 6, 9}},
	{Telecom, []string{"telecom", "电信", "ctcc"}, []int{3, 5, 11}},
	{Broadnet, []string{"broadnet", "广电"}, []int{15}},
}

// ChineseOperators has the zero Operator, and then each carrier of mainland China. The positions are stored.
var ChineseOperators = func() []Operator {
	all := []Operator{{}}
	for _, c := range chineseCarriers {
		all = append(all, Operator{network(chinaMCC, c.mncs[0]), c.name, string(c.name)})
	}
	return all
}()

// chinesePosition finds a name such as "unicom", "China Unicom" or "中国联通" in ChineseOperators; 0 if it is not there.
func chinesePosition(name Carrier) int {
	short := strings.TrimPrefix(strings.TrimPrefix(name.Key(), "china"), "中国")
	return 1 + slices.IndexFunc(chineseCarriers, func(c chineseCarrier) bool { return slices.Contains(c.aliases, short) })
}

// IsChinese reports whether it names a carrier of mainland China.
func (c Carrier) IsChinese() bool { return chinesePosition(c) > 0 }

func chineseCarrierOf(n Network) Carrier {
	for _, c := range chineseCarriers {
		if n.MCC() == chinaMCC && slices.Contains(c.mncs, n.mnc()) {
			return c.name
		}
	}
	return NoCarrier
}

// OperatorOf returns the Chinese carrier that a normal number's range was assigned to, or the zero Operator.
func OperatorOf(number string) Operator {
	if !isChineseMobile(number) {
		return Operator{}
	}
	return ChineseOperators[memoized(carrierMemo[:], number, len("8613800"), func(n *phonenumbers.PhoneNumber) uint16 {
		// A number that the table lacks has no carrier, which is the zero value.
		name, _ := phonenumbers.GetCarrierForNumber(n, "en")
		return uint16(chinesePosition(Carrier(name)))
	})]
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

type names struct{ english, chinese string }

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
	return Province(provinceTable()[value(number[len("+861"):provinceDigits])])
}

// Chinese returns the province's name in Chinese.
func (p Province) Chinese() string { return provinces[p].chinese }
