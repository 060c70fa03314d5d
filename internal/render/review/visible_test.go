package review_test

import (
	"encoding/json"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/render/review"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

func TestEveryInvisibleCharacterIsSpelledOut(t *testing.T) {
	ranges := [][2]rune{
		// Unicode's Default_Ignorable_Code_Point.
		{0xAD, 0xAD}, {0x34F, 0x34F}, {0x61C, 0x61C}, {0x115F, 0x1160}, {0x17B4, 0x17B5}, {0x180B, 0x180F},
		{0x200B, 0x200F}, {0x202A, 0x202E}, {0x2060, 0x206F}, {0x3164, 0x3164}, {0xFE00, 0xFE0F}, {0xFEFF, 0xFEFF},
		{0xFFA0, 0xFFA0}, {0xFFF0, 0xFFF8}, {0x1BCA0, 0x1BCA3}, {0x1D173, 0x1D17A}, {0xE0000, 0xE0FFF},
		// Controls, spaces, separators, blanks and private use.
		{0, 8}, {0xB, 0x1F}, {0x7F, 0xA0}, {0x2000, 0x200A}, {0x2028, 0x2029}, {0x3000, 0x3000}, {0x2800, 0x2800},
		{0xFFF9, 0xFFFC}, {0xE000, 0xE001},
	}
	for _, span := range ranges {
		for r := span[0]; r <= span[1]; r++ {
			text := "a" + string(r) + "b"
			shown := review.Visible(text)
			if shown[1] != '\\' {
				t.Fatalf("%U is not spelled out", r)
			}
			var read string
			testkit.Must(t, json.Unmarshal([]byte(`"`+shown+`"`), &read))
			testkit.Equal(t, read, text)
		}
	}
}

func TestOrdinaryTextStaysAsItIs(t *testing.T) {
	const text = "a b\tc\nd\r\ne\u0301 é 日本語 한국어 עברית हिन्दी 🙂"
	testkit.Equal(t, review.Visible(text), text)
}
