"""The states and countries whose law a contract may choose."""

from clausebook.text.patterns import lazy

_US = (
    "Alabama, Alaska, Arizona, Arkansas, California, Colorado, Connecticut, Delaware, District of Columbia, "
    "Florida, Georgia, Hawaii, Idaho, Illinois, Indiana, Iowa, Kansas, Kentucky, Louisiana, Maine, Maryland, "
    "Massachusetts, Michigan, Minnesota, Mississippi, Missouri, Montana, Nebraska, Nevada, New Hampshire, "
    "New Jersey, New Mexico, New York, North Carolina, North Dakota, Ohio, Oklahoma, Oregon, Pennsylvania, "
    "Puerto Rico, Rhode Island, South Carolina, South Dakota, Tennessee, Texas, Utah, Vermont, Virginia, "
    "Washington, West Virginia, Wisconsin, Wyoming"
)
_PROVINCES = (
    "Alberta, British Columbia, Manitoba, New Brunswick, Newfoundland and Labrador, Nova Scotia, Ontario, "
    "Quebec, Québec, Saskatchewan, New South Wales, Queensland, South Australia, Tasmania, Victoria, "
    "Western Australia, Northern Territory, Australian Capital Territory, Prince Edward Island, "
    "England and Wales, England, Scotland, Northern Ireland, Hong Kong, Macau, Dubai"
)
_COUNTRIES = (
    "Argentina, Australia, Austria, Bahamas, Belgium, Bermuda, Brazil, British Virgin Islands, Canada, "
    "Cayman Islands, Chile, China, People's Republic of China, Colombia, Cyprus, Czech Republic, "
    "Denmark, Egypt, Estonia, Finland, France, Germany, Greece, Guernsey, Hungary, Iceland, India, "
    "Indonesia, Ireland, Israel, Italy, Japan, Jersey, Kenya, Korea, South Korea, Luxembourg, Malaysia, "
    "Malta, Mexico, Netherlands, New Zealand, Nigeria, Norway, Philippines, Poland, Portugal, Romania, "
    "Russia, Saudi Arabia, Singapore, South Africa, Spain, Sweden, Switzerland, Taiwan, Thailand, Turkey, "
    "Ukraine, United Arab Emirates, United Kingdom, United States, Vietnam, Bahrain, Bangladesh, Bulgaria, "
    "Costa Rica, Croatia, Ghana, Gibraltar, Isle of Man, Kuwait, Latvia, Liechtenstein, Lithuania, Mauritius, "
    "Morocco, Oman, Pakistan, Panama, Peru, Qatar, Slovakia, Slovenia, Sri Lanka, Uruguay"
)
ADJECTIVES = {
    "english": "England", "scots": "Scotland", "scottish": "Scotland", "irish": "Ireland",
    "german": "Germany", "french": "France", "swiss": "Switzerland", "dutch": "Netherlands",
    "belgian": "Belgium", "austrian": "Austria", "italian": "Italy", "spanish": "Spain",
    "portuguese": "Portugal", "swedish": "Sweden", "danish": "Denmark", "norwegian": "Norway",
    "finnish": "Finland", "polish": "Poland", "russian": "Russia", "israeli": "Israel", "indian": "India",
    "chinese": "China", "japanese": "Japan", "korean": "Korea", "australian": "Australia",
    "canadian": "Canada", "mexican": "Mexico", "brazilian": "Brazil", "south african": "South Africa",
    "singaporean": "Singapore", "malaysian": "Malaysia", "czech": "Czech Republic", "turkish": "Turkey",
}  # fmt: skip
FEDERATIONS = frozenset({"United States", "Canada", "Australia", "United Kingdom"})
"""Named beside one of their own states, they are not the answer."""

NAMES = {name.lower(): name for name in f"{_US}, {_PROVINCES}, {_COUNTRIES}".split(", ")}
NAMES |= {
    "prc": "People's Republic of China",
    "england & wales": "England and Wales",
    "peoples republic of china": "People's Republic of China",
}
PLACE = lazy(rf"\b(?:{'|'.join(sorted([*NAMES, *ADJECTIVES], key=len, reverse=True))})\b")

CHINESE_PLACE = lazy(
    "(?:中华人民共和国|中国)?(?:香港|澳门)(?:特别行政区)?|中华人民共和国|中国(?:大陆|内地)?|台湾|中华民国"
    "|英格兰[及和与]威尔士|英格兰|(?:纽约|加利福尼亚|特拉华|[得德]克萨斯|华盛顿|加)州|新加坡|日本国?|韩国"
    "|[英美德法泰]国|瑞士|瑞典|荷兰|澳大利亚|加拿大|开曼群岛|英属维尔京群岛|马来西亚|俄罗斯|意大利|印度|越南"
)
