package phone

import (
	"regexp/syntax"
	"strconv"
)

// mobileStarts says, for 00 to 99, whether a country has mobile numbers that begin
// so. Later digits are not looked at, since ranges are assigned faster than tables follow.
type mobileStarts [100]bool

// findMobileStarts takes the library's pattern for a country's mobile numbers.
func findMobileStarts(pattern string) *mobileStarts {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		panic(err) // The patterns are compiled in.
	}
	program, _ := syntax.Compile(tree.Simplify()) // It has no way to fail.
	starts := new(mobileStarts)
	for i := range starts {
		starts[i] = canBegin(program, uint32(program.Start), strconv.Itoa(100 + i)[1:])
	}
	return starts
}

// canBegin reports whether digits can begin a match, which package regexp cannot say.
func canBegin(program *syntax.Prog, at uint32, digits string) bool {
	if digits == "" {
		return true
	}
	switch step := &program.Inst[at]; step.Op {
	case syntax.InstAlt, syntax.InstAltMatch:
		return canBegin(program, step.Out, digits) || canBegin(program, step.Arg, digits)
	case syntax.InstRune, syntax.InstRune1:
		return step.MatchRune(rune(digits[0])) && canBegin(program, step.Out, digits[1:])
	case syntax.InstNop, syntax.InstCapture:
		return canBegin(program, step.Out, digits)
	}
	return false
}

func (p *Plan) beginsAsMobile(national string) bool {
	return len(national) >= 2 && p.mobileStarts()[value(national[:2])]
}

// nationalMobile reports whether typed has the form of a mobile number as it is
// dialled within the country, and returns it without the trunk.
func (p *Plan) nationalMobile(typed string) (national string, ok bool) {
	digits, plus, err := Clean(typed)
	if err != nil || plus {
		return "", false
	}
	code, national := p.locate(digits)
	return national, code != "" && p.isWhole(national) && p.beginsAsMobile(national)
}
