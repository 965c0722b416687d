"""What the demo college's operator would have set in the console."""

from sqlalchemy import Connection

from indexer.admin.sites import add_site
from indexer.ledger.cards import Card, save_card
from indexer.store.settings import save_setting

_SETTINGS = {
    "web.name": "青梧搜索",
    "look.colour": "#17633f",
    "look.footer": "青梧学院纯属虚构，仅供蛛搜演示。",
    "suggest.allowed": "寒假\n图书馆\n奖学金\n校园卡",
}
_CARDS = {
    "jwc/calendar.html": (
        "校历",
        "本学年的开学、考试与放假日期。",
        ["校历", "寒假", "暑假", "放假"],
    ),
    "guide/card.html": ("校园卡服务", "充值、挂失与补办。", ["校园卡", "饭卡", "一卡通"]),
}


def set_up_demo(conn: Connection, url: str) -> None:
    """Add the college and its academic office as two sites, and give the search its look."""
    for start in (url, url + "jwc/"):
        add_site(conn, start, internal=False)
    for name, typed in (_SETTINGS | {"look.home": url}).items():
        save_setting(conn, name, typed)
    for path, (title, description, triggers) in _CARDS.items():
        save_card(conn, Card(None, title, url + path, description, triggers))
