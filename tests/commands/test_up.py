"""`zhusou up`, as a user runs it."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

import psutil

from tests.webapp.support import wait_for
from zhusou.demo.site import render_pages, serve_demo


@contextmanager
def up(log, *arguments, **environment):
    command = [sys.executable, "-m", "zhusou", "up", "--port=0", *arguments]
    with (
        log.open("w") as stream,
        subprocess.Popen(
            command, stderr=stream, env=os.environ | environment, start_new_session=True
        ) as process,
    ):
        try:
            yield process
        finally:
            process.terminate()


eventually = partial(wait_for, seconds=90)


def announced(log, pattern):
    return eventually(lambda: re.search(pattern, log.read_text()))[1]


def search(log, query):
    root = announced(log, r"Search: +(\S+)\n")
    with urlopen(f"{root}api/search?q={quote(query)}") as answer:
        return json.load(answer)


def titles(log, query):
    return [result["title"] for result in search(log, query)["results"]]


def crawlers(process):
    children = psutil.Process(process.pid).children()
    return [c for c in children if c.status() != psutil.STATUS_ZOMBIE and "crawl" in c.cmdline()]


def test_the_demos_links_reach_all_its_pages_and_no_other():
    pages = render_pages()
    targets = {
        path.decode() for page in pages.values() for path in re.findall(b'href="(.*?)"', page)
    }
    assert targets == set(pages)


def test_the_demo_is_searchable_apart_from_real_data_and_ctrl_c_leaves_nothing(
    tmp_path, wait_until_gone
):
    log, real = tmp_path / "log", tmp_path / "real"
    unreachable = f"postgresql:///real?host={real}"
    with up(log, "--demo", ZHUSOU_DATA=str(real), ZHUSOU_DATABASE_URL=unreachable) as process:
        assert "國際論壇" in eventually(lambda: titles(log, "国际论坛 学者"))[0]
        assert "图书馆" in eventually(lambda: titles(log, "续借"))[0]

        def places():
            hits = search(log, "寒假")["results"]
            return {
                (h["site"], h["category"], len(h["attachments"]), len(h["similar"])) for h in hits
            }

        eventually(
            lambda: places() >= {("青梧学院", "通知公告", 1, 2), ("教务处", "教学通知", 0, 0)}
        )
        assert [card["title"] for card in search(log, "寒假")["cards"]] == ["校历"]
        family = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait() == 0
    wait_until_gone(family)
    assert not real.exists()
    assert not Path(announced(log, r"ZHUSOU_DATA=(.+)")).exists()
    assert "Traceback" not in log.read_text()


def test_a_dead_crawler_is_replaced_and_a_killed_up_leaves_no_orphan(
    database, tmp_path, wait_until_gone
):
    log = tmp_path / "log"
    with serve_demo() as site, up(log, site) as process:
        eventually(lambda: crawlers(process))[0].kill()
        eventually(lambda: titles(log, "续借"))
        family = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        wait_until_gone(family)


def test_a_busy_port_gets_one_line(database, zhusou):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        result = zhusou("up", "--port", busy.getsockname()[1])
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "in use" in result.stderr


def test_a_bad_seed_gets_one_line(database, zhusou):
    result = zhusou("up", "mailto:someone")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "mailto:someone" in result.stderr
