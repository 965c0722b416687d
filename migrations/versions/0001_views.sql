INSERT INTO index_state DEFAULT VALUES;
INSERT INTO revisions DEFAULT VALUES;

-- These are compressed already, or are written and read too often to be worth compressing.
ALTER TABLE raw_pages ALTER body SET STORAGE EXTERNAL, SET (toast_tuple_target = 4000);
ALTER TABLE page_entries ALTER text SET STORAGE EXTERNAL, SET (toast_tuple_target = 8160);
ALTER TABLE page_words
    ALTER words SET STORAGE EXTERNAL, ALTER places SET STORAGE EXTERNAL,
    ALTER minhash SET STORAGE EXTERNAL, ALTER likeness_keys SET STORAGE EXTERNAL,
    SET (toast_tuple_target = 8160);
ALTER TABLE page_blocks ALTER blocks SET STORAGE EXTERNAL, ALTER boilerplate SET STORAGE EXTERNAL;
ALTER TABLE page_links
    ALTER packed SET STORAGE EXTERNAL, ALTER targets SET STORAGE EXTERNAL,
    ALTER anchors SET STORAGE EXTERNAL, ALTER contexts SET STORAGE EXTERNAL;
ALTER TABLE segments ALTER entries SET STORAGE EXTERNAL, ALTER urls SET STORAGE EXTERNAL;
ALTER TABLE segment_blocks
    ALTER keys SET STORAGE EXTERNAL, ALTER ends SET STORAGE EXTERNAL,
    ALTER postings SET STORAGE EXTERNAL, ALTER marks SET STORAGE EXTERNAL,
    SET (toast_tuple_target = 8160);
ALTER TABLE word_list ALTER words SET STORAGE EXTERNAL;

CREATE FUNCTION count_revision() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE revisions SET revision = revision + 1;
    RETURN NULL;
END $$;
CREATE TRIGGER revise AFTER INSERT OR UPDATE OR DELETE ON settings
    EXECUTE FUNCTION count_revision();
CREATE TRIGGER revise AFTER INSERT OR UPDATE OR DELETE ON pins
    EXECUTE FUNCTION count_revision();
CREATE TRIGGER revise AFTER INSERT OR UPDATE OF internal OR DELETE ON sites
    EXECUTE FUNCTION count_revision();

CREATE VIEW pages AS
SELECT p.url_id AS id, u.url, p.title, p.text, p.published,
       coalesce(r.page_rank, 1::real) AS page_rank, p.language, p.file_type, p.fingerprint,
       coalesce(o.originality, 1::real) AS originality,
       nullif(o.original_id, p.url_id) AS original_id, p.noarchive, p.id_numbers
FROM page_entries p
LEFT JOIN page_ranks r USING (url_id)
LEFT JOIN page_origins o USING (url_id)
JOIN urls u ON u.id = p.url_id;
COMMENT ON VIEW pages IS 'One row for each searchable page.';
COMMENT ON COLUMN pages.id IS 'The page''s number, which is also its number in urls.';
COMMENT ON COLUMN pages.url IS 'The best address among its equal copies.';
COMMENT ON COLUMN pages.title IS 'The title to show.';
COMMENT ON COLUMN pages.text IS 'The main content.';
COMMENT ON COLUMN pages.published IS 'The publication date, if known.';
COMMENT ON COLUMN pages.page_rank IS 'PageRank, scaled so that the mean page has 1.';
COMMENT ON COLUMN pages.language IS 'ISO 639-1 code, or empty.';
COMMENT ON COLUMN pages.file_type IS 'html, pdf, docx and so on.';
COMMENT ON COLUMN pages.fingerprint IS 'MD5 of its ten strongest keywords.';
COMMENT ON COLUMN pages.originality IS 'Share of its paragraphs that no earlier page has.';
COMMENT ON COLUMN pages.original_id IS 'The page that it nearly copies.';
COMMENT ON COLUMN pages.noarchive IS 'Whether the page forbids a snapshot.';
COMMENT ON COLUMN pages.id_numbers IS 'Valid resident ID numbers in it.';

