"""A fictional contract in each language, and amendments to them."""

PARTIES = 'Quillfeather Stores LLC ("Buyer") and {} ("Supplier")'
SUPPLIER = "Birchwood Tools, Inc."


def base(supplier=SUPPLIER, title="Supply Agreement", day="January 1, 2025"):
    return (
        f"{title.upper()}\n\nThis {title} is effective as of {day} between {PARTIES.format(supplier)}.\n\n"
        "1. Term. The initial term of this Agreement is two (2) years, ending on December 31, 2026.\n\n"
        "2. Renewal. This Agreement renews automatically for successive one-year terms unless either party gives "
        "ninety (90) days' notice before the end of the term.\n\n"
        "3. Payment. Buyer shall pay within 30 days.\n\n"
        "4. Price. The total price is $90,000.\n\n"
        "5. Law. This Agreement is governed by the laws of Oregon.\n"
    )


SERVICES = (
    "SERVICES AGREEMENT\n\n"
    f"This Services Agreement is effective as of January 1, 2025 between {PARTIES.format(SUPPLIER)}."
    "\n\n1. Term. The term of this Agreement is three (3) years, commencing on the Effective Date.\n\n"
    "2. Termination. Either party may terminate this Agreement without cause on thirty (30) days' written notice.\n\n"
    "3. Fees. Buyer shall pay a fee of $4,000 per month.\n"
)


def amendment(
    body,
    number=1,
    day="March 1, 2026",
    supplier=SUPPLIER,
    recites="Supply Agreement dated January 1, 2025",
    title=None,
):
    return (
        f"{title or f'AMENDMENT NO. {number}'}\n\n"
        f"This document is effective as of {day} between {PARTIES.format(supplier)}.\n\n"
        f'Buyer and Supplier are parties to the {recites} (the "Agreement"). They agree as follows:\n\n{body}\n\n'
        "Except as amended here, the Agreement remains in full force.\n"
    )


CHINESE = (
    "设备维护合同\n\n甲方：青屿茶业有限公司\n\n乙方：拾光机电有限公司\n\n"
    "第一条 本合同有效期自2025年1月1日起至2026年12月31日止。\n\n"
    "第二条 合同期满前90日内任何一方未书面通知不再续约的，本合同自动续期一年。\n\n"
    "第三条 合同总价为人民币90,000元。\n\n签订日期：2024年12月20日\n"
)


def chinese_amendment(body, title="补充协议"):
    return (
        f"{title}\n\n甲方：青屿茶业有限公司\n\n乙方：拾光机电有限公司\n\n"
        f"鉴于双方于2024年12月20日签订了《设备维护合同》（以下简称“原合同”），现达成如下协议：\n\n{body}\n\n"
        "本协议自2026年3月1日起生效，原合同其他条款不变。\n"
    )
