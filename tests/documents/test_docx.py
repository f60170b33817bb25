from zipfile import ZipFile

import pytest

from clausebook.documents.document import ReadOptions
from clausebook.documents.formats import read
from clausebook.errors import UnreadableError
from clausebook.text.numbers import written
from clausebook.text.passages import clause_at, passages
from tests.documents.word import level, numbering, p, r, table, write_docx

LEGAL = (level(0, "%1."), level(1, "%1.%2"), level(2, "(%3)", "lowerLetter"))


@pytest.fixture
def word(tmp_path):
    return lambda body, **parts: read(write_docx(tmp_path / "deal.docx", body, **parts))


def field(instruction, result="", data=""):
    return (
        f'<w:r><w:fldChar w:fldCharType="begin">{data and f"<w:ffData>{data}</w:ffData>"}</w:fldChar></w:r>'
        f'{instruction}<w:r><w:fldChar w:fldCharType="separate"/></w:r>{r(result)}'
        '<w:r><w:fldChar w:fldCharType="end"/></w:r>'
    )


def control(content, properties=""):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def numbers(document):
    return [line.removesuffix("x").strip() for line in document.text.split("\n\n")]


def listed(*places):
    return "".join(p("x", place) for place in places)


def test_redline_is_read_as_accepted_and_noted(word):
    change = f"<w:del><w:r><w:delText>30</w:delText></w:r></w:del><w:ins>{r('60')}</w:ins>"
    document = word(p(r("The term is ") + change + r(" days.")))
    assert document.text == "The term is 60 days."
    assert "tracked changes" in document.notes[0]


def test_clean_file_has_no_notes_and_no_pages(word):
    document = word(p(r("One.") + '<w:r><w:br w:type="page"/><w:lastRenderedPageBreak/></w:r>') + p("Two."))
    assert (document.text, document.notes, document.pages) == ("One.\n\nTwo.", (), None)
    assert document.page_at(7) is None


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (f"<w:moveFrom>{r('here')}</w:moveFrom><w:moveTo>{r('there')}</w:moveTo>", "there"),
        (f"<w:ins><w:del>{r('30')}</w:del>{r('45')}</w:ins>", "45"),
        (r("secret", "<w:vanish/>") + r("shown", '<w:vanish w:val="0"/>'), "shown"),
        (r("30", "<w:strike/>") + r("60"), "60"),
        (r("Norwood Ltd", "<w:caps/>"), "NORWOOD LTD"),
        (control(r("1 May 2031")), "1 May 2031"),
        (control(r("Enter a date"), "<w:showingPlcHdr/>"), "[Enter a date]"),
        (f'<w:fldSimple w:instr="REF party">{r("Norwood")}</w:fldSimple>', "Norwood"),
        (field("<w:r><w:instrText>REF x</w:instrText></w:r>", "4.2"), "4.2"),
        (field(field("", "inner"), "outer"), "outer"),
        (f"<w:smartTag>{r('Leeds')}</w:smartTag><w:hyperlink>{r(' office')}</w:hyperlink>", "Leeds office"),
        (field("", data="<w:checkBox><w:default w:val='0'/><w:checked/></w:checkBox>"), "☒"),
        (field("", data="<w:checkBox><w:default w:val='1'/><w:checked w:val='0'/></w:checkBox>"), "☐"),
        (control(r("X"), '<w14:checkbox><w14:checked w14:val="1"/></w14:checkbox>'), "☒"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FE"/><w:sym w:font="Wingdings" w:char="A8"/></w:r>', "☒☐"),
        (
            field(
                "",
                data="<w:ddList><w:result w:val='1'/><w:listEntry w:val='Ohio'/><w:listEntry w:val='Utah'/>"
                "</w:ddList>",
            ),
            "Utah",
        ),
        (r("non") + "<w:r><w:noBreakHyphen/></w:r>" + r("exclu\xadsive"), "non-exclusive"),
        (r("    ", '<w:u w:val="single"/>'), "______"),
        (r("    ", '<w:u w:val="single"/>') + r("青禾公司", '<w:u w:val="single"/>'), "青禾公司"),
    ],
)
def test_runs_are_read_as_word_shows_them(word, content, shown):
    assert word(p(r("Value: ") + content)).text == f"Value: {shown}"


