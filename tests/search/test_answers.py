"""The current answer comes first, on a small campus with years of notices."""

from datetime import UTC, datetime

import pytest

from tests.corpus import SITE, Corpus, html, name_of

YEAR = datetime.now(UTC).year
OFFICE = "https://jwc.school.example/"
FORM = (
    "各单位要做好假期值班和安全保卫工作，离校前关闭门窗水电，检查实验室危险品的存放情况。"
    "留校学生须向辅导员登记，食堂和浴室照常开放，校车停运。遇有突发事件，请及时向总值班室报告。"
)
RULE = (
    "学生应当遵守课堂纪律，按时完成作业，不得无故旷课，不得扰乱教学秩序。"
    "违反本办法的，视情节轻重给予警告、记过或者留校察看处分，处分决定送达本人并存入档案。"
)


def page(title, body, day="", site="青山大学"):
    dated = f'<meta name="PubDate" content="{day}">' if day else ""
    return html(f"<article><h1>{title}</h1>{body}</article>", f"{title}-{site}", dated)


def holiday(year, title):
    text = f"学生于{year}年1月{10 + year % 9}日起放寒假，2月{year % 9 + 15}日返校。"
    return page(title, f"<p>{text}寒假放假期间，{FORM}</p>", f"{year}-01-01")


def link_list(title, entries):
    items = "".join(f'<li><a href="{url}">{text}</a> 2020-01-01</li>' for url, text in entries)
    return page(title, f"<ul>{items}</ul>")


def neighbour(number):
    links = '<p>上一条：<a href="/grant">关于评选国家奖学金的通知</a></p>'
    body = f"<p>第{number}周停水检修，请各楼提前储水，给大家带来不便敬请谅解。</p>{links}"
    return page(f"第{number}周停水通知", body, f"{YEAR - 1}-0{number}-01")


PAGES = {
    **{f"winter{y}": holiday(y, f"关于{y}年寒假放假的通知") for y in range(YEAR - 3, YEAR + 1)},
    "https://news.example/winter": holiday(YEAR, f"转发：关于{YEAR}年寒假放假的通知"),
    **{
        f"duty{y}": page("国庆节值班通知", f"<p>10月{y % 7 + 1}日{FORM[::-1]}</p>", f"{y}-09-20")
        for y in (YEAR - 3, YEAR - 1)
    },
    "rule-old": page(
        "学生违纪处分办法", f"<p>1996年5月1日通过</p><p>{RULE}违纪处分。</p>", "2023-01-01"
    ),
    "rule-new": page(
        "学生违纪处分办法", f"<p>2022年6月1日修订</p><p>{RULE}可以申诉。</p>", "2022-07-01"
    ),
    **{
        f"talk{n}": page(
            "学术报告预告", f"<p>第{n}场的主题是{topic}。</p>", f"{YEAR - 1}-03-{n + 1:02}"
        )
        for n, topic in enumerate(["量子计算", "宋代瓷器", "深海生物"])
    },
    OFFICE: html("<p>本处负责本科教学的运行与管理。</p>", "青山大学教务处"),
    **{
        f"{OFFICE}news{n}": page(
            f"教务处召开第{n}次会议",
            f"<p>教务处{n}，教务处的同志说，教务处很忙。</p>",
            "2020-01-01",
            "青山大学教务处",
        )
        for n in range(6)
    },
    f"{OFFICE}form": page(
        "成绩单打印", "<p>请到一楼的自助打印机打印成绩单。</p>", "2015-01-01", "青山大学教务处"
    ),
    "transfer": page("转专业申请", "<p>请填写表格，交给学院。</p>"),
    **{
        f"transfer{n}": page(
            f"转专业申请的第{n}批结果", f"<p>{'转专业申请，' * 6}{n}{FORM[n:]}</p>"
        )
        for n in range(5)
    },
    "grant": page("关于评选国家奖学金的通知", "<p>国家奖学金每人一万元。</p>", f"{YEAR - 2}-09-01"),
    **{f"water{n}": neighbour(n) for n in range(1, 6)},
    "list": link_list(
        "通知公告",
        [
            ("/grant", "关于评选国家奖学金的通知"),
            ("/transfer", "转专业申请"),
            ("/gone", "校运会秩序册"),
        ],
    ),
    "zone": "要修改时区，请运行配置程序。",
    **{f"area{n}": f"修改{n}号文件时，先选中区域。" for n in range(4)},
    "president": "现任校长陆景川，分管全面工作。",
    "mail": page(
        "邮件服务器", "<h2>过滤垃圾邮件</h2><p>邮件服务器可以拒收垃圾邮件，过滤垃圾。</p>"
    ),
    "chance": f"诀窍很多。{FORM * 3}垃圾要分类。{RULE * 3}过滤器和邮件服务器已到货。",
    "guide-old": page("借书指南", "<p>凭校园卡借书，每次十册。</p>", "2012-01-01"),
    "news-old": page("借书人数创新高", "<p>凭校园卡借书，每次十册。</p>", "2012-01-01"),
}