CREATE VIEW links AS
SELECT u.url AS source_url, link.target_url, coalesce(link.anchor, '') AS anchor, u.id AS source_id
FROM page_links l
JOIN urls u ON u.id = l.url_id,
LATERAL (SELECT unnest(string_to_array(l.targets, E'\n')) AS target_url,
                unnest(string_to_array(l.anchors, E'\n')) AS anchor) link;
COMMENT ON VIEW links IS 'Every link on a stored page. Fast by source; see links_to for targets.';
COMMENT ON COLUMN links.source_url IS 'The page that holds the link.';
COMMENT ON COLUMN links.target_url IS 'Where it leads, normalised.';
COMMENT ON COLUMN links.anchor IS 'Its text.';
COMMENT ON COLUMN links.source_id IS 'The source''s number in urls.';

CREATE FUNCTION links_to(target text) RETURNS SETOF links LANGUAGE sql STABLE AS $$
    SELECT * FROM links
    WHERE target_url = target AND source_id = ANY (ARRAY(
        SELECT url_id FROM page_links
        WHERE strpos(E'\n' || targets || E'\n', E'\n' || target || E'\n') > 0))
$$;
COMMENT ON FUNCTION links_to IS 'The links to one address, without unpacking all the others.';

CREATE FUNCTION word_key(term text) RETURNS bigint LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS $$
    SELECT (('x' || left(md5(term), 15))::bit(60)::bigint) | (2::bigint << 60)
$$;
COMMENT ON FUNCTION word_key IS 'The key of a word''s postings in segment_blocks.';

CREATE FUNCTION int_at(bytes bytea, n int) RETURNS int LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT (get_byte(bytes, 4 * n) << 24) | (get_byte(bytes, 4 * n + 1) << 16)
         | (get_byte(bytes, 4 * n + 2) << 8) | get_byte(bytes, 4 * n + 3)
$$;
COMMENT ON FUNCTION int_at IS 'The n-th big-endian integer of a packed array, from 0.';

CREATE FUNCTION entries_with(key bigint) RETURNS SETOF int
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE ROWS 100 AS $$
DECLARE
    block record;
    n int;
    first int;
    found_postings bytea;
BEGIN
    FOR block IN
        SELECT b.* FROM segments s, LATERAL (
            SELECT position(int8send(key) IN keys) AS at, ends, postings FROM segment_blocks
            WHERE segment_id = s.id AND first_key <= key ORDER BY first_key DESC LIMIT 1) b
        WHERE b.at % 8 = 1
    LOOP
        n := block.at / 8;
        first := CASE WHEN n = 0 THEN 0 ELSE int_at(substr(block.ends, 4 * n - 3, 4), 0) END;
        found_postings := substr(block.postings, 4 * first + 1,
                                 4 * (int_at(substr(block.ends, 4 * n + 1, 4), 0) - first));
        RETURN QUERY SELECT int_at(found_postings, i)
                     FROM generate_series(0, length(found_postings) / 4 - 1) i;
    END LOOP;
END $$;
COMMENT ON FUNCTION entries_with IS 'The entries, live or not, in a word''s postings.';

CREATE FUNCTION format_weights() RETURNS real[] LANGUAGE sql STABLE PARALLEL SAFE AS $$
    WITH place (number, name, fallback, is_added) AS (VALUES
        (0, 'body', 0, true), (1, 'h1', 12, true), (2, 'h2', 8, true), (3, 'h3', 5, true),
        (4, 'description', 8, false), (5, 'keywords', 6, false), (6, 'alt', 5, false),
        (7, 'title', 20, true), (8, 'doubtful', 2, false), (9, 'boilerplate', 1, false)
    ), chosen AS (
        SELECT substr(name, 8) AS name, value::real FROM settings WHERE name LIKE 'format.%'
    )
    SELECT array_agg(
        coalesce(chosen.value, place.fallback, 0) + CASE WHEN place.is_added THEN
            coalesce((SELECT value FROM chosen WHERE name = 'occurrence'), 10)
            + format / 16 * coalesce((SELECT value FROM chosen WHERE name = 'bold'), 4)
        ELSE 0 END ORDER BY format)
    FROM generate_series(0, 31) format
    LEFT JOIN place ON place.number = format % 16
    LEFT JOIN chosen ON chosen.name = place.name
$$;
COMMENT ON FUNCTION format_weights IS 'The weight of one occurrence, by format byte plus 1.';