def test_text_hidden_by_an_inherited_style_is_left_out(word):
    styles = (
        '<w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:styleId="Guidance"><w:basedOn w:val="Secret"/></w:style>'
    )
    body = p("Aim for 90 days.", properties='<w:pStyle w:val="Guidance"/>')
    body += p(r("Pay in 30 days.") + r(" Or 90.", '<w:rStyle w:val="Guidance"/>'))
    assert word(body, styles=styles).text == "Pay in 30 days."


def test_comments_are_not_mixed_in(word):
    body = p(r("Pay in 30 days.") + '<w:r><w:commentReference w:id="1"/></w:r>')
    assert word(body, comments=f'<w:comment w:id="1">{p("Try 90")}</w:comment>').text == "Pay in 30 days."


def test_deleted_paragraph_takes_no_number_and_a_deleted_mark_joins_two(word):
    gone = "<w:rPr><w:del/></w:rPr>"
    body = p(f"<w:del>{r('Old')}</w:del>", (1, 0), gone) + p("Pay in ", (1, 0), gone) + p("30 days.", (1, 0))
    assert word(body + p("Law", (1, 0)), numbering=numbering(*LEGAL)).text == "1. Pay in 30 days.\n\n2. Law"


def test_automatic_numbers_give_the_citation(word):
    body = p("Ending", (1, 0)) + p("Either party may end this.", (1, 1)) * 3
    body += p("for breach; or", (1, 2)) + p("on notice.", (1, 2))
    document = word(body, numbering=numbering(level(0, "%1.", start=12), *LEGAL[1:]))
    assert clause_at(passages(document.text), document.text.index("on notice")) == "12.3(b)"


def test_inner_levels_restart_and_lists_of_one_definition_go_on(word):
    body = listed((1, 0), (1, 1), (1, 2), (1, 1), (1, 2), (2, 0), (1, 1), (0, 0))
    assert numbers(word(body, numbering=numbering(*LEGAL))) == [
        "1.",
        "1.1",
        "(a)",
        "1.2",
        "(a)",
        "2.",
        "2.1",
        "",
    ]


def test_overrides_restart_once_and_redefine_a_level(word):
    second = (
        '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
        f'<w:lvlOverride w:ilvl="1">{level(1, "%2)", "upperRoman")}</w:lvlOverride>'
    )
    document = word(listed((1, 0), (2, 0), (2, 1), (2, 0)), numbering=numbering(*LEGAL, second=second))
    assert numbers(document) == ["1.", "7.", "I)", "8."]


def test_level_that_never_restarts_and_legal_figures(word):
    levels = (
        level(0, "Article %1", "upperRoman"),
        level(1, "%1.%2", more='<w:lvlRestart w:val="0"/><w:isLgl/>'),
    )
    document = word(listed((1, 0), (1, 1), (1, 0), (1, 1)), numbering=numbering(*levels))
    assert numbers(document) == ["Article I", "1.1", "Article II", "2.2"]


def test_format_none_draws_no_number_but_restarts_the_next_level(word):
    levels = level(0, "%1", "none"), level(1, "%1%2.")
    assert numbers(word(listed((1, 0), (1, 1)) * 2, numbering=numbering(*levels))) == ["", "1.", "", "1."]


def test_numbers_come_through_styles(word):
    styles = (
        '<w:style w:styleId="H1"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
        '<w:style w:styleId="H2"><w:basedOn w:val="H1"/><w:pPr><w:numPr><w:ilvl w:val="1"/></w:numPr></w:pPr>'
        '</w:style><w:style w:styleId="Mine"><w:basedOn w:val="H2"/></w:style>'
    )
    body = "".join(p("x", properties=f'<w:pStyle w:val="{name}"/>') for name in ("H1", "H2", "Mine"))
    body += p("x", (0, 0), '<w:pStyle w:val="H1"/>')
    levels = level(0, "%1.", more='<w:pStyle w:val="H1"/>'), LEGAL[1]
    assert numbers(word(body, styles=styles, numbering=numbering(*levels))) == ["1.", "1.1", "1.2", ""]


