CREATE SEQUENCE entry_ids AS INTEGER;

CREATE TABLE sites (
    id SERIAL NOT NULL,
    url TEXT NOT NULL,
    weight FLOAT DEFAULT 1 NOT NULL,
    internal BOOLEAN DEFAULT false NOT NULL,
    fixed_weight FLOAT,
    starts TEXT[] DEFAULT '{}' NOT NULL,
    scopes TEXT[] DEFAULT '{}' NOT NULL,
    include TEXT[] DEFAULT '{}' NOT NULL,
    exclude TEXT[] DEFAULT '{}' NOT NULL,
    max_depth INTEGER,
    max_pages INTEGER,
    render BOOLEAN DEFAULT false NOT NULL,
    certificate TEXT,
    private BOOLEAN,
    added_at TIMESTAMP WITH TIME ZONE DEFAULT now() NOT NULL,
    PRIMARY KEY (id),
    UNIQUE (url)
);
COMMENT ON TABLE sites IS 'The sites to crawl, and their rules.';
COMMENT ON COLUMN sites.id IS 'The site''s number.';
COMMENT ON COLUMN sites.url IS 'The start URL, or *.domain.';
COMMENT ON COLUMN sites.weight IS 'How much the site matters to the crawl. Crawls overwrite a value set here by SQL: use `zhusou site add --weight`, or set fixed_weight as well.';
COMMENT ON COLUMN sites.internal IS 'Whether only listed networks see its pages.';
COMMENT ON COLUMN sites.fixed_weight IS 'The weight that the operator set, if any.';
COMMENT ON COLUMN sites.starts IS 'The addresses that its crawl starts from.';
COMMENT ON COLUMN sites.scopes IS 'What it covers: host:port/folder/, or *.domain.';
COMMENT ON COLUMN sites.include IS 'Patterns of which a URL must match one, if there are any.';
COMMENT ON COLUMN sites.exclude IS 'Patterns of which a URL may match none.';
COMMENT ON COLUMN sites.max_depth IS 'Most links from a start page; null for any.';
COMMENT ON COLUMN sites.max_pages IS 'The page budget; null for none.';
COMMENT ON COLUMN sites.render IS 'Whether a browser runs its scripts.';
COMMENT ON COLUMN sites.certificate IS 'A certificate or authority to trust, in PEM.';
COMMENT ON COLUMN sites.private IS 'Whether it may use private addresses; null: unknown.';
COMMENT ON COLUMN sites.added_at IS 'When it was added.';

CREATE TABLE submissions (
    id SERIAL NOT NULL,
    url TEXT NOT NULL,
    at TIMESTAMP WITH TIME ZONE DEFAULT now() NOT NULL,
    times INTEGER DEFAULT 1 NOT NULL,
    PRIMARY KEY (id),
    UNIQUE (url)
);
COMMENT ON TABLE submissions IS 'Submitted addresses outside every site. They wait, unfetched, for the operator.';
COMMENT ON COLUMN submissions.id IS 'The submission''s number.';
COMMENT ON COLUMN submissions.url IS 'The normalised address.';
COMMENT ON COLUMN submissions.at IS 'When it was first submitted.';
COMMENT ON COLUMN submissions.times IS 'How often it was submitted.';

CREATE TABLE crawl_control (
    id INTEGER NOT NULL,
    revision INTEGER DEFAULT 0 NOT NULL,
    stops INTEGER DEFAULT 0 NOT NULL,
    paused BOOLEAN DEFAULT false NOT NULL,
    crawl_order TEXT DEFAULT 'best' NOT NULL,
    token TEXT DEFAULT md5(random()::text) NOT NULL,
    PRIMARY KEY (id)
);
COMMENT ON TABLE crawl_control IS 'At most one row. Crawlers watch it.';
COMMENT ON COLUMN crawl_control.id IS 'Always 1.';
COMMENT ON COLUMN crawl_control.revision IS 'Grows when a site or its rules change.';
COMMENT ON COLUMN crawl_control.stops IS 'Grows when crawls are asked to stop.';
COMMENT ON COLUMN crawl_control.paused IS 'Whether crawlers that never end are to wait.';
COMMENT ON COLUMN crawl_control.crawl_order IS 'The order behind the frontier''s priorities.';
COMMENT ON COLUMN crawl_control.token IS 'Tells this database''s keys in Redis.';