@pytest.fixture(scope="module")
def campus(make_database):
    with make_database() as database:
        yield Corpus(database).add(PAGES)


def names(pages):
    return [name_of(one) for one in pages]


@pytest.mark.parametrize("sort", ["relevance", "date"])
def test_the_current_edition_leads_and_the_earlier_ones_stand_under_it(campus, sort):
    [hit] = campus.search("寒假放假", sort=sort).results
    assert name_of(hit) == f"winter{YEAR}"
    earlier = [one for one in hit.similar if one.is_edition]
    assert names(earlier) == [f"winter{year}" for year in range(YEAR - 1, YEAR - 4, -1)]
    assert names(set(hit.similar) - set(earlier)) == ["https://news.example/winter"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (f"{YEAR - 2}年寒假放假", f"winter{YEAR - 2}"),
        ("今年寒假什么时候放假", f"winter{YEAR}"),
        ("去年寒假放假", f"winter{YEAR - 1}"),
        ("最新寒假放假通知", f"winter{YEAR}"),
        ("国庆节值班", f"duty{YEAR - 1}"),
        ("违纪处分", "rule-new"),
        ("教务处", OFFICE),
        ("教务处官网", OFFICE),
        ("转专业申请", "transfer"),
        ("通知公告", "list"),
        ("校长是谁", "president"),
        ("打印机怎么办", f"{OFFICE}form"),
        ("有没有奖学金", "grant"),
    ],
)
def test_the_right_page_is_first(campus, query, expected):
    assert campus.ranked(query)[0] == expected


@pytest.mark.parametrize(
    ("old", "new", "query"),
    [
        ("关于{0}年寒假放假安排的通知", "关于{0}-{1}学年寒假有关事项的通知", "寒假"),
        ("关于{0}年春季学期体质测试的通知", "关于{1}年秋季学期体质测试工作安排的通知", "体质测试"),
        ("{0}年校历", "{0}—{1}学年校历", "今年校历"),
        ("关于{0}年秋季学期期末考试安排的通知", "关于本学期期末考试安排的通知", "期末考试"),
        ("本科生转专业管理办法", "本科生转专业实施办法", "转专业"),
    ],
)
def test_an_edition_is_known_though_its_title_is_reworded(corpus, old, new, query):
    old, new = (title.format(YEAR - 1, YEAR) for title in (old, new))
    corpus.add(
        old=page(old, f"<p>{old}如下。{FORM}</p>", f"{YEAR - 2}-12-20"),
        new=page(new, f"<p>{new}如下。{RULE}</p>", f"{YEAR - 1}-12-20"),
    )
    [hit] = corpus.search(query).results
    assert (name_of(hit), names(hit.similar)) == ("new", ["old"])


def test_this_years_notice_leads_though_it_has_another_title(corpus):
    old_title = f"关于{YEAR - 2}年医保参保缴费的通知"
    corpus.add(
        old=page(old_title, f"<p>医保缴费，医保缴费在九月。{FORM}</p>", f"{YEAR - 2}-09-01"),
        new=page(
            "关于学生参加城乡居民医保并缴费的通知",
            f"<p>医保缴费在十月。{RULE}</p>",
            f"{YEAR - 1}-09-01",
        ),
        **{f"other{n}": f"第{n}号。{FORM[n:]}" for n in range(5)},
    )
    answer = corpus.search("医保 缴费", explain=True)
    assert names(answer.results) == ["new", "old"]
    assert answer.results[0].score == pytest.approx(answer.results[1].score)
    assert names(corpus.search("医保 缴费", size=1, page=2).results) == ["old"]
    assert corpus.ranked(f"{YEAR - 2}年医保缴费")[0] == corpus.ranked(old_title)[0] == "old"


