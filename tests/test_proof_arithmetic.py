import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from program.proof.arithmetic import wrong_sum
from program.proof.numbers import find_numbers

RIGHT = """
She divides: 18 ÷ 4 = 4.5.
The eggs cost 12 × $0.25 = $3.
So 330 ÷ 300 × 100 = 110.
The rise is (84 − 80) ÷ 80 = 5%.
The rise is (84 - 80) / 80 x 100 = 5%.
Nine volts divided by 3 ohms gives 3 amperes.
I = 9 V / 4.5 Ω = 2 A
10 ÷ 3 = 3.33
20 ÷ 3 = 6.66
20 ÷ 3 is about 7.
6 V ÷ 2000 Ω = 3 mA
4 × 30 minutes = 2 hours
4 × 25 cents = $1
20% of 150 is 30.
$50 + 10% = $55
Subtract 4 from 10 to get 6.
7 ÷ 2 = 3 remainder 1
2x + 3 = 7
x + 2 + 3 = 9
2 + 3 = 5 × 2 = 10
3 × 4 + 2 × 5 = 12 + 10 = 22
5² = 25
1,200 + 300 = 1,500
2 × 3 million = 6 million
98 × 51 is about 5,000.
The total is right (6 + 2 = 8).
6 + 2 = 8 (3 more than before)
Pages 3-9 are 7 pages.
The years 1765-1766 are 2 years.
A 3 x 4 grid is 3 cells wide.
1/2 is one half.
The shop is open 24/7 and is 3 km away.
Take it 3 times a day, which is 21 pills a week.
1/2 + 1/4 = 3/4
3 − 5 = −2
3 × 10^8 = 300,000,000
9:30 + 45 minutes = 10:15
5 ÷ 0 = 1
1 + 1 = 10 in binary.
2 + 2 is not 5.
1 hour + 30 minutes = 90 minutes
2 m + 50 cm = 2.5 m
"""
WRONG = """
She divides: 18 ÷ 4 = 6.
18 ÷ 6 = 4
The eggs cost 12 × $0.25 = $4.
So 330 ÷ 300 × 100 = 120.
The rise is (84 − 80) ÷ 80 = 8%.
Nine volts divided by 3 ohms gives 27 amperes.
I = 9 V / 4.5 Ω = 20 A
Two plus two is five.
20% of 150 is 45.
Multiply 6 by 7 to get 48.
Subtract 4 from 10 to get 14.
3 × 4 + 2 × 5 = 12 + 10 = 24
The total is wrong (6 + 2 = 9).
6 + 2 = 9 (3 more than before)
3 bags × $4 each = $15
55 - 50 = 15
100 + 51 = 150
12 ÷ 8 = 2
`7 * 8 = 54`
"""


@pytest.mark.parametrize("text", RIGHT.strip().splitlines())
def test_right_sums_and_other_uses_of_numbers_pass(text):
    assert wrong_sum(text) is None


@pytest.mark.parametrize("text", WRONG.strip().splitlines())
def test_wrong_sums_are_found(text):
    assert wrong_sum(text).pattern == "wrong_arithmetic"


def test_the_reason_gives_the_right_result():
    assert wrong_sum("So 18 ÷ 4 = 6 amperes.").reason == "18 ÷ 4 is 4.5, not 6."


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(2, 999), st.integers(2, 999), st.sampled_from(["+", "plus", "×", "times"]), st.integers(1, 9))
def test_only_the_true_result_passes(a, b, sign, error):
    result = a + b if sign in ("+", "plus") else a * b
    assert wrong_sum(f"So {a} {sign} {b} equals {result:,}.") is None
    assert wrong_sum(f"So {a} {sign} {b} equals {result + error:,}.")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([*"0179.,+-×/^=%()$ ", "9" * 400, " is ", "two "]), max_size=20).map("".join))
def test_any_jumble_of_signs_gets_an_answer(text):
    fault = wrong_sum(text)
    assert fault is None or fault.reason


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("fifteen hundred troops", [1500]),
        ("two hundred and fifty-six", [256]),
        ("$1.5m and 20m of rope", [1_500_000, 20]),
        ("from 10-20, at -5°C", [10, 20, -5]),
        ("£60,000, 17 percent", [60_000, 17]),
    ],
)
def test_numbers_are_read_in_digits_and_words(text, expected):
    assert [number.value for number in find_numbers(text)] == expected