CREATE TABLE settings (
    name TEXT NOT NULL,
    value JSONB NOT NULL,
    PRIMARY KEY (name)
);
COMMENT ON TABLE settings IS 'Settings that differ from their defaults.';
COMMENT ON COLUMN settings.name IS 'As `zhusou config` lists it.';
COMMENT ON COLUMN settings.value IS 'The value.';

CREATE TABLE pins (
    query TEXT NOT NULL,
    url TEXT NOT NULL,
    added_at TIMESTAMP WITH TIME ZONE DEFAULT clock_timestamp() NOT NULL,
    PRIMARY KEY (query, url)
);
COMMENT ON TABLE pins IS 'Pages that the operator put first for a query.';
COMMENT ON COLUMN pins.query IS 'The query, as `query_key` spells it.';
COMMENT ON COLUMN pins.url IS 'The page to put first.';
COMMENT ON COLUMN pins.added_at IS 'Earlier pins come first.';

CREATE TABLE takedowns (
    url TEXT NOT NULL,
    is_prefix BOOLEAN NOT NULL,
    copies TEXT[] DEFAULT '{}' NOT NULL,
    digests BIGINT[] NOT NULL,
    added_at TIMESTAMP WITH TIME ZONE DEFAULT now() NOT NULL,
    PRIMARY KEY (url)
);
COMMENT ON TABLE takedowns IS 'Addresses that are never stored or indexed again.';
COMMENT ON COLUMN takedowns.url IS 'An address, or the start of many.';
COMMENT ON COLUMN takedowns.is_prefix IS 'Whether it covers every address that starts so.';
COMMENT ON COLUMN takedowns.copies IS 'Other addresses that were removed with it.';
COMMENT ON COLUMN takedowns.digests IS 'Hashes of the removed texts, to bar equal copies.';
COMMENT ON COLUMN takedowns.added_at IS 'When it was ordered.';

CREATE TABLE index_state (
    generation BIGINT DEFAULT 0 NOT NULL,
    lexicon_epoch INTEGER DEFAULT 0 NOT NULL,
    compared_to BIGINT DEFAULT 0 NOT NULL,
    words_changed INTEGER DEFAULT 0 NOT NULL,
    links_changed BIGINT DEFAULT 0 NOT NULL,
    ranked_to BIGINT DEFAULT 0 NOT NULL,
    ranked_revision BIGINT DEFAULT 0 NOT NULL
);
COMMENT ON TABLE index_state IS 'One row. Searchers watch it.';
COMMENT ON COLUMN index_state.generation IS 'Grows with each published change.';
COMMENT ON COLUMN index_state.lexicon_epoch IS 'Grows when words leave the lexicon.';
COMMENT ON COLUMN index_state.compared_to IS 'Generation up to which copies were sought.';
COMMENT ON COLUMN index_state.words_changed IS 'Pages changed since suggestions were built.';
COMMENT ON COLUMN index_state.links_changed IS 'Generation in which links last changed.';
COMMENT ON COLUMN index_state.ranked_to IS 'Generation up to which links were ranked.';
COMMENT ON COLUMN index_state.ranked_revision IS 'The revision at that time.';

CREATE TABLE revisions (
    revision BIGINT DEFAULT 0 NOT NULL
);
COMMENT ON TABLE revisions IS 'One row, kept by triggers. Searchers watch it.';
COMMENT ON COLUMN revisions.revision IS 'Grows when a setting, pin or site changes.';

CREATE TABLE backlog (
    url_id INTEGER NOT NULL,
    ticket BIGINT NOT NULL,
    PRIMARY KEY (url_id)
);
COMMENT ON TABLE backlog IS 'Stored pages that wait to be indexed.';
COMMENT ON COLUMN backlog.url_id IS 'Its row in urls.';
COMMENT ON COLUMN backlog.ticket IS 'The transaction that last asked for it.';