def test_a_list_of_winners_stands_below_the_notice_that_says_how_to_apply(corpus):
    day = f"{YEAR - 1}-10-01"
    corpus.add(
        notice=page("关于开展励志奖学金评审的通知", f"<p>励志奖学金这样评。{FORM}</p>", day),
        winners=page("励志奖学金名单公示", f"<p>励志奖学金得主如下。{RULE}</p>", day),
    )
    assert corpus.ranked("励志奖学金") == ["notice", "winners"]
    assert corpus.ranked("励志奖学金名单")[0] == "winners"


def test_a_page_that_lacks_the_year_asked_for_never_leads(corpus):
    corpus.add(
        guide=page("招生简章", "<h2>硕士招生简章</h2><p>硕士招生简章，硕士招生简章。</p>"),
        chance=f"2019年。{FORM * 3}硕士。{RULE * 3}招生。{FORM}简章。",
    )
    answer = corpus.search("2019 硕士 招生 简章")
    assert (answer.leading, names(answer.partial)) == ([], ["guide"])


def test_a_repealed_rule_stands_under_the_one_in_force_whenever_it_was_posted(corpus):
    corpus.add(
        valid=page("实验室安全管理办法", f"<p>{FORM}</p>", "2022-03-01"),
        repealed=page("实验室安全管理办法（已废止）", f"<p>{RULE}</p>", "2025-02-01"),
    )
    assert corpus.ranked("实验室安全管理办法") == ["valid"]


def test_the_latest_of_a_run_of_like_notices_is_first(corpus):
    texts = {
        "11-20": "东区停水，停水期间请储水。",
        "12-02": "西区管道检修，停水半天，停水后请关好龙头。",
        "12-30": "南区水泵更换，周六停水，请大家相互转告。",
    }
    corpus.add(
        {day: page("停水通知", f"<p>{t}</p>", f"{YEAR - 1}-{day}") for day, t in texts.items()}
    )
    assert corpus.ranked("停水")[0] == "12-30"
    assert len(corpus.ranked("停水")) == 3


def test_a_neighbours_link_supplies_no_word_of_a_query(campus):
    assert campus.found("停水 奖学金") == set()


def test_an_office_and_a_topic_find_that_offices_page_on_it(corpus):
    site = "青山大学图书馆"
    corpus.add(
        hours=page("开放时间", f"<p>每天八点开放，闭馆时间是十点。{RULE}</p>", site=site),
        holiday=page("图书馆假期开放安排", f"<p>图书馆假期的开放时间缩短。{FORM}</p>", site=site),
    )
    assert corpus.ranked("图书馆开放时间") == ["hours", "holiday"]


def test_the_subject_counts_for_more_than_what_is_asked_of_it(corpus):
    corpus.add(
        leave=page("考勤", f"<p>请假要先填表。{RULE}</p>"),
        leave2=page("出差", f"<p>出差不必请假。{FORM}</p>"),
        steps=page("借用", f"<p>流程是先预约。{RULE[::-1]}</p>"),
    )
    assert name_of(corpus.search("请假流程").partial[-1]) == "steps"


def test_pages_of_a_weekly_column_are_no_editions(campus):
    assert set(campus.ranked("学术报告")) == {"talk0", "talk1", "talk2"}


def test_lists_and_neighbours_do_not_swell_the_count(campus):
    answer = campus.search("国家奖学金", sort="date")
    assert (answer.total, names(answer.results)) == (1, ["grant"])
    assert campus.ranked("校运会秩序册") == ["list"]  # which nothing else says


def test_the_name_of_the_site_is_not_part_of_each_title(campus):
    [hit] = campus.search("教务处 成绩单").results
    assert hit.title == "成绩单打印"
    assert f"{OFFICE}form" not in campus.found("教务处") | campus.found("intitle:教务处")


