import pytest

from clausebook.memory.redaction import mask


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Write to jane.roe+x@mail.example.com.", "Write to [email]."),
        ("邮箱是li_lei@example.cn，请联系", "邮箱是[email]，请联系"),
        ("Ring (415) 555-0134 or 415.555.0199.", "Ring [phone] or [phone]."),
        ("On +44 20 7946 0958, or 020 7946 0958", "On [phone], or [phone]"),
        ("Tel: 4155550134", "Tel: [phone]"),
        ("找王芳13800138000或010-12345678", "找王芳[phone]或[phone]"),
        ("手机：１３８００１３８０００。", "手机：[phone]。"),
        ("+86 138 0013 8000", "[phone]"),
        ("SSN 078-05-1120", "SSN [id]"),
        ("张三11010519491231002X已核验", "张三[id]已核验"),
        ("Passport no. E12345678", "Passport no. [id]"),
        ("信用代码91310000MA1FL0AB2C", "信用代码[id]"),
        ("IBAN GB82 WEST 1234 5698 7654 32 at", "IBAN [account] at"),
        ("Card 4111 1111 1111 1111 expires", "Card [account] expires"),
        ("汇至6222021234567890123。", "汇至[account]。"),
        ("账号：6222 0212 3456 7890 123", "账号：[account]"),
        (
            "account number is 12345678, sort code 12-34-56",
            "account number is [account], sort code [account]",
        ),
        ("Use sk-" + "abc123" * 4 + " there", "Use [key] there"),
        ("AKIA" + "ABCD1234" * 2, "[key]"),
        ("The password is hunter2!", "The password is [key]"),
        ("门户密码：tr0ub4dor，勿外传", "门户密码：[key]，勿外传"),
        ("api_key=abcdefgh", "api_key=[key]"),
        ("https://ann:pw@host.example/x", "https://[key]@host.example/x"),
    ],
)
def test_private_details_are_masked(text, masked):
    assert mask(text) == masked
    assert mask(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "From 2026-03-01 to 01.03.2027, in 2024 2025 2026, under clause 12.3.1, net 30.",
        "A fee of $13800138000, or USD 1,250,000.00, or 1 000 000 000 euros.",
        "合同总价为人民币13800000000元，自2026年3月1日起，编号HT-2026-0042。",
        "The password is confidential, and the account 30 days overdue. Call 2026-03-01 the start.",
        "A key employee holds a token amount on account 100000 dollars.",
    ],
)
def test_the_terms_of_a_deal_are_left_alone(text):
    assert mask(text) == text