CREATE TABLE page_entries (
    url_id INTEGER NOT NULL,
    entry INTEGER NOT NULL,
    generation BIGINT NOT NULL,
    digest BIGINT NOT NULL,
    standing SMALLINT NOT NULL,
    published DATE,
    language TEXT NOT NULL,
    file_type TEXT NOT NULL,
    noarchive BOOLEAN NOT NULL,
    id_numbers INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,
    topic BIGINT NOT NULL,
    url TEXT NOT NULL,
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (url_id),
    UNIQUE (entry)
);
CREATE UNIQUE INDEX page_entries_digest ON page_entries (digest);
CREATE INDEX ix_page_entries_generation ON page_entries (generation);
CREATE INDEX page_entries_id_numbers ON page_entries (url_id) WHERE id_numbers > 0;
COMMENT ON TABLE page_entries IS 'One row for each searchable page. Read the view `pages`.';
COMMENT ON COLUMN page_entries.url_id IS 'Its row in urls.';
COMMENT ON COLUMN page_entries.entry IS 'The live entry in the segments.';
COMMENT ON COLUMN page_entries.generation IS 'When it was published.';
COMMENT ON COLUMN page_entries.digest IS 'Hash of title and visible text: equal pages share it.';
COMMENT ON COLUMN page_entries.standing IS 'Lower is a better address among equal copies.';
COMMENT ON COLUMN page_entries.published IS 'The publication date, if known.';
COMMENT ON COLUMN page_entries.language IS 'ISO 639-1 code, or empty.';
COMMENT ON COLUMN page_entries.file_type IS 'html, pdf, docx and so on.';
COMMENT ON COLUMN page_entries.noarchive IS 'Whether the page forbids a snapshot.';
COMMENT ON COLUMN page_entries.id_numbers IS 'Valid resident ID numbers in it.';
COMMENT ON COLUMN page_entries.fingerprint IS 'MD5 of its ten strongest keywords.';
COMMENT ON COLUMN page_entries.topic IS 'One bit for each of those keywords.';
COMMENT ON COLUMN page_entries.url IS 'The address.';
COMMENT ON COLUMN page_entries.title IS 'The title to show.';
COMMENT ON COLUMN page_entries.text IS 'The main content.';

CREATE TABLE page_words (
    url_id INTEGER NOT NULL,
    minhash BYTEA NOT NULL,
    likeness_keys BYTEA NOT NULL,
    places BYTEA NOT NULL,
    words TEXT NOT NULL,
    PRIMARY KEY (url_id)
);
COMMENT ON TABLE page_words IS 'The packed forward index. Read the view `forward_index`.';
COMMENT ON COLUMN page_words.url_id IS 'Its row in urls.';
COMMENT ON COLUMN page_words.minhash IS 'MinHash of its shingles; empty if it is too short.';
COMMENT ON COLUMN page_words.likeness_keys IS 'Keys that lead to near-copies and shared paragraphs.';
COMMENT ON COLUMN page_words.places IS 'One byte for each word: where it stands, plus 16 if bold.';
COMMENT ON COLUMN page_words.words IS 'Its words in order, parted by spaces, without stop words.';

CREATE TABLE page_blocks (
    url_id INTEGER NOT NULL,
    scope TEXT NOT NULL,
    depth INTEGER NOT NULL,
    template BIGINT NOT NULL,
    blocks BYTEA NOT NULL,
    boilerplate BYTEA NOT NULL,
    PRIMARY KEY (url_id)
);
CREATE INDEX ix_page_blocks_scope ON page_blocks (scope);
COMMENT ON TABLE page_blocks IS 'What each page is made of, to find its site''s template.';
COMMENT ON COLUMN page_blocks.url_id IS 'Its row in urls.';
COMMENT ON COLUMN page_blocks.scope IS 'Its site''s number, host and port.';
COMMENT ON COLUMN page_blocks.depth IS 'Distance from the home page.';
COMMENT ON COLUMN page_blocks.template IS 'Hash of the repeated blocks that it was labelled with.';
COMMENT ON COLUMN page_blocks.blocks IS 'Eight bytes of hash for the title and for each block.';
COMMENT ON COLUMN page_blocks.boilerplate IS 'The same for its boilerplate alone.';

