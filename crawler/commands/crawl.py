"""`scrapy crawl`, with wrong spider arguments reported as wrong usage."""

from argparse import Namespace

from scrapy.commands import crawl
from scrapy.exceptions import UsageError

from crawler.crawl import Plan
from indexer.errors import ZhusouError


class Command(crawl.Command):
    def run(self, args: list[str], opts: Namespace) -> None:
        try:
            Plan.parse(**opts.spargs)
        except ZhusouError as error:
            raise UsageError(str(error), print_help=False) from error
        super().run(args, opts)
