"""Short fictional contracts of many kinds. A field that is not listed must have no value."""

import pytest

from tests.extractors.offline.fields.cases import KEY_TERMS, case_of

CONTRACTS = {
    "employment": (
        """\
合同编号：LD-2023-118
劳 动 合 同 书
甲方（用人单位）：苏州云杉精密电子有限公司
法定代表人：赵一鸣
乙方（劳动者）：林晓雯    性别：女
身份证号码：略
根据《中华人民共和国劳动法》《中华人民共和国劳动合同法》，甲乙双方经平等协商同意，自愿签订本合同。
一、合同期限
本合同为固定期限劳动合同，自2023年9月1日起至2026年8月31日止，其中试用期自2023年9月1日起至
2023年11月30日止，共3个月。
二、劳动报酬
乙方月工资为人民币12,000元，试用期工资为9,600元。
三、解除
乙方提前三十日以书面形式通知甲方，可以解除本合同。乙方在试用期内提前三日通知甲方，可以解除本合同。
四、竞业限制期限为离职后二年。
甲方（盖章）：        乙方（签字）：
2023年8月25日          2023年8月25日
""",
        {
            "title": "劳动合同书",
            "party_b": "林晓雯",
            "effective_date": "2023-09-01",
            "expiry_date": "2026-08-31",
            "term": "P3Y",
            "notice_period": "P30D",
        },
    ),
    "secrecy": (
        """\
保密协议
本保密协议（“本协议”）由以下双方于2024年5月20日（“生效日”）在上海市签署：
（1）星澜生物医药（上海）有限公司，一家依据中国法律设立的有限责任公司，注册地址为上海市浦东新区某路1号（“
披露方”）；及
（2）北京远岫投资管理有限公司，一家依据中国法律设立的有限责任公司（“接收方”）。
鉴于双方拟就潜在交易进行磋商，达成协议如下：
1. 本协议自生效日起生效，有效期2年。接收方的保密义务在本协议终止后继续有效3年。
2. 本协议受中华人民共和国法律管辖并依其解释。争议应提交新加坡国际仲裁中心仲裁。
""",
        {
            "title": "保密协议",
            "party_b": "北京远岫投资管理有限公司",
            "effective_date": "2024-05-20",
            "expiry_date": "2026-05-19",
            "term": "P2Y",
            "governing_law": "中华人民共和国",
        },
    ),
    "sale": (
        """\
产品购销合同
供方：河北铁岭山钢管有限公司          合同编号：2024-77
需方：天津滨河建设工程有限公司        签订时间：2024年6月12日
一、产品名称、数量、金额
名称\t数量\t单价\t金额
镀锌钢管\t100吨\t4,500元\t450,000元
合计人民币金额（大写）：肆拾伍万元整
二、交货时间：2024年7月15日前。
三、结算方式：合同签订后3日内预付30%即135,000元。
四、本合同有效期限：2024年6月12日至2024年12月31日。
五、解决纠纷方式：按《民法典》执行。
""",
        {
            "title": "产品购销合同",
            "party_b": "河北铁岭山钢管有限公司",
            "effective_date": "2024-06-12",
            "expiry_date": "2024-12-31",
            "contract_value": {"amount": 450000, "currency": "CNY"},
        },
    ),
    "licence": (
        """\
软件许可及服务协议
许可方（甲方）：深圳市蓝鲸数据股份有限公司
被许可方（乙方）：广州南屿医院
第一条 许可期限
1.1 许可期限为36个月，自系统验收合格之日起计算。
1.2 除非任何一方在期限届满前至少60天书面通知对方不再续约，否则本协议将自动续展，每次续展期限为12个月
。
第二条 费用
2.1 乙方应向甲方支付的许可费总计为人民币（大写）捌拾陆万肆仟元整（小写：¥864,000.00），该金额
已含税。
2.2 每年维护费为人民币5万元。
第三条 本协议的签订、履行、解释及争议解决均适用中华人民共和国（为本协议之目的，不包括香港、澳门和台湾地区）
法律。
第四条 本协议经双方法定代表人或授权代表签字并加盖公章后生效。
甲方（盖章）：深圳市蓝鲸数据股份有限公司
日期：2025年1月6日
乙方（盖章）：广州南屿医院
日期：2025年1月8日
""",
        {
            "title": "软件许可及服务协议",
            "party_b": "广州南屿医院",
            "effective_date": "2025-01-08",
            "term": "P36M",
            "renewal_term": "P12M",
            "notice_period": "P60D",
            "governing_law": "中华人民共和国",
            "contract_value": {"amount": 864000, "currency": "CNY"},
        },
    ),
    "loan": (
        """\
借款合同
甲方（出借人）：周启明，身份证号：略
乙方（借款人）：成都小满餐饮管理有限公司
丙方（保证人）：吴桂芳
第一条 借款金额：人民币（大写）贰佰万元整，（小写）¥2,000,000.00元。
第二条 借款期限：12个月，即从2024年3月15日起至2025年3月14日止。保证期间为借款期限届满之日起
三年。
第三条 年利率为6%。
第四条 本合同自各方签字盖章之日起生效。因本合同引起的争议，依照中华人民共和国法律处理。
签订日期：二零二四年三月十日
""",
        {
            "title": "借款合同",
            "party_b": "成都小满餐饮管理有限公司",
            "effective_date": "2024-03-10",
            "expiry_date": "2025-03-14",
            "term": "P12M",
            "governing_law": "中华人民共和国",
            "contract_value": {"amount": 2000000, "currency": "CNY"},
        },
    ),
    "traditional characters": (
        """\
房屋租賃合約
出租人（甲方）：陳大文
承租人（乙方）：明輝貿易有限公司
第一條 租賃期限為兩年，自2024年1月1日起至2025年12月31日止。
第二條 每月租金為港幣20,000元。
第三條 本合約受香港特別行政區法律管轄。
""",
        {
            "title": "房屋租賃合約",
            "party_b": "明輝貿易有限公司",
            "effective_date": "2024-01-01",
            "expiry_date": "2025-12-31",
            "term": "P2Y",
            "governing_law": "香港特別行政區",
        },
    ),
    "two languages": (
        """\
经销协议 DISTRIBUTION AGREEMENT
甲方 Party A：宁波海曙光电器有限公司 Ningbo Haishu Light Co., Ltd.
乙方 Party B：Nordlys Handel AS
1. 本协议有效期从2024.03.01到2025.02.28，到期后如双方无异议，则自动延续一年，以此类推
。
This Agreement is valid from 1 March 2024 to 28 February 2025.
2. 如一方要求终止本协议，须提前一个月以书面形式通知另一方。
3. 本协议适用中国法律。
""",
        {
            "title": "经销协议",
            "party_b": "Nordlys Handel AS",
            "effective_date": "2024-03-01",
            "expiry_date": "2025-02-28",
            "term": "P1Y",
            "renewal_term": "P1Y",
            "notice_period": "P1M",
            "governing_law": "中国",
        },
    ),
    "construction": (
        """\
建设工程施工合同
发包人（全称）：青州市临溪水务集团有限公司
承包人（全称）：中岳第三建筑工程有限公司
根据《中华人民共和国民法典》及有关法律规定，双方就泵站工程施工协商一致，共同达成如下协议：
一、合同工期
计划开工日期：2024年4月1日。计划竣工日期：2025年3月31日。工期总日历天数：365天。
二、签约合同价为：
人民币（大写）叁仟贰佰万元整（¥32000000元）；其中：安全文明施工费：人民币（大写）陆拾万元整（¥60
0000元）。
三、本合同于2024年3月18日签订。
四、本合同自双方签字盖章后生效。
""",
        {
            "title": "建设工程施工合同",
            "party_b": "中岳第三建筑工程有限公司",
            "effective_date": "2024-03-18",
            "contract_value": {"amount": 32000000, "currency": "CNY"},
        },
    ),
    "plain English": (
        """\
Consulting Services Agreement

Date: 3 February 2025

Between:
Northwind Advisory Ltd (company number 0123456), whose registered office is at 1 King Street, Leeds
("the Consultant")
and
Mr John O'Neill trading as Oak Joinery ("the Client")

1. Duration
1.1 The engagement starts on 10 February 2025 and lasts for six months.
1.2 After that it renews for three months at a time unless either of us gives one month's notice.
2. Fees
2.1 The Client will pay the Consultant £18,000 plus VA
T for the Services.
3. Law
3.1 The laws of Scotland apply.
""",
        {
            "title": "Consulting Services Agreement",
            "party_b": "Northwind Advisory Ltd",
            "effective_date": "2025-02-10",
            "expiry_date": "2025-08-09",
            "term": "P6M",
            "renewal_term": "P3M",
            "notice_period": "P1M",
            "governing_law": "Scotland",
            "contract_value": {"amount": 18000, "currency": "GBP"},
        },
    ),
    "two tenants": (
        """\
RESIDENTIAL LEASE
This Lease is made on January 5, 2025, between Maria Gonzalez ("Landlord") and Tom Becker and Ann
Becker (together, "Tenant").
1. TERM. The lease term begins on February 1, 2025 and ends on January 31, 2026.
2. RENT. Tenant shall pay $1,500 per month, for a total rent of $18,000. The security deposit is
$1,500.
3. NOTICE. Either party must give at least 60 days' notice of non-renewal.
4. This Lease shall be construed under Colorado law.
""",
        {
            "title": "RESIDENTIAL LEASE",
            "party_b": "Tom Becker",
            "effective_date": "2025-02-01",
            "expiry_date": "2026-01-31",
            "term": "P1Y",
            "notice_period": "P60D",
            "governing_law": "Colorado",
            "contract_value": {"amount": 18000, "currency": "USD"},
        },
    ),
}


LABELLED = [field for field in KEY_TERMS if any(field in expected for _, expected in CONTRACTS.values())]


@pytest.mark.parametrize("kind", CONTRACTS)
def test_a_whole_contract_gives_its_terms_and_no_others(kind):
    text, expected = CONTRACTS[kind]
    case = case_of(text)
    values = {field: case.finding(field).value for field in LABELLED}
    assert {field: value for field, value in values.items() if value is not None} == expected