CREATE TABLE templates (
    scope TEXT NOT NULL,
    sampled INTEGER NOT NULL,
    changed INTEGER NOT NULL,
    blocks BYTEA NOT NULL,
    is_applied BOOLEAN DEFAULT true NOT NULL,
    PRIMARY KEY (scope)
);
COMMENT ON TABLE templates IS 'The blocks that repeat across each site.';
COMMENT ON COLUMN templates.scope IS 'A site''s number, host and port.';
COMMENT ON COLUMN templates.sampled IS 'Pages that it had when its template was worked out.';
COMMENT ON COLUMN templates.changed IS 'Pages indexed since.';
COMMENT ON COLUMN templates.blocks IS 'Eight bytes of hash for each block that repeats.';
COMMENT ON COLUMN templates.is_applied IS 'Whether its pages were checked against it.';

CREATE TABLE boilerplate (
    block BIGINT NOT NULL,
    url_id INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    shared BOOLEAN NOT NULL,
    PRIMARY KEY (block)
);
CREATE INDEX ix_boilerplate_url_id ON boilerplate (url_id);
COMMENT ON TABLE boilerplate IS 'The page elected for each block of boilerplate.';
COMMENT ON COLUMN boilerplate.block IS 'Hash of site and text.';
COMMENT ON COLUMN boilerplate.url_id IS 'The one page on which it matches.';
COMMENT ON COLUMN boilerplate.depth IS 'That page''s distance from the home page.';
COMMENT ON COLUMN boilerplate.shared IS 'Whether another page has held it too.';

CREATE TABLE copies (
    url_id INTEGER NOT NULL,
    entry INTEGER NOT NULL,
    digest BIGINT NOT NULL,
    PRIMARY KEY (url_id)
);
CREATE INDEX ix_copies_digest ON copies (digest);
COMMENT ON TABLE copies IS 'Addresses whose page equals another, better placed one.';
COMMENT ON COLUMN copies.url_id IS 'Its row in urls.';
COMMENT ON COLUMN copies.entry IS 'The live entry that lets site: and inurl: match this address.';
COMMENT ON COLUMN copies.digest IS 'The digest of the page that it equals.';

CREATE TABLE page_links (
    url_id INTEGER NOT NULL,
    digest BIGINT NOT NULL,
    packed BYTEA NOT NULL,
    targets TEXT NOT NULL,
    anchors TEXT NOT NULL,
    contexts TEXT NOT NULL,
    PRIMARY KEY (url_id)
);
COMMENT ON TABLE page_links IS 'Each page''s outgoing links. Read the view `links`.';
COMMENT ON COLUMN page_links.url_id IS 'Its row in urls.';
COMMENT ON COLUMN page_links.digest IS 'Hash of `packed`.';
COMMENT ON COLUMN page_links.packed IS 'For each link: hashes of target and anchor, and flags.';
COMMENT ON COLUMN page_links.targets IS 'The target addresses, one to a line.';
COMMENT ON COLUMN page_links.anchors IS 'Their anchor texts, one to a line.';
COMMENT ON COLUMN page_links.contexts IS 'The words around them, one to a line.';

CREATE TABLE page_ranks (
    url_id INTEGER NOT NULL,
    generation BIGINT NOT NULL,
    page_rank REAL NOT NULL,
    distance SMALLINT NOT NULL,
    outside_links INTEGER NOT NULL,
    PRIMARY KEY (url_id)
);
CREATE INDEX ix_page_ranks_generation ON page_ranks (generation);
COMMENT ON TABLE page_ranks IS 'Each page''s standing in the link graph.';
COMMENT ON COLUMN page_ranks.url_id IS 'Its row in urls.';
COMMENT ON COLUMN page_ranks.generation IS 'When it was published.';
COMMENT ON COLUMN page_ranks.page_rank IS 'PageRank, scaled so that the mean page has 1.';
COMMENT ON COLUMN page_ranks.distance IS 'Links from a start page; -1 if there is no path.';
COMMENT ON COLUMN page_ranks.outside_links IS 'Pages on other hosts that link to it.';

CREATE TABLE page_anchors (
    url_id INTEGER NOT NULL,
    entry INTEGER NOT NULL,
    digest BIGINT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (url_id)
);
COMMENT ON TABLE page_anchors IS 'What other pages call each page.';
COMMENT ON COLUMN page_anchors.url_id IS 'Its row in urls.';
COMMENT ON COLUMN page_anchors.entry IS 'The live entry in the segments.';
COMMENT ON COLUMN page_anchors.digest IS 'Hash of the texts and their grades.';
COMMENT ON COLUMN page_anchors.text IS 'The strongest anchor texts that point here, one to a line.';

