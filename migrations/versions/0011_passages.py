"""Pages' layouts, for an index of passages. The index is rebuilt from the stored pages."""

from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.execute("""
        TRUNCATE segments, segment_blocks, dead_entries, page_entries, page_words, page_anchors,
            copies, page_origins, page_blocks, templates, boilerplate, lexicon, word_counts,
            word_list;
        INSERT INTO backlog SELECT url_id, txid_current() FROM raw_pages ON CONFLICT DO NOTHING;

        ALTER TABLE page_entries
            ADD layout BYTEA NOT NULL, ADD fragments TEXT NOT NULL, ADD max_snippet INTEGER;
        ALTER TABLE page_entries ALTER layout SET STORAGE EXTERNAL;
        COMMENT ON COLUMN page_entries.layout IS 'Where its blocks lie, from which come passages.';
        COMMENT ON COLUMN page_entries.fragments IS 'How to link to its blocks, one to a line.';
        COMMENT ON COLUMN page_entries.max_snippet IS 'The characters that may be quoted, if few.';

        ALTER TABLE index_state ADD is_rebuilding BOOLEAN DEFAULT false NOT NULL;
        COMMENT ON COLUMN index_state.is_rebuilding IS 'Whether an upgrade has yet to refill it.';
        UPDATE index_state SET is_rebuilding = EXISTS (SELECT FROM backlog),
            generation = generation + 1, lexicon_epoch = lexicon_epoch + 1, ranked_revision = -1
    """)