CREATE FUNCTION describe_word(
    positions int[], places bytea, weights real[], OUT formats text[], OUT weight real
) LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    names CONSTANT text[] := '{body,h1,h2,h3,description,keywords,alt,title,doubtful,boilerplate}';
    unpacked CONSTANT bytea := substr(places, 1);
    at int;
    format int;
    seen int := 0;
BEGIN
    weight := 0;
    formats := '{}';
    FOREACH at IN ARRAY positions LOOP
        format := get_byte(unpacked, at - 1);
        weight := weight + weights[format + 1];
        IF seen & (1 << (format % 16)) = 0 THEN
            formats := formats || names[format % 16 + 1];
        END IF;
        seen := seen | (1 << (format % 16)) | ((format / 16) << 16);
    END LOOP;
    IF seen >> 16 = 1 THEN
        formats := formats || 'bold'::text;
    END IF;
END $$;
COMMENT ON FUNCTION describe_word IS 'The formats and summed weight of a word''s occurrences.';

CREATE VIEW forward_index AS
SELECT u.id AS page_id, u.url, word.term, cardinality(word.positions) AS count,
       cardinality(word.positions)::real / length(w.places)::real AS density,
       d.formats, d.weight, word.positions
FROM page_words w
JOIN urls u ON u.id = w.url_id,
LATERAL (SELECT term, array_agg(at::int ORDER BY at) AS positions
         FROM unnest(string_to_array(w.words, ' ')) WITH ORDINALITY AS t (term, at)
         GROUP BY term) word,
LATERAL describe_word(word.positions, w.places, (SELECT format_weights())) d;
COMMENT ON VIEW forward_index IS 'The words of each page. Fast by page_id or url.';

CREATE VIEW inverted_index AS
SELECT p.url_id AS page_id, p.url, l.term AS term,
       cardinality(word.positions) AS count,
       cardinality(word.positions)::real / length(word.places)::real AS density,
       d.formats, d.weight, word.positions
FROM lexicon l,
LATERAL entries_with(word_key(l.term)) AS e (entry),
LATERAL (SELECT url_id, url FROM page_entries WHERE entry = e.entry OFFSET 0) p,
LATERAL (SELECT array_positions(string_to_array(words, ' '), l.term) AS positions,
                places
         FROM page_words WHERE url_id = p.url_id OFFSET 0) word,
LATERAL describe_word(word.positions, word.places, (SELECT format_weights())) d;
COMMENT ON VIEW inverted_index IS 'The pages of each word. Fast by term.';

DO $$
DECLARE
    view_name text;
    item record;
BEGIN
    FOREACH view_name IN ARRAY '{forward_index,inverted_index}'::text[] LOOP
        FOR item IN SELECT * FROM (VALUES
            ('page_id', 'The page''s number.'),
            ('url', 'The page''s address.'),
            ('term', 'A word, folded and stemmed, as `zhusou analyze` shows it.'),
            ('count', 'Its occurrences on the page.'),
            ('density', 'Its share of the page''s words.'),
            ('formats', 'Where it stands: title, h1, body, bold and so on.'),
            ('weight', 'Its summed format weight.'),
            ('positions', 'Its places among the page''s words, from 1.')
        ) AS t (name, comment) LOOP
            EXECUTE format('COMMENT ON COLUMN %I.%I IS %L', view_name, item.name, item.comment);
        END LOOP;
    END LOOP;
END $$;

CREATE VIEW terms AS
SELECT word_key(term) AS id, term, live.page_count
FROM lexicon
LEFT JOIN word_counts c USING (term),
LATERAL (SELECT coalesce(c.page_count, (
             SELECT count(*)::int FROM entries_with(word_key(term)) AS e (entry)
             WHERE e.entry NOT IN (SELECT entry FROM dead_entries))) AS page_count OFFSET 0) live
WHERE live.page_count > 0;
COMMENT ON VIEW terms IS 'Every word on a searchable page. Fast by term.';
COMMENT ON COLUMN terms.id IS 'The key of its postings.';
COMMENT ON COLUMN terms.term IS 'The word, folded and stemmed.';
COMMENT ON COLUMN terms.page_count IS 'Pages on which it is a word.';