CREATE TABLE page_origins (
    url_id INTEGER NOT NULL,
    generation BIGINT NOT NULL,
    original_id INTEGER NOT NULL,
    originality REAL NOT NULL,
    sources INTEGER[] NOT NULL,
    PRIMARY KEY (url_id)
);
CREATE INDEX ix_page_origins_generation ON page_origins (generation);
CREATE INDEX ix_page_origins_original_id ON page_origins (original_id);
COMMENT ON TABLE page_origins IS 'Pages that repeat others. A page with no row is original.';
COMMENT ON COLUMN page_origins.url_id IS 'Its row in urls.';
COMMENT ON COLUMN page_origins.generation IS 'When it was published; 0 if it is due again.';
COMMENT ON COLUMN page_origins.original_id IS 'The page that it nearly copies; else itself.';
COMMENT ON COLUMN page_origins.originality IS 'Share of its paragraphs that no earlier page has.';
COMMENT ON COLUMN page_origins.sources IS 'The pages that it seems to have copied from.';

CREATE TABLE segments (
    id BIGSERIAL NOT NULL,
    directory BYTEA NOT NULL,
    entries BYTEA NOT NULL,
    hosts TEXT NOT NULL,
    urls TEXT NOT NULL,
    PRIMARY KEY (id)
);
COMMENT ON TABLE segments IS 'Immutable pieces of the inverted index.';
COMMENT ON COLUMN segments.id IS 'The segment''s number.';
COMMENT ON COLUMN segments.directory IS 'The first key and the size of each of its blocks.';
COMMENT ON COLUMN segments.entries IS 'One fixed-width record for each entry.';
COMMENT ON COLUMN segments.hosts IS 'The entries'' hosts, one to a line.';
COMMENT ON COLUMN segments.urls IS 'The entries'' addresses, folded, one to a line.';

CREATE TABLE segment_blocks (
    segment_id BIGINT NOT NULL,
    first_key BIGINT NOT NULL,
    keys BYTEA NOT NULL,
    ends BYTEA NOT NULL,
    postings BYTEA NOT NULL,
    marks BYTEA NOT NULL,
    PRIMARY KEY (segment_id, first_key)
);
COMMENT ON TABLE segment_blocks IS 'Packed postings for a run of keys. Read the view `inverted_index`.';
COMMENT ON COLUMN segment_blocks.segment_id IS 'Its segment.';
COMMENT ON COLUMN segment_blocks.first_key IS 'Its smallest key.';
COMMENT ON COLUMN segment_blocks.keys IS 'Sorted keys, eight bytes each, big-endian.';
COMMENT ON COLUMN segment_blocks.ends IS 'Where each key''s postings end, four bytes each, big-endian.';
COMMENT ON COLUMN segment_blocks.postings IS 'Positions or entries, four bytes each, big-endian.';
COMMENT ON COLUMN segment_blocks.marks IS 'One byte for each posting: format and word edges.';

CREATE TABLE dead_entries (
    entry INTEGER NOT NULL,
    PRIMARY KEY (entry)
);
COMMENT ON TABLE dead_entries IS 'Entries that are still in a segment but no longer count.';
COMMENT ON COLUMN dead_entries.entry IS 'The entry.';

CREATE TABLE lexicon (
    term TEXT NOT NULL,
    spelling TEXT,
    PRIMARY KEY (term)
);
COMMENT ON TABLE lexicon IS 'Every word that has been indexed. Read the view `terms`.';
COMMENT ON COLUMN lexicon.term IS 'A word, folded and stemmed.';
COMMENT ON COLUMN lexicon.spelling IS 'How a page spelt it, if otherwise.';

CREATE TABLE word_counts (
    term TEXT NOT NULL,
    page_count INTEGER NOT NULL
);
COMMENT ON TABLE word_counts IS 'Spares the view `terms` the counting. A row goes when a page with its word changes.';
COMMENT ON COLUMN word_counts.term IS 'A word.';
COMMENT ON COLUMN word_counts.page_count IS 'Pages on which it is a word.';