def test_chinese_counting_gives_the_citation(word):
    body = p("双方应当诚信履约。", (1, 0)) * 4 + p("乙方应当保密。", (1, 0))
    document = word(body, numbering=numbering(level(0, "第%1条", "chineseCountingThousand")))
    assert clause_at(passages(document.text), document.text.index("保密")) == "第五条"


@pytest.mark.parametrize(
    ("number", "form", "label"),
    [
        (10, "chineseCounting", "十"),
        (21, "chineseCounting", "二十一"),
        (105, "chineseCountingThousand", "一百零五"),
        (12, "chineseLegalSimplified", "壹拾贰"),
        (2, "ideographTraditional", "乙"),
        (28, "lowerLetter", "bb"),
        (49, "upperRoman", "XLIX"),
        (12, "ordinal", "12th"),
        (20, "ordinalText", "Twentieth"),
        (42, "cardinalText", "Forty-two"),
        (3, "decimalZero", "03"),
    ],
)
def test_number_formats(number, form, label):
    assert written(number, form) == label


def test_tables_come_in_reading_order_with_merged_cells_once(word):
    first, covered = (f"<w:tcPr><w:vMerge {how}/></w:tcPr>{p('Fees')}" for how in ('w:val="restart"', ""))
    body = table([first, "£100"], [covered, table(["Late", "£5"], ["Very late", "£9"])], ["Law", "Wales"])
    assert word(body).text == "Fees\t£100\n\nLate\t£5\n\nVery late\t£9\n\nLaw\tWales"


def test_deleted_row_is_left_out(word):
    body = table(["Fee", "£1"], ["Fee", "£2"]).replace("<w:tr>", "<w:tr><w:trPr><w:del/></w:trPr>", 1)
    assert word(body).text == "Fee\t£2"


def test_text_box_is_read_once_and_breaks_no_sentence(word):
    box = f"<w:drawing><w:txbxContent>{p('Order 77')}</w:txbxContent></w:drawing>"
    both = f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    body = p(r("Pay in ") + f"<w:r>{both}</mc:AlternateContent></w:r>" + r("30 days."))
    assert word(body).text == "Pay in 30 days.\n\nOrder 77"


def test_footnote_follows_its_paragraph(word):
    body = p(r("The fee is £100") + '<w:r><w:footnoteReference w:id="5"/></w:r>' + r(".")) + p("Next.")
    document = word(body, footnotes=f'<w:footnote w:id="5">{p("Before tax.")}</w:footnote>')
    assert document.text == "The fee is £100[1].\n\n[1] Before tax.\n\nNext."


def test_header_and_footer_are_read_once_without_page_numbers(word):
    section = '<w:sectPr><w:headerReference r:id="header"/><w:footerReference r:id="footer"/></w:sectPr>'
    body = p("Terms.", properties=section) + section
    document = word(body, header=p("Contract 77"), footer=p("Private") + p("Page 1 of 3"))
    assert document.text == "Contract 77\n\nTerms.\n\nPrivate"


def test_embedded_html_is_merged_in(tmp_path):
    path = write_docx(tmp_path / "a.docx", p("Terms") + '<w:altChunk r:id="chunk"/>')
    with ZipFile(path) as source, ZipFile(tmp_path / "b.docx", "w") as copy:
        copy.writestr("word/document.xml", source.read("word/document.xml"))
        namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
        chunk = '<Relationship Id="chunk" Type="aFChunk" Target="c.html"/>'
        copy.writestr(
            "word/_rels/document.xml.rels", f'<Relationships xmlns="{namespace}">{chunk}</Relationships>'
        )
        copy.writestr("word/c.html", "<p>Pay in <b>30</b> days.")
    assert read(tmp_path / "b.docx").text == "Terms\n\nPay in 30 days."


def test_file_that_unpacks_past_the_limit_is_refused(tmp_path):
    path = write_docx(tmp_path / "big.docx", p("a" * 1_100_000))
    with pytest.raises(UnreadableError, match=r"^big\.docx unpacks to more than the limit of 1 MB"):
        read(path, ReadOptions(max_unpacked_mb=1))


def test_nesting_is_read_to_the_limit_and_refused_past_it(word):
    nested = [p("Core")]
    for _ in range(100):
        nested.append(table([nested[-1]]))
    assert word(nested[80]).text == "Core"
    with pytest.raises(UnreadableError, match="nested deeper than the limit"):
        word(nested[100])


