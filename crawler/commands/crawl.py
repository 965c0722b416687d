"""`scrapy crawl`, with wrong spider arguments reported as wrong usage."""

from argparse import Namespace

from scrapy.commands import crawl
from scrapy.exceptions import UsageError

from crawler.components import check_settings
from crawler.context import CrawlOptions
from crawler.spiders.site import SiteSpider
from indexer.base.audit import announce_command
from indexer.base.errors import ZhusouError
from indexer.base.processes import Priority, lower_priority


class Command(crawl.Command):
    def run(self, args: list[str], opts: Namespace) -> None:
        if args != [SiteSpider.name]:
            super().run(args, opts)
            return
        try:
            CrawlOptions.parse(**opts.spargs)
            assert self.settings
            check_settings(self.settings)
        except ZhusouError as error:
            raise UsageError(str(error), print_help=False) from error
        announce_command("scrapy crawl", [*args, *map("=".join, opts.spargs.items())])
        lower_priority(Priority.BACKGROUND)
        super().run(args, opts)