CREATE TABLE word_list (
    id BIGSERIAL NOT NULL,
    words TEXT NOT NULL,
    PRIMARY KEY (id)
);
COMMENT ON TABLE word_list IS 'One row: the words that suggestions and corrections draw on.';
COMMENT ON COLUMN word_list.id IS 'New at each rebuild.';
COMMENT ON COLUMN word_list.words IS 'Common words, characters and titles, with their pages and pinyin.';

CREATE TABLE queries (
    id BIGSERIAL NOT NULL,
    at TIMESTAMP WITH TIME ZONE DEFAULT now() NOT NULL,
    query TEXT NOT NULL,
    visitor INTEGER NOT NULL,
    insider BOOLEAN NOT NULL,
    total INTEGER NOT NULL,
    took_ms FLOAT NOT NULL,
    PRIMARY KEY (id)
);
CREATE INDEX ix_queries_at ON queries (at);
COMMENT ON TABLE queries IS 'The query log. Rows expire after `privacy.log_days`.';
COMMENT ON COLUMN queries.id IS 'The search''s number.';
COMMENT ON COLUMN queries.at IS 'When it was made.';
COMMENT ON COLUMN queries.query IS 'The query, as `query_key` spells it.';
COMMENT ON COLUMN queries.visitor IS 'A short keyed hash that tells visitors apart; no address can be had from it.';
COMMENT ON COLUMN queries.insider IS 'Whether the visitor could see internal pages.';
COMMENT ON COLUMN queries.total IS 'Pages that matched.';
COMMENT ON COLUMN queries.took_ms IS 'Time to answer.';

CREATE TABLE counters (
    name TEXT NOT NULL,
    value FLOAT NOT NULL,
    PRIMARY KEY (name)
);
COMMENT ON TABLE counters IS 'Running totals for /metrics, over all web servers.';
COMMENT ON COLUMN counters.name IS 'What is counted.';
COMMENT ON COLUMN counters.value IS 'The sum so far.';

CREATE TABLE throttles (
    action TEXT NOT NULL,
    visitor INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    expires_at TIMESTAMP WITH TIME ZONE NOT NULL,
    PRIMARY KEY (action, visitor)
);
COMMENT ON TABLE throttles IS 'Recent attempts at rate-limited actions.';
COMMENT ON COLUMN throttles.action IS 'What is limited: login or submit.';
COMMENT ON COLUMN throttles.visitor IS 'A short keyed hash that tells visitors apart; no address can be had from it.';
COMMENT ON COLUMN throttles.attempts IS 'Attempts in the current window.';
COMMENT ON COLUMN throttles.expires_at IS 'When the window ends.';

CREATE TABLE secrets (
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (name)
);
COMMENT ON TABLE secrets IS 'The key that signs cookies and clicks, and the hash of the console''s password.';
COMMENT ON COLUMN secrets.name IS 'signing_key or password_hash.';
COMMENT ON COLUMN secrets.value IS 'The secret.';

CREATE TABLE sign_ins (
    digest TEXT NOT NULL,
    expires_at TIMESTAMP WITH TIME ZONE NOT NULL,
    PRIMARY KEY (digest)
);
COMMENT ON TABLE sign_ins IS 'Browsers that are signed in to the console.';
COMMENT ON COLUMN sign_ins.digest IS 'Hash of the cookie''s token and of the password.';
COMMENT ON COLUMN sign_ins.expires_at IS 'When the operator must sign in again.';

