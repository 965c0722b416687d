"""Telling the operator when internal pages reach fewer people than they may expect."""

from ipaddress import ip_network

from sqlalchemy import Connection

from indexer.base.messages import Message
from indexer.search.searcher import Searcher
from indexer.store.settings import load_settings
from indexer.store.sql import run

_LIST_NETWORKS = 'zhusou config privacy.networks "127.0.0.1 ::1 10.0.0.0/8"'
_LIST_HOSTS = "zhusou config privacy.hosts search.example.edu.cn"


def withholding_notice(conn: Connection, searcher: Searcher) -> tuple[Message, list[str]] | None:
    """Return what is being withheld from whom, and the commands that would change it."""
    settings = load_settings(conn)
    has_networks = not all(ip_network(each).is_loopback for each in settings["privacy.networks"])
    list_hosts = [] if settings["privacy.hosts"] else [_LIST_HOSTS]
    if has_networks and not list_hosts:
        return None
    if not (
        settings["privacy.internal_paths"]
        or run(conn, "SELECT FROM sites WHERE internal LIMIT 1")
        or searcher.page_count(insider=True) > searcher.page_count(insider=False)
    ):
        return None
    if has_networks:
        return Message(
            "Internal pages are withheld from your listed networks when they ask for this server"
            " by name, as no name is listed. To list yours:"
        ), list_hosts
    return Message(
        "Internal pages are withheld from other machines, even at private addresses, unless their"
        " user is signed in. To show them, list your own networks and this server's name:"
    ), [_LIST_NETWORKS, *list_hosts]
