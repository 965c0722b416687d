"""The URLs and markup of three systems that Chinese universities publish with."""

from typing import NamedTuple


class Cms(NamedTuple):
    article_path: str
    file_path: str
    first_list_path: str
    later_list_path: str
    frame: str
    article: str
    neighbours: tuple[str, ...] = ()  # the labels of the links to the newer and the older article


CMS = {
    "vsb": Cms(  # 博达
        "/info/{column}/{number}.htm",
        "/system/_content/download.jsp?urltype=news.DownloadAttachUrl&wbfileid={number}",
        "/{slug}.htm",
        "/{slug}/{page}.htm",
        '<div class="top"><a href="/">{site}</a></div><div class="nav"><ul>{menu}</ul></div>'
        '<div class="main"><div class="position">当前位置：{trail}</div>{main}</div>'
        '<div class="foot">{foot}</div>',
        '<form name="_newscontent_fromname"><h2>{title}</h2>'
        '<div class="info">发布时间：{day} 来源：{source} 点击数：{number}</div>'
        '<div id="vsb_content"><div class="v_news_content">{text}</div></div>'
        '<ul style="list-style-type:none">{files}</ul>{neighbours}</form>',
        ("上一条", "下一条"),
    ),
    "sudy": Cms(  # 苏迪
        "/{day:%Y/%m%d}/c{column}a{number}/page.htm",
        "/_upload/article/files/{day:%y/%m}/{number:08x}.{extension}",
        "/{column}/list.htm",
        "/{column}/list{page}.htm",
        '<div class="wrapper header"><a href="/">{site}</a></div>'
        '<div class="wp-navi"><ul class="wp-menu">{menu}</ul></div>'
        '<div id="d-container"><div class="col_path">{trail}</div>{main}</div>'
        '<div class="wrapper footer">{foot}</div>',
        '<div class="article"><h1 class="arti_title">{title}</h1><p class="arti_metas">'
        '<span class="arti_publisher">发布者：{source}</span>'
        '<span class="arti_update">发布时间：{day}</span>'
        '<span class="arti_views">浏览次数：{number}</span></p>'
        '<div class="wp_articlecontent">{text}<ul>{files}</ul></div></div>',
    ),
    "trs": Cms(  # 拓尔思
        "/{slug}/{day:%Y%m}/t{day:%Y%m%d}_{number}.html",
        "/{slug}/{day:%Y%m}/P0{day:%Y%m%d}{number}.{extension}",
        "/{slug}/",
        "/{slug}/index_{page}.html",
        '<table width="1000"><tr><td><a href="/">{site}</a><ul>{menu}</ul></td></tr>'
        "<tr><td>您的位置：{trail}</td></tr><tr><td>{main}</td></tr>"
        "<tr><td>{foot}</td></tr></table>",
        '<div class="bt">{title}</div><div class="sj">{day:%Y/%m/%d} 【大 中 小】【打印】</div>'
        '<div class="TRS_Editor">{text}</div><ul>{files}</ul>{neighbours}',
        ("上一篇", "下一篇"),
    ),
}