CREATE TABLE urls (
    id SERIAL NOT NULL,
    url TEXT NOT NULL,
    site_id INTEGER,
    state TEXT NOT NULL,
    reason TEXT NOT NULL,
    detail TEXT,
    depth INTEGER,
    redirect_to TEXT,
    http_status INTEGER,
    fetched_at TIMESTAMP WITH TIME ZONE,
    next_fetch_at TIMESTAMP WITH TIME ZONE,
    kind TEXT DEFAULT 'page' NOT NULL,
    found_by TEXT DEFAULT 'import' NOT NULL,
    found_at TIMESTAMP WITH TIME ZONE DEFAULT now() NOT NULL,
    referrer TEXT,
    anchor TEXT DEFAULT '' NOT NULL,
    trail TEXT[] DEFAULT '{}' NOT NULL,
    etag TEXT,
    last_modified TEXT,
    body_digest BIGINT,
    text_digest BIGINT,
    revisit_seconds INTEGER,
    failures SMALLINT DEFAULT 0 NOT NULL,
    PRIMARY KEY (id),
    UNIQUE (url),
    FOREIGN KEY(site_id) REFERENCES sites (id)
);
CREATE INDEX urls_due ON urls (next_fetch_at) WHERE next_fetch_at IS NOT NULL;
CREATE INDEX urls_site_state ON urls (site_id, state);
COMMENT ON TABLE urls IS 'The ledger: every known address, with its state and the reason.';
COMMENT ON COLUMN urls.id IS 'The URL''s number, and its page''s.';
COMMENT ON COLUMN urls.url IS 'The normalised address.';
COMMENT ON COLUMN urls.site_id IS 'Its site, if any.';
COMMENT ON COLUMN urls.state IS 'queued, indexed, duplicate, redirected, skipped, failed or gone.';
COMMENT ON COLUMN urls.reason IS 'Why it is in that state.';
COMMENT ON COLUMN urls.detail IS 'The rule, limit or address behind the reason.';
COMMENT ON COLUMN urls.depth IS 'Links from the start page; null if imported.';
COMMENT ON COLUMN urls.redirect_to IS 'Where it redirects.';
COMMENT ON COLUMN urls.http_status IS 'The last answer''s status.';
COMMENT ON COLUMN urls.fetched_at IS 'When it was last fetched.';
COMMENT ON COLUMN urls.next_fetch_at IS 'When it is due; null for never.';
COMMENT ON COLUMN urls.kind IS 'page, attachment, sitemap or feed.';
COMMENT ON COLUMN urls.found_by IS 'seed, link, redirect, sitemap and so on.';
COMMENT ON COLUMN urls.found_at IS 'When it became known.';
COMMENT ON COLUMN urls.referrer IS 'The address that led to it.';
COMMENT ON COLUMN urls.anchor IS 'Text of the link that led to it.';
COMMENT ON COLUMN urls.trail IS 'The addresses whose redirects led to it.';
COMMENT ON COLUMN urls.etag IS 'The last ETag header.';
COMMENT ON COLUMN urls.last_modified IS 'The last Last-Modified header.';
COMMENT ON COLUMN urls.body_digest IS 'Hash of the last answer.';
COMMENT ON COLUMN urls.text_digest IS 'Hash of its text: a change in it counts.';
COMMENT ON COLUMN urls.revisit_seconds IS 'Its present interval between visits.';
COMMENT ON COLUMN urls.failures IS 'Visits in a row that failed.';

CREATE TABLE troubles (
    site_id INTEGER NOT NULL,
    host TEXT NOT NULL,
    reason TEXT NOT NULL,
    since TIMESTAMP WITH TIME ZONE DEFAULT now() NOT NULL,
    resume_at TIMESTAMP WITH TIME ZONE,
    PRIMARY KEY (site_id, host),
    FOREIGN KEY(site_id) REFERENCES sites (id) ON DELETE CASCADE
);
COMMENT ON TABLE troubles IS 'Hosts that have stopped answering or refuse everything. Their sites are flagged.';
COMMENT ON COLUMN troubles.site_id IS 'The site.';
COMMENT ON COLUMN troubles.host IS 'One of its hosts, with the port.';
COMMENT ON COLUMN troubles.reason IS 'What goes wrong.';
COMMENT ON COLUMN troubles.since IS 'When it began.';
COMMENT ON COLUMN troubles.resume_at IS 'Until when the server asked to be left alone.';

CREATE TABLE frontier (
    url_id INTEGER NOT NULL,
    host TEXT NOT NULL,
    priority DOUBLE PRECISION NOT NULL,
    worker INTEGER,
    PRIMARY KEY (url_id),
    FOREIGN KEY(url_id) REFERENCES urls (id) ON DELETE CASCADE
);
CREATE INDEX frontier_order ON frontier (host, priority DESC, url_id);
COMMENT ON TABLE frontier IS 'The addresses to fetch now: new ones, and those due again.';
COMMENT ON COLUMN frontier.url_id IS 'Its row in urls.';
COMMENT ON COLUMN frontier.host IS 'The address''s host and port.';
COMMENT ON COLUMN frontier.priority IS 'Within a host, the highest goes first.';
COMMENT ON COLUMN frontier.worker IS 'The advisory lock of the crawler that claimed it.';