def test_section_shows_the_first_page_header_that_it_inherits(word):
    first = '<w:sectPr><w:headerReference w:type="first" r:id="header"/></w:sectPr>'
    body = p("Terms.", properties=first)
    assert word(body + "<w:sectPr/>", header=p("Contract 77")).text == "Terms."
    assert (
        word(body + "<w:sectPr><w:titlePg/></w:sectPr>", header=p("Contract 77")).text
        == "Contract 77\n\nTerms."
    )


def number_field(instruction):
    marks = [f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "end")]
    return f"<w:r><w:instrText> {instruction} </w:instrText></w:r>".join(marks)


def test_autonumlgl_follows_the_headings(word):
    body = "".join(
        p(number_field(code) + r("Law"), properties=f'<w:pStyle w:val="Heading{depth}"/>')
        for depth, code in (
            (1, "AUTONUMLGL"),
            (2, "AUTONUMLGL \\e"),
            (2, "AUTONUMLGL"),
            (1, "AUTONUMLGL"),
            (2, "AUTONUMLGL"),
        )
    )
    assert word(body).text.split("\n\n") == ["1. Law", "1.1 Law", "1.2. Law", "2. Law", "2.1. Law"]


def test_listnum_counts_in_its_own_list_or_below_its_paragraphs_number(word):
    codes = ["LegalDefault \\l 1 \\s 4", "LegalDefault \\l 2", "", "NumberDefault \\l 5"]
    body = "".join(p(f'<w:fldSimple w:instr="LISTNUM {code}"/>' + r(" Fees")) for code in codes)
    assert word(body).text.split("\n\n") == ["4. Fees", "4.1. Fees", "4.2. Fees", "(a) Fees"]
    items = r("Pay ") + number_field("LISTNUM") + r(" fees and ") + number_field("LISTNUM") + r(" costs.")
    levels = numbering(level(0, "%1."), level(1, "(%2)", "lowerLetter"))
    assert word(p(items, (1, 0)) * 2, numbering=levels).text.split("\n\n") == [
        f"{at}. Pay (a) fees and (b) costs." for at in (1, 2)
    ]


@pytest.mark.parametrize("up", ['<w:vertAlign w:val="superscript"/>', '<w:position w:val="8"/>'])
def test_raised_mark_is_no_digit(word, up):
    runs = (
        r("Pay $48,000")
        + r("1", up)
        + r("2", up)
        + r(" on the 3")
        + r("rd", up)
        + r(" for 80 m")
        + r("2", up)
    )
    assert word(p(runs)).text == "Pay $48,000[12] on the 3rd for 80 m²"


def test_white_or_minute_text_is_left_out_unless_it_shows(word):
    white, shade = '<w:color w:val="FFFFFF"/>', '<w:shd w:val="clear" w:fill="1F3864"/>'
    document = word(p(r("Pay") + r("$95,000", white) + r("$9", '<w:sz w:val="2"/>') + r("$48,000.")))
    assert (document.text, document.notes) == ("Pay $48,000.", ("It has hidden text, which was left out.",))
    shown = table([f"<w:tcPr>{shade}</w:tcPr>" + p(r("Fee", white))]) + p(r("Law", white), properties=shade)
    document = word(shown + p(r("Term", white + shade)))
    assert (document.text, document.notes) == ("Fee\n\nLaw\n\nTerm", ())


@pytest.mark.parametrize(
    ("look", "shown"),
    [
        ('<w:highlight w:val="black"/>', "███████ "),
        ('<w:color w:val="1F3864"/><w:shd w:val="clear" w:fill="1f3864"/>', "███████ "),
        ('<w:shd w:val="clear" w:fill="000000"/>', "$95,000 "),
        ('<w:color w:val="000000" w:themeColor="background1"/>', ""),
        ("<w14:textFill><w14:noFill/></w14:textFill>", ""),
    ],
)
def test_words_in_the_colour_of_what_is_behind_them_are_not_read(word, look, shown):
    assert word(p(r("Pay ") + r("$95,000", look) + r(" now."))).text == f"Pay {shown}now."