@pytest.mark.parametrize(
    ("query", "terms"),
    [
        ("修改时区", ["修改", "时区"]),
        ("修改 时 区", ["修改", "时", "区"]),
        ("打印机怎么办", ["打印机"]),
        ("怎么办理休学", ["办理", "休学"]),
        ("校长是谁", ["校长"]),
        ("今年有没有奖学金", ["奖学金"]),
        ("今年", ["今年"]),
        ("我想申请奖学金", ["申请", "奖学金"]),
        ("我要打印成绩单", ["打印", "成绩单"]),
        ("教务处网站", ["教务处"]),
        ("网站", ["网站"]),
        ("转专业有啥要求", ["转", "专业", "要求"]),
        ("how much is the latest tuition", ["tuition"]),
    ],
)
def test_only_content_words_are_required_and_a_bad_cut_is_mended(campus, query, terms):
    assert campus.search(query).terms == terms


def test_a_name_in_a_question_is_required_though_it_is_cut_into_characters(corpus):
    corpus.add(
        person={"title": "郭麐", "text": "郭麐是清代的词人，晚年住在嘉善。"},
        other={"title": "晚年生活", "text": "晚年住在哪里，是许多人关心的事。"},
    )
    answer = corpus.search("郭麐晚年住在哪里")
    assert (answer.terms, names(answer.results)) == (["郭麐", "晚年"], ["person"])


def test_a_mended_cut_leaves_out_scattered_characters(campus):
    assert campus.found("修改时区") == {"zone"}


def test_a_page_that_lacks_a_word_but_answers_leads_a_chance_match(campus):
    answer = campus.search("邮件服务器 过滤垃圾 诀窍")
    assert (answer.total, names(answer.results)) == (1, ["chance"])
    assert [(name_of(hit), hit.missing) for hit in answer.leading] == [("mail", ["诀窍"])]
    assert "mail" not in names(answer.partial)
    assert not campus.search("国家奖学金 评选").leading


def test_the_section_on_a_subject_leads_the_contents_page(corpus):
    steps = "生成密钥，把公钥复制到服务器，以后用 ssh 登录就不必输入密码。"
    chapters = [("/ssh", "ssh 远程登录"), ("/sudo", "免密使用 sudo"), ("/disk", "磁盘分区")]
    corpus.add(
        ssh=page("远程登录", f"<p>{FORM}</p><h2>ssh 无密码登录</h2><p>{steps}</p>"),
        contents=link_list("目录", chapters),
        other=page("课堂纪律", f"<p>{RULE}</p>"),
    )
    assert corpus.ranked("ssh免密登录")[0] == "ssh"


def test_age_counts_against_news_but_not_against_a_guide(campus):
    def freshness(name):
        [hit] = [
            hit for hit in campus.search("借书", explain=True).results if hit.url == SITE + name
        ]
        return next(one["value"] for one in hit.explain["details"] if one["signal"] == "freshness")

    assert freshness("guide-old") > 5 * freshness("news-old")


def test_a_page_that_shares_only_a_character_lacks_every_word(campus):
    answer = campus.search("书法")
    assert not answer.total
    assert {tuple(hit.missing) for hit in answer.partial} <= {("书法",)}


def test_pins_and_clicks_follow_a_filter(campus):
    campus.sql("INSERT INTO pins (query, url) VALUES ('停水', %(url)s)", url=SITE + "water1")
    campus.sql(
        """INSERT INTO clicks (query, page_id, position, visitor)
           SELECT '停水', %(id)s, 9, generate_series(1, 20)""",
        id=campus.id_of("water2"),
    )
    for query in ("停水", "停水 site:school.example", "filetype:html 停水"):
        assert campus.ranked(query)[:2] == ["water1", "water2"]
    assert campus.search("停 水？").results[0].pinned
    assert campus.ranked("停水 site:jwc.school.example") == []


def test_a_name_finds_the_home_page_before_a_report_that_repeats_it(corpus):
    home = "https://cwc.school.example/"
    corpus.add(
        {
            home: page("青屿大学财务处", "<p>欢迎各位师生前来办理报销和缴费。</p>"),
            home + "a.htm": page(
                "财务处组织春游", f"<p>财务处的同事登上后山，财务处长带队。{FORM}</p>"
            ),
        }
    )
    assert corpus.search("财务处").results[0].url == home
