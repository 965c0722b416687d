"""Links that would end a login."""

import re
from urllib.parse import unquote

from indexer.base.urls import origin_of

_LEAVING = r"(?:log|sign|login)[_ -]?(?:out|off)"
_LEFT = "登[录錄陆入]|系[统統]|[账帐帳][号號户]|用[户戶]|平台|后台"
# A path's segment, or a parameter's name or value, that ends in such a word or is one.
_SIGN_OUT_URL = re.compile(
    rf"(?:(?<![bB]){_LEAVING}(?:servlet|action|user|all)?|(?<=[/=?&!])(?:exit|quit|tuichu|退出|注销|登出))"
    r"(?:\.\w+)?(?:$|[/?&=;])",
    re.IGNORECASE,
)
_SIGN_OUT_TEXT = re.compile(
    rf"\W*(?:{_LEAVING}|exit|quit|(?:安全|[点點][击擊]|我要|{_LEFT})?(?:退出|注销|註銷|登出)"
    rf"(?:[当當]前|本)?(?:{_LEFT})?)"
    r"\W*(?:[(（].*)?",
    re.IGNORECASE,
)


def is_sign_out(url: str, anchor: str = "") -> bool:
    path = unquote(url.removeprefix(origin_of(url)))
    return bool(_SIGN_OUT_URL.search(path) or _SIGN_OUT_TEXT.fullmatch("".join(anchor.split())))