CREATE TABLE fetches (
    url_id INTEGER NOT NULL,
    at TIMESTAMP WITH TIME ZONE NOT NULL,
    http_status INTEGER,
    result TEXT NOT NULL,
    failed BOOLEAN NOT NULL,
    size INTEGER NOT NULL,
    took_ms INTEGER NOT NULL,
    FOREIGN KEY(url_id) REFERENCES urls (id) ON DELETE CASCADE
);
CREATE INDEX ix_fetches_at ON fetches (at);
CREATE INDEX ix_fetches_url_id ON fetches (url_id);
COMMENT ON TABLE fetches IS 'The visits of the last 30 days.';
COMMENT ON COLUMN fetches.url_id IS 'Its row in urls.';
COMMENT ON COLUMN fetches.at IS 'When the visit ended.';
COMMENT ON COLUMN fetches.http_status IS 'The answer''s status, if one came.';
COMMENT ON COLUMN fetches.result IS 'new, changed, unchanged, or a reason.';
COMMENT ON COLUMN fetches.failed IS 'Whether it told nothing about the page.';
COMMENT ON COLUMN fetches.size IS 'Bytes received.';
COMMENT ON COLUMN fetches.took_ms IS 'Time until the answer began.';

CREATE TABLE raw_pages (
    id BIGSERIAL NOT NULL,
    url_id INTEGER NOT NULL,
    url TEXT NOT NULL,
    fetched_at TIMESTAMP WITH TIME ZONE NOT NULL,
    content_type TEXT NOT NULL,
    disposition TEXT NOT NULL,
    robots TEXT NOT NULL,
    anchor TEXT NOT NULL,
    size INTEGER NOT NULL,
    digest BIGINT NOT NULL,
    body BYTEA NOT NULL,
    PRIMARY KEY (id),
    UNIQUE (url_id),
    FOREIGN KEY(url_id) REFERENCES urls (id)
);
COMMENT ON TABLE raw_pages IS 'The latest version of each page. All else in the index is rebuilt from these.';
COMMENT ON COLUMN raw_pages.id IS 'New for each stored version.';
COMMENT ON COLUMN raw_pages.url_id IS 'Its row in urls.';
COMMENT ON COLUMN raw_pages.url IS 'The address it came from.';
COMMENT ON COLUMN raw_pages.fetched_at IS 'When this version was fetched.';
COMMENT ON COLUMN raw_pages.content_type IS 'The Content-Type header.';
COMMENT ON COLUMN raw_pages.disposition IS 'The Content-Disposition header.';
COMMENT ON COLUMN raw_pages.robots IS 'The X-Robots-Tag headers, one to a line.';
COMMENT ON COLUMN raw_pages.anchor IS 'Text of the link that led here.';
COMMENT ON COLUMN raw_pages.size IS 'Bytes before compression.';
COMMENT ON COLUMN raw_pages.digest IS 'Hash of the bytes and of the headers that shape the reading.';
COMMENT ON COLUMN raw_pages.body IS 'The bytes as fetched, in one Zstandard frame: read by zstd -d.';

CREATE TABLE clicks (
    id BIGSERIAL NOT NULL,
    at TIMESTAMP WITH TIME ZONE DEFAULT now() NOT NULL,
    query TEXT NOT NULL,
    page_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    visitor INTEGER NOT NULL,
    PRIMARY KEY (id),
    FOREIGN KEY(page_id) REFERENCES urls (id) ON DELETE CASCADE
);
CREATE INDEX ix_clicks_at ON clicks (at);
CREATE INDEX ix_clicks_page_id ON clicks (page_id);
COMMENT ON TABLE clicks IS 'Clicks on results, which give user weight. Rows expire after `privacy.log_days`.';
COMMENT ON COLUMN clicks.id IS 'The click''s number.';
COMMENT ON COLUMN clicks.at IS 'When it was made.';
COMMENT ON COLUMN clicks.query IS 'The query, as `query_key` spells it.';
COMMENT ON COLUMN clicks.page_id IS 'The page.';
COMMENT ON COLUMN clicks.position IS 'The result''s place, from 1.';
COMMENT ON COLUMN clicks.visitor IS 'A short keyed hash that tells visitors apart; no address can be had from it.';
