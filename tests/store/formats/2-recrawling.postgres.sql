CREATE SCHEMA fixture;
CREATE FUNCTION fixture.host_added() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN
        IF TRUE THEN UPDATE totals SET hosts = hosts + 1 WHERE TRUE; END IF; RETURN NULL; END $$;
CREATE FUNCTION fixture.url_changed() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN
        IF TRUE THEN UPDATE totals SET queued = queued + CASE WHEN NEW.state = 'queued' THEN 1 ELSE 0 END - CASE WHEN OLD.state = 'queued' THEN 1 ELSE 0 END, fetched = fetched + CASE WHEN NEW.state = 'fetched' THEN 1 ELSE 0 END - CASE WHEN OLD.state = 'fetched' THEN 1 ELSE 0 END, skipped = skipped + CASE WHEN NEW.state = 'skipped' THEN 1 ELSE 0 END - CASE WHEN OLD.state = 'skipped' THEN 1 ELSE 0 END, failed = failed + CASE WHEN NEW.state = 'failed' THEN 1 ELSE 0 END - CASE WHEN OLD.state = 'failed' THEN 1 ELSE 0 END, retrying = retrying + CASE WHEN NEW.state = 'queued' AND NEW.attempts > 0 THEN 1 ELSE 0 END - CASE WHEN OLD.state = 'queued' AND OLD.attempts > 0 THEN 1 ELSE 0 END WHERE TRUE; END IF; IF OLD.host_id = NEW.host_id THEN UPDATE host SET queued = queued + CASE WHEN NEW.state = 'queued' THEN 1 ELSE 0 END - CASE WHEN OLD.state = 'queued' THEN 1 ELSE 0 END, fetched = fetched + CASE WHEN NEW.state = 'fetched' THEN 1 ELSE 0 END - CASE WHEN OLD.state = 'fetched' THEN 1 ELSE 0 END, skipped = skipped + CASE WHEN NEW.state = 'skipped' THEN 1 ELSE 0 END - CASE WHEN OLD.state = 'skipped' THEN 1 ELSE 0 END, failed = failed + CASE WHEN NEW.state = 'failed' THEN 1 ELSE 0 END - CASE WHEN OLD.state = 'failed' THEN 1 ELSE 0 END, retrying = retrying + CASE WHEN NEW.state = 'queued' AND NEW.attempts > 0 THEN 1 ELSE 0 END - CASE WHEN OLD.state = 'queued' AND OLD.attempts > 0 THEN 1 ELSE 0 END WHERE id = NEW.host_id; END IF; IF NEW.host_id IS NULL THEN UPDATE host SET queued = queued - CASE WHEN OLD.state = 'queued' THEN 1 ELSE 0 END, fetched = fetched - CASE WHEN OLD.state = 'fetched' THEN 1 ELSE 0 END, skipped = skipped - CASE WHEN OLD.state = 'skipped' THEN 1 ELSE 0 END, failed = failed - CASE WHEN OLD.state = 'failed' THEN 1 ELSE 0 END, retrying = retrying - CASE WHEN OLD.state = 'queued' AND OLD.attempts > 0 THEN 1 ELSE 0 END WHERE id = OLD.host_id; END IF; IF OLD.host_id IS NULL THEN UPDATE host SET queued = queued + CASE WHEN NEW.state = 'queued' THEN 1 ELSE 0 END, fetched = fetched + CASE WHEN NEW.state = 'fetched' THEN 1 ELSE 0 END, skipped = skipped + CASE WHEN NEW.state = 'skipped' THEN 1 ELSE 0 END, failed = failed + CASE WHEN NEW.state = 'failed' THEN 1 ELSE 0 END, retrying = retrying + CASE WHEN NEW.state = 'queued' AND NEW.attempts > 0 THEN 1 ELSE 0 END WHERE id = NEW.host_id; END IF; IF OLD.state != 'queued' THEN UPDATE tally SET count = count - 1 WHERE state = OLD.state AND host_id = coalesce(OLD.host_id, 0) AND reason = coalesce(OLD.reason, '') AND status = coalesce(OLD.status, 0); END IF; IF TRUE THEN INSERT INTO tally (state, host_id, reason, status, count, example_id) SELECT NEW.state,
                    coalesce(NEW.host_id, 0), coalesce(NEW.reason, ''), coalesce(NEW.status, 0), 1, NEW.id
                WHERE NEW.state != 'queued' ON CONFLICT (state, host_id, reason, status)
                DO UPDATE SET count = tally.count + 1, example_id = NEW.id WHERE TRUE; END IF; IF OLD.reason = 'trap' THEN UPDATE trap SET count = count - 1 WHERE id = OLD.family; END IF; IF NEW.reason = 'trap' THEN UPDATE trap SET count = count + 1 WHERE id = NEW.family; END IF; RETURN NULL; END $$;
CREATE TABLE fixture.audit (
    id bigint NOT NULL,
    stamp text NOT NULL COLLATE pg_catalog."C",
    started_at double precision NOT NULL,
    summary text COLLATE pg_catalog."C"
);
CREATE SEQUENCE fixture.audit_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.audit_id_seq OWNED BY fixture.audit.id;
CREATE TABLE fixture.change (
    id bigint NOT NULL,
    url_id bigint NOT NULL,
    at double precision NOT NULL,
    before_at double precision,
    kind text NOT NULL COLLATE pg_catalog."C",
    is_minor bigint NOT NULL,
    named text NOT NULL COLLATE pg_catalog."C",
    edits text NOT NULL COLLATE pg_catalog."C",
    pairs text NOT NULL COLLATE pg_catalog."C",
    texts bytea
);
CREATE SEQUENCE fixture.change_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.change_id_seq OWNED BY fixture.change.id;
CREATE TABLE fixture.content (
    id bigint NOT NULL,
    etag text COLLATE pg_catalog."C",
    modified text COLLATE pg_catalog."C",
    columns text COLLATE pg_catalog."C",
    headers text COLLATE pg_catalog."C",
    links bytea,
    text bytea,
    body bytea,
    metas text COLLATE pg_catalog."C",
    item_lines text COLLATE pg_catalog."C",
    rendering text COLLATE pg_catalog."C",
    served bytea
);
ALTER TABLE ONLY fixture.content ALTER COLUMN links SET STORAGE EXTERNAL;
ALTER TABLE ONLY fixture.content ALTER COLUMN text SET STORAGE EXTERNAL;
ALTER TABLE ONLY fixture.content ALTER COLUMN body SET STORAGE EXTERNAL;
ALTER TABLE ONLY fixture.content ALTER COLUMN served SET STORAGE EXTERNAL;
CREATE SEQUENCE fixture.content_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.content_id_seq OWNED BY fixture.content.id;
CREATE TABLE fixture.control (
    id bigint NOT NULL,
    settings text NOT NULL COLLATE pg_catalog."C",
    wanted text NOT NULL COLLATE pg_catalog."C",
    revision bigint DEFAULT 0 NOT NULL,
    review_after bigint,
    created_at double precision NOT NULL,
    recrawl_at double precision
);
CREATE SEQUENCE fixture.control_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.control_id_seq OWNED BY fixture.control.id;
CREATE TABLE fixture.cookie (
    id bigint NOT NULL,
    site text NOT NULL COLLATE pg_catalog."C",
    slot text NOT NULL COLLATE pg_catalog."C",
    url text NOT NULL COLLATE pg_catalog."C",
    header text NOT NULL COLLATE pg_catalog."C",
    set_at double precision NOT NULL
);
CREATE SEQUENCE fixture.cookie_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.cookie_id_seq OWNED BY fixture.cookie.id;
CREATE TABLE fixture.derived (
    id bigint NOT NULL,
    linked bigint DEFAULT 0 NOT NULL,
    indexed bigint DEFAULT 0 NOT NULL,
    ranked bigint DEFAULT 0 NOT NULL,
    noticed bigint DEFAULT 0 NOT NULL,
    replaced bigint DEFAULT 0 NOT NULL
);
CREATE SEQUENCE fixture.derived_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.derived_id_seq OWNED BY fixture.derived.id;
CREATE TABLE fixture.event (
    id bigint NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    message text NOT NULL COLLATE pg_catalog."C",
    at double precision NOT NULL,
    data text COLLATE pg_catalog."C"
);
CREATE SEQUENCE fixture.event_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.event_id_seq OWNED BY fixture.event.id;
CREATE TABLE fixture.finding (
    id bigint NOT NULL,
    audit_id bigint NOT NULL,
    cause bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    url_id bigint NOT NULL,
    cause_subject text COLLATE pg_catalog."C",
    subject text COLLATE pg_catalog."C",
    detail text NOT NULL COLLATE pg_catalog."C",
    in_frame bigint NOT NULL
);
CREATE SEQUENCE fixture.finding_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.finding_id_seq OWNED BY fixture.finding.id;
CREATE TABLE fixture.fix (
    id bigint NOT NULL,
    audit_id bigint NOT NULL,
    cause bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    place bigint NOT NULL,
    subject text COLLATE pg_catalog."C",
    pages bigint NOT NULL,
    example text NOT NULL COLLATE pg_catalog."C",
    detail text NOT NULL COLLATE pg_catalog."C",
    in_template bigint NOT NULL,
    suggestion text COLLATE pg_catalog."C"
);
CREATE SEQUENCE fixture.fix_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.fix_id_seq OWNED BY fixture.fix.id;
CREATE TABLE fixture.host (
    id bigint NOT NULL,
    queued bigint DEFAULT 0 NOT NULL,
    fetched bigint DEFAULT 0 NOT NULL,
    skipped bigint DEFAULT 0 NOT NULL,
    failed bigint DEFAULT 0 NOT NULL,
    retrying bigint DEFAULT 0 NOT NULL,
    bytes bigint DEFAULT 0 NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    paused bigint DEFAULT 0 NOT NULL,
    dropped bigint DEFAULT 0 NOT NULL,
    own_delay double precision,
    own_limit bigint,
    crawl_delay double precision,
    strain double precision DEFAULT 0 NOT NULL,
    last_end double precision DEFAULT 0 NOT NULL,
    stretch double precision DEFAULT 1 NOT NULL,
    not_before double precision DEFAULT 0 NOT NULL,
    shared_due double precision DEFAULT 0 NOT NULL,
    address text COLLATE pg_catalog."C",
    proxy text COLLATE pg_catalog."C",
    latencies text COLLATE pg_catalog."C",
    language text COLLATE pg_catalog."C",
    worker bigint,
    delay_group text COLLATE pg_catalog."C",
    wanted_by bigint
);
CREATE SEQUENCE fixture.host_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.host_id_seq OWNED BY fixture.host.id;
CREATE TABLE fixture.known_error (
    id bigint NOT NULL,
    seen_at double precision NOT NULL
);
CREATE SEQUENCE fixture.known_error_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.known_error_id_seq OWNED BY fixture.known_error.id;
CREATE TABLE fixture.link (
    era bigint NOT NULL,
    target_id bigint NOT NULL,
    sources text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE fixture.url (
    id bigint NOT NULL,
    key bigint NOT NULL,
    url text NOT NULL COLLATE pg_catalog."C",
    host_id bigint,
    origin_id bigint,
    state text NOT NULL COLLATE pg_catalog."C",
    reason text COLLATE pg_catalog."C",
    detail text COLLATE pg_catalog."C",
    status bigint,
    rule text COLLATE pg_catalog."C",
    depth bigint NOT NULL,
    priority bigint NOT NULL,
    parent_id bigint,
    referrer_id bigint,
    hops bigint DEFAULT 0 NOT NULL,
    marks bigint DEFAULT 0 NOT NULL,
    family bigint,
    attempts bigint DEFAULT 0 NOT NULL,
    not_before double precision DEFAULT 0 NOT NULL,
    fetch_as text COLLATE pg_catalog."C",
    inlinks bigint DEFAULT 0 NOT NULL,
    rank double precision,
    change text COLLATE pg_catalog."C",
    found_at double precision NOT NULL,
    fetched_at double precision
);
CREATE VIEW fixture.links AS
 SELECT source.id AS source_id,
    target.id AS target_id,
    source.url AS source,
    target.url AS target
   FROM (((fixture.link
     CROSS JOIN LATERAL unnest((string_to_array(rtrim(link.sources, ','::text), ','::text))::bigint[]) sources(value))
     JOIN fixture.url source ON ((source.id = sources.value)))
     JOIN fixture.url target ON ((target.id = link.target_id)));
CREATE TABLE fixture.notice (
    id bigint NOT NULL,
    body text NOT NULL COLLATE pg_catalog."C"
);
CREATE SEQUENCE fixture.notice_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.notice_id_seq OWNED BY fixture.notice.id;
CREATE TABLE fixture.origin (
    id bigint NOT NULL,
    host_id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    robots_at double precision DEFAULT 0 NOT NULL,
    robots_note text COLLATE pg_catalog."C",
    crawl_delay double precision,
    mapped bigint DEFAULT 0 NOT NULL,
    holds bigint DEFAULT 0 NOT NULL,
    held_until double precision DEFAULT 0 NOT NULL,
    trouble text COLLATE pg_catalog."C",
    trouble_reason text COLLATE pg_catalog."C",
    good_urls text COLLATE pg_catalog."C",
    member_url text COLLATE pg_catalog."C",
    certificate_end double precision,
    due double precision,
    paced_to double precision,
    watched_since double precision
);
CREATE SEQUENCE fixture.origin_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.origin_id_seq OWNED BY fixture.origin.id;
CREATE TABLE fixture.page (
    id bigint NOT NULL,
    url_id bigint NOT NULL,
    status bigint,
    content_type text COLLATE pg_catalog."C",
    size bigint DEFAULT 0 NOT NULL,
    seconds double precision,
    title text COLLATE pg_catalog."C",
    language text COLLATE pg_catalog."C",
    redirect_to text COLLATE pg_catalog."C",
    canonical text COLLATE pg_catalog."C",
    digest bigint,
    duplicate_of bigint,
    noindex bigint DEFAULT 0 NOT NULL,
    nofollow bigint DEFAULT 0 NOT NULL,
    saved_as text COLLATE pg_catalog."C",
    recipe bigint DEFAULT 0 NOT NULL
);
CREATE SEQUENCE fixture.page_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.page_id_seq OWNED BY fixture.page.id;
CREATE VIEW fixture.pages AS
 SELECT url.id,
    url.url,
    url.state,
    url.status,
    url.reason AS reason_code,
    url.depth,
    page.content_type,
    page.size,
    page.title,
    page.language,
    page.redirect_to,
    page.canonical,
    page.noindex,
    url.inlinks,
    to_timestamp(url.fetched_at) AS fetched_at
   FROM (fixture.page
     JOIN fixture.url ON ((url.id = page.url_id)));
CREATE TABLE fixture.pickytui_format (
    version integer
);
CREATE TABLE fixture.request (
    id bigint NOT NULL,
    host_id bigint NOT NULL,
    url_id bigint,
    method text NOT NULL COLLATE pg_catalog."C",
    started double precision NOT NULL,
    seconds double precision NOT NULL,
    status bigint,
    trouble text COLLATE pg_catalog."C",
    delay double precision NOT NULL
);
CREATE SEQUENCE fixture.request_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.request_id_seq OWNED BY fixture.request.id;
CREATE TABLE fixture.robots_file (
    id bigint NOT NULL,
    body bytea NOT NULL,
    private bigint DEFAULT 0 NOT NULL
);
CREATE SEQUENCE fixture.robots_file_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.robots_file_id_seq OWNED BY fixture.robots_file.id;
CREATE TABLE fixture.run (
    id bigint NOT NULL,
    ending text COLLATE pg_catalog."C",
    message text COLLATE pg_catalog."C",
    started_at double precision,
    seen_at double precision,
    elapsed double precision DEFAULT 0 NOT NULL,
    active text COLLATE pg_catalog."C"
);
CREATE SEQUENCE fixture.run_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.run_id_seq OWNED BY fixture.run.id;
CREATE TABLE fixture.seed (
    id bigint NOT NULL,
    url text NOT NULL COLLATE pg_catalog."C",
    site text NOT NULL COLLATE pg_catalog."C",
    typed bigint DEFAULT 0 NOT NULL
);
CREATE SEQUENCE fixture.seed_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.seed_id_seq OWNED BY fixture.seed.id;
CREATE TABLE fixture.tally (
    state text NOT NULL COLLATE pg_catalog."C",
    host_id bigint NOT NULL,
    reason text NOT NULL COLLATE pg_catalog."C",
    status bigint NOT NULL,
    count bigint NOT NULL,
    example_id bigint NOT NULL
);
CREATE TABLE fixture.totals (
    id bigint NOT NULL,
    queued bigint DEFAULT 0 NOT NULL,
    fetched bigint DEFAULT 0 NOT NULL,
    skipped bigint DEFAULT 0 NOT NULL,
    failed bigint DEFAULT 0 NOT NULL,
    retrying bigint DEFAULT 0 NOT NULL,
    bytes bigint DEFAULT 0 NOT NULL,
    hosts bigint DEFAULT 0 NOT NULL
);
CREATE SEQUENCE fixture.totals_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.totals_id_seq OWNED BY fixture.totals.id;
CREATE TABLE fixture.trap (
    id bigint NOT NULL,
    pattern text NOT NULL COLLATE pg_catalog."C",
    example text NOT NULL COLLATE pg_catalog."C",
    released bigint DEFAULT 0 NOT NULL,
    count bigint DEFAULT 0 NOT NULL,
    held_at double precision NOT NULL
);
CREATE SEQUENCE fixture.trap_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.trap_id_seq OWNED BY fixture.trap.id;
CREATE TABLE fixture.undo (
    id bigint NOT NULL,
    label text NOT NULL COLLATE pg_catalog."C",
    inverse text NOT NULL COLLATE pg_catalog."C"
);
CREATE SEQUENCE fixture.undo_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.undo_id_seq OWNED BY fixture.undo.id;
CREATE SEQUENCE fixture.url_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.url_id_seq OWNED BY fixture.url.id;
CREATE VIEW fixture.urls AS
 SELECT url.id,
    url.url,
    to_timestamp(url.found_at) AS created_at,
    to_timestamp(COALESCE(url.fetched_at, url.found_at)) AS updated_at
   FROM fixture.url;
CREATE TABLE fixture.visit (
    id bigint NOT NULL,
    origin_id bigint NOT NULL,
    due double precision,
    boost double precision NOT NULL,
    news_at double precision NOT NULL,
    has_told bigint NOT NULL,
    misled bigint NOT NULL,
    is_hinted bigint NOT NULL
);
CREATE SEQUENCE fixture.visit_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.visit_id_seq OWNED BY fixture.visit.id;
CREATE TABLE fixture.words (
    id bigint NOT NULL,
    title tsvector,
    text tsvector
);
CREATE TABLE fixture.worker (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    started_at double precision NOT NULL,
    seen_at double precision NOT NULL,
    pages bigint DEFAULT 0 NOT NULL,
    allowance bigint DEFAULT 0 NOT NULL,
    active text COLLATE pg_catalog."C"
);
CREATE SEQUENCE fixture.worker_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.worker_id_seq OWNED BY fixture.worker.id;
ALTER TABLE ONLY fixture.audit ALTER COLUMN id SET DEFAULT nextval('fixture.audit_id_seq'::regclass);
ALTER TABLE ONLY fixture.change ALTER COLUMN id SET DEFAULT nextval('fixture.change_id_seq'::regclass);
ALTER TABLE ONLY fixture.content ALTER COLUMN id SET DEFAULT nextval('fixture.content_id_seq'::regclass);
ALTER TABLE ONLY fixture.control ALTER COLUMN id SET DEFAULT nextval('fixture.control_id_seq'::regclass);
ALTER TABLE ONLY fixture.cookie ALTER COLUMN id SET DEFAULT nextval('fixture.cookie_id_seq'::regclass);
ALTER TABLE ONLY fixture.derived ALTER COLUMN id SET DEFAULT nextval('fixture.derived_id_seq'::regclass);
ALTER TABLE ONLY fixture.event ALTER COLUMN id SET DEFAULT nextval('fixture.event_id_seq'::regclass);
ALTER TABLE ONLY fixture.finding ALTER COLUMN id SET DEFAULT nextval('fixture.finding_id_seq'::regclass);
ALTER TABLE ONLY fixture.fix ALTER COLUMN id SET DEFAULT nextval('fixture.fix_id_seq'::regclass);
ALTER TABLE ONLY fixture.host ALTER COLUMN id SET DEFAULT nextval('fixture.host_id_seq'::regclass);
ALTER TABLE ONLY fixture.known_error ALTER COLUMN id SET DEFAULT nextval('fixture.known_error_id_seq'::regclass);
ALTER TABLE ONLY fixture.notice ALTER COLUMN id SET DEFAULT nextval('fixture.notice_id_seq'::regclass);
ALTER TABLE ONLY fixture.origin ALTER COLUMN id SET DEFAULT nextval('fixture.origin_id_seq'::regclass);
ALTER TABLE ONLY fixture.page ALTER COLUMN id SET DEFAULT nextval('fixture.page_id_seq'::regclass);
ALTER TABLE ONLY fixture.request ALTER COLUMN id SET DEFAULT nextval('fixture.request_id_seq'::regclass);
ALTER TABLE ONLY fixture.robots_file ALTER COLUMN id SET DEFAULT nextval('fixture.robots_file_id_seq'::regclass);
ALTER TABLE ONLY fixture.run ALTER COLUMN id SET DEFAULT nextval('fixture.run_id_seq'::regclass);
ALTER TABLE ONLY fixture.seed ALTER COLUMN id SET DEFAULT nextval('fixture.seed_id_seq'::regclass);
ALTER TABLE ONLY fixture.totals ALTER COLUMN id SET DEFAULT nextval('fixture.totals_id_seq'::regclass);
ALTER TABLE ONLY fixture.trap ALTER COLUMN id SET DEFAULT nextval('fixture.trap_id_seq'::regclass);
ALTER TABLE ONLY fixture.undo ALTER COLUMN id SET DEFAULT nextval('fixture.undo_id_seq'::regclass);
ALTER TABLE ONLY fixture.url ALTER COLUMN id SET DEFAULT nextval('fixture.url_id_seq'::regclass);
ALTER TABLE ONLY fixture.visit ALTER COLUMN id SET DEFAULT nextval('fixture.visit_id_seq'::regclass);
ALTER TABLE ONLY fixture.worker ALTER COLUMN id SET DEFAULT nextval('fixture.worker_id_seq'::regclass);
INSERT INTO fixture.change VALUES (1, 5, 1798720948.5031993, 1798720947.7557328, 'changed', 0, '["text"]', '[["Open on Mondays.", "Closed until spring.", -1648642235340275538, ""]]', '{}', '\x28b52ffd20308101005b5b224f70656e206f6e204d6f6e646179732e225d2c205b22436c6f73656420756e74696c20737072696e672e225d5d');
INSERT INTO fixture.content VALUES (17, NULL, NULL, NULL, 'Content-Length: 78
Content-Type: text/html; charset=utf-8', '\x28b52ffd200e7100005b302c302c5b5d2c747275655d0a', '\x28b52ffd200b59000061207461776e79206f776c', '\x28b52ffd204e150200e2840f14b015b601d7a3250967946bc528240dc82a1f8e075f4b41be21e3c9b0e59486baf1d752f85637c83f54a2e47232f04325ea5bddf071a0239c5915a4011c00', '', NULL, NULL, NULL);
INSERT INTO fixture.content VALUES (18, NULL, NULL, NULL, 'Content-Length: 87
Content-Type: text/html; charset=utf-8', '\x28b52ffd200e7100005b302c302c5b5d2c747275655d0a', '\x28b52ffd2014a10000436c6f73656420756e74696c20737072696e672e', '\x28b52ffd205765020072051217b0271d705a36b697085eda21d2be9151d2a98175de70184e768aaa51154030d0800e9278e340ec8e9301a33ad9296a2b67aabe3cbe7a34812f8fafad9ca9b370430ea50f8e110d00', '', NULL, NULL, NULL);
INSERT INTO fixture.content VALUES (19, NULL, NULL, NULL, 'Content-Length: 78
Content-Type: text/html; charset=utf-8', '\x28b52ffd200e7100005b302c302c5b5d2c747275655d0a', '\x28b52ffd200b5900006120736e6f7779206f776c', '\x28b52ffd204e250200e204101590a76db4288a16d300b1f2b0b39f74e99900bba507df4a42be21e349b1270704316efcad247e0d3bf20db528590b07b8a116f56bd8f928d01366560359830300', '', NULL, NULL, NULL);
INSERT INTO fixture.content VALUES (20, NULL, NULL, NULL, 'Content-Length: 292
Content-Type: text/html; charset=utf-8', '\x28b52ffd605600cd0400e2481e1e5085d80120ed2631e350db49c930c8ccc2b7f873db22b03d2c62261b33294d63b8453d7ac723b459bcf34559bf6387007dacf372ff9e17e31db519d39e5dd111d2664adbc3d49113ed61f2e849b9527bc0943ce5736da6908332e5839cd7f3c4fc29a5c039a1c0d38d38f7316c61093b586405ce269b38010a00e4915f20040e35cc68008a87ffa11653d4723d970bd442c8c10905', '\x28b52ffd2018c1000072656c3d63616e6f6e6963616c2c206578706c61696e6564', '\x28b52ffd602400a50500824d261970a7758973412d3198c84288a8e3340e65745f4bfec2ff7f4bfad02a4a2a2ba9683823b86d817d2ce20168be97a0e18ce8631534a739620c54ea9644ec6a9b15300130cd4df1ddea4d65a90fad22152da7928ace1d82fbbd7be6e4b8df3b46050d4263f836ff7ae3efc52d6806b82582bd47f9f23d689a1b2170d5a9c3300c422af7ab2fe9ea1050ee579f8a96536a0f3e1166efcf424206080027ca0bc5941e52c4155520a98e8e990d18ce199c3203', '', NULL, NULL, NULL);
INSERT INTO fixture.content VALUES (21, NULL, NULL, NULL, 'Content-Length: 0
Location: /a
Content-Type: text/plain', '\x28b52ffd2044950100a4025b312c312c5b305d2c66616c73655d0a687474703a2f2f6f6c642e6c6f63616c686f73743a38312f610001006a7b9601', NULL, NULL, '', NULL, NULL, NULL);
INSERT INTO fixture.content VALUES (22, NULL, NULL, NULL, 'Content-Length: 84
Content-Type: text/html; charset=utf-8', '\x28b52ffd200e7100005b302c302c5b5d2c747275655d0a', '\x28b52ffd201189000065696e65205363686c6569657265756c65', '\x28b52ffd20543d020042c51016a0276d00e51f44a61400926c61e81a129d4f0dd581013e5506aa0df558bcf03b1a211827dc6dea5365a88bdca83ee625f558047ccccbbac8adc641dab8394994023400', '', NULL, NULL, NULL);
INSERT INTO fixture.content VALUES (23, NULL, NULL, NULL, 'Content-Length: 32
Content-Type: text/css', '\x28b52ffd203ef101005b312c312c5b305d2c66616c73655d0a687474703a2f2f6f6c642e6c6f63616c686f73743a38312f626172652e706e67002f626172652e706e6700435353', NULL, NULL, '', NULL, NULL, NULL);
INSERT INTO fixture.content VALUES (24, NULL, NULL, NULL, 'Content-Length: 0
Content-Type: text/plain', NULL, NULL, NULL, '', NULL, NULL, NULL);
INSERT INTO fixture.content VALUES (25, NULL, NULL, NULL, 'Content-Length: 4
Content-Type: image/png', NULL, NULL, NULL, '', NULL, NULL, NULL);
INSERT INTO fixture.content VALUES (26, NULL, NULL, NULL, 'Content-Length: 4
Content-Type: image/png', NULL, NULL, NULL, '', NULL, NULL, NULL);
INSERT INTO fixture.content VALUES (27, NULL, NULL, NULL, 'Content-Length: 229
Content-Type: text/html; charset=utf-8', '\x28b52ffd6018008d0300f2c6161980b9398004f3937f8cb9f098884c0d600ffc5bfc960900d553096bdea8f4ced4f65e86d6bd09cf9d4df136b7262acdd496a1b5094f36459b1f876497226510aa00a8f44f14bbc8580e5bec2d862b1ce10627b8e302ca218728010700d025e5e7e2c092813dc042805a483538a1', '\x28b52ffd20144d000018676f200100ce6e08', '\x28b52ffd20e57d03001247161880a96de01744daa4868ddf8d28f3604ccb2d696d0196314e5fa8886942a4e92416610e7b30534211f0336be1c7d91120a4c114e72bf395bf50111f2f8df9a59462f889f6ac3913153cd19ef5f1d2f8285953a45a3b50341c070038379c33192021801e20213a135db74d33', '', NULL, NULL, NULL);
INSERT INTO fixture.content VALUES (28, NULL, NULL, NULL, 'Content-Length: 93
Content-Type: application/xml', '\x28b52ffd20530d020094035b312c312c5b305d2c66616c73655d0a687474703a2f2f6f6c642e6c6f63616c686f73743a38312f6100646174653d323032302d30322d303301006a7b9601', NULL, '\x28b52ffd205d6d020052051115a0276d62a19cd4e74642c565a2603dbdec50158c01a6441e976cc725930535488d22456c3882a6b9eddcc9860283a279c5cdb903861f5129a81676eeb6e3da94c8e33a0100c611330a', '', NULL, NULL, NULL);
INSERT INTO fixture.content VALUES (29, NULL, NULL, NULL, 'Content-Length: 224
Content-Type: text/html; charset=utf-8', '\x28b52ffd208fd502003245131990a90d584b1abf0ff7b73129ac7607f1d7d0da222aee4ca253050472e0c1f571ab8403596cd8a45dde6a9e3b2bcb8bf75b4d2340efdd78b1e6a2dc9928f1df0cb58ae45105d02020e1c19302031004c8585e801d2c03', '\x28b52ffd200e71000061206261726e206f776c0a0a676f', '\x28b52ffd20e0bd0400928a201fa025cd01ff0f5635db73b2bd09f91e36b19f4bf21fa2249b94c8c5deac8801fa103324017449b282e2a60e24b98089d5d688d521f5216652d13e915474ee049c5fbbfe933bbf7647040bc25258cbef5dedcd8b4bb008bc2581bc472db6f660e13731b014a78e310621f5dcaa49b61b83033db7ea54b44fa94cd0497c787d1822640600b38a94a28a2ed5d131b301c33d835366', '', NULL, NULL, NULL);
INSERT INTO fixture.control VALUES (1, '{"delay": 0.0, "fallback_delay": null, "max_crawl_delay": 60.0, "jitter": false, "share_delay": "host", "concurrency": 64, "per_host": 1, "user_agent": "pickytui/0.1.0", "contact": null, "robots_alias": null, "ignore_robots": false, "robots_unreachable": "hold", "scope": "host", "www": true, "include": [], "exclude": [], "order": "breadth", "check_external": false, "check_assets": true, "sitemaps": true, "head": false, "traps": true, "strip_param": [], "follow_nofollow": false, "binary": false, "types": [], "save": null, "extract": [], "keep_bodies": "text", "archive": false, "content_selector": null, "drop_selector": null, "hook_concurrency": 1, "render": "off", "browser": null, "tabs": 4, "wait_for": null, "scroll": 0, "screenshots": null, "watch": false, "every": 86400.0, "ignore_changes": [], "ignore_text": [], "versions": 5, "notify": "http://127.0.0.1:9/hook", "max_pages": null, "max_pages_per_host": 10000, "max_depth": null, "max_bytes": null, "max_time": null, "max_size": 4194304, "max_links": 10000, "max_url_length": 2048, "max_redirects": 10, "timeout": 30.0, "retries": 0, "proxy": [], "header": [], "auth": [], "login": null, "login_as": null, "allow_action": [], "full_referer": false, "ca_file": null, "insecure": false, "allow_private": false, "skip_check": [], "audit_limit": [], "accept": [], "render_hosts": [], "asset_reach": "any", "hooks": null, "parsed": [], "partial_seeds": null, "cookie_sites": [], "login_sites": []}', 'run', 8, NULL, 1798720947.389487, 1798720949.6716216);
INSERT INTO fixture.derived VALUES (1, 29, 26, 29, 1, 16);
INSERT INTO fixture.event VALUES (1, 'command', '', '--delay 0s (was 1s), --check-assets on (was off), --sitemaps on (was off), --retries 0 (was 3), --proxy http://127.0.0.1:45205 (was none)', 1798720947.451594, NULL);
INSERT INTO fixture.event VALUES (2, 'command', '', 'added http://old.localhost:81/', 1798720947.4680274, NULL);
INSERT INTO fixture.event VALUES (3, 'worker', 'vm:14354', 'joined', 1798720947.6854618, NULL);
INSERT INTO fixture.event VALUES (4, 'status', '', 'engine started', 1798720947.6907206, NULL);
INSERT INTO fixture.event VALUES (5, 'robots', 'http://old.localhost:81', '1 rule for *', 1798720947.7132604, NULL);
INSERT INTO fixture.event VALUES (6, 'allowed', 'http://old.localhost:81/', 'no rule matches', 1798720947.7381446, NULL);
INSERT INTO fixture.event VALUES (7, 'disallowed', 'http://old.localhost:81/no', 'line 2 Disallow: /no', 1798720947.7434127, NULL);
INSERT INTO fixture.event VALUES (8, 'saved', 'http://old.localhost:81/', '200 text/html', 1798720947.7435122, NULL);
INSERT INTO fixture.event VALUES (9, 'allowed', 'http://old.localhost:81/sitemap.xml', 'no rule matches', 1798720947.743555, NULL);
INSERT INTO fixture.event VALUES (10, 'saved', 'http://old.localhost:81/sitemap.xml', '200 application/xml', 1798720947.743591, NULL);
INSERT INTO fixture.event VALUES (11, 'allowed', 'http://old.localhost:81/a', 'no rule matches', 1798720947.763995, NULL);
INSERT INTO fixture.event VALUES (12, 'saved', 'http://old.localhost:81/a', '200 text/html', 1798720947.7651265, NULL);
INSERT INTO fixture.event VALUES (13, 'allowed', 'http://old.localhost:81/down', 'no rule matches', 1798720947.765162, NULL);
INSERT INTO fixture.event VALUES (14, 'saved', 'http://old.localhost:81/down', '200 text/html', 1798720947.7651865, NULL);
INSERT INTO fixture.event VALUES (15, 'allowed', 'http://old.localhost:81/edit', 'no rule matches', 1798720947.7652042, NULL);
INSERT INTO fixture.event VALUES (16, 'saved', 'http://old.localhost:81/edit', '200 text/html', 1798720947.7652256, NULL);
INSERT INTO fixture.event VALUES (17, 'allowed', 'http://old.localhost:81/shut', 'no rule matches', 1798720947.7652407, NULL);
INSERT INTO fixture.event VALUES (18, 'saved', 'http://old.localhost:81/shut', '200 text/html', 1798720947.7652576, NULL);
INSERT INTO fixture.event VALUES (19, 'allowed', 'http://old.localhost:81/twin', 'no rule matches', 1798720947.765287, NULL);
INSERT INTO fixture.event VALUES (20, 'saved', 'http://old.localhost:81/twin', '200 text/html', 1798720947.7654462, NULL);
INSERT INTO fixture.event VALUES (21, 'allowed', 'http://old.localhost:81/old', 'no rule matches', 1798720947.7678196, NULL);
INSERT INTO fixture.event VALUES (22, 'saved', 'http://old.localhost:81/old', '302 text/plain', 1798720947.767872, NULL);
INSERT INTO fixture.event VALUES (23, 'allowed', 'http://old.localhost:81/de', 'no rule matches', 1798720947.7846088, NULL);
INSERT INTO fixture.event VALUES (24, 'saved', 'http://old.localhost:81/de', '200 text/html', 1798720947.7846568, NULL);
INSERT INTO fixture.event VALUES (25, 'allowed', 'http://old.localhost:81/style.css', 'no rule matches', 1798720947.784671, NULL);
INSERT INTO fixture.event VALUES (26, 'skipped', 'http://old.localhost:81/style.css', 'tested and alive, but not crawled', 1798720947.7847016, NULL);
INSERT INTO fixture.event VALUES (27, 'allowed', 'http://old.localhost:81/lost', 'no rule matches', 1798720947.7847176, NULL);
INSERT INTO fixture.event VALUES (28, 'error', 'http://old.localhost:81/lost', 'HTTP 404 Not Found', 1798720947.7847328, NULL);
INSERT INTO fixture.event VALUES (29, 'allowed', 'http://old.localhost:81/owl.png', 'no rule matches', 1798720947.7847455, NULL);
INSERT INTO fixture.event VALUES (30, 'skipped', 'http://old.localhost:81/owl.png', 'tested and alive, but not crawled', 1798720947.7847586, NULL);
INSERT INTO fixture.event VALUES (31, 'allowed', 'http://old.localhost:81/bare.png', 'no rule matches', 1798720947.78477, NULL);
INSERT INTO fixture.event VALUES (32, 'skipped', 'http://old.localhost:81/bare.png', 'tested and alive, but not crawled', 1798720947.7847824, NULL);
INSERT INTO fixture.event VALUES (33, 'worker', 'vm:14354', 'left; its 1 host can be taken', 1798720947.7920406, NULL);
INSERT INTO fixture.event VALUES (34, 'done', 'finished', 'finished', 1798720947.7935145, NULL);
INSERT INTO fixture.event VALUES (35, 'command', '', '--notify http://127.0.0.1:9/… (was none)', 1798720948.22153, NULL);
INSERT INTO fixture.event VALUES (36, 'command', '', 'queued 13 URLs for another visit', 1798720948.2354794, NULL);
INSERT INTO fixture.event VALUES (37, 'worker', 'vm:14361', 'joined', 1798720948.4405386, NULL);
INSERT INTO fixture.event VALUES (38, 'status', '', 'engine started', 1798720948.4441602, NULL);
INSERT INTO fixture.event VALUES (39, 'robots', 'http://old.localhost:81', '1 rule for *', 1798720948.4805148, NULL);
INSERT INTO fixture.event VALUES (40, 'allowed', 'http://old.localhost:81/', 'no rule matches', 1798720948.5823095, NULL);
INSERT INTO fixture.event VALUES (41, 'saved', 'http://old.localhost:81/', '200 text/html', 1798720948.5971587, NULL);
INSERT INTO fixture.event VALUES (42, 'allowed', 'http://old.localhost:81/sitemap.xml', 'no rule matches', 1798720948.5972598, NULL);
INSERT INTO fixture.event VALUES (43, 'saved', 'http://old.localhost:81/sitemap.xml', '200 application/xml', 1798720948.6009312, NULL);
INSERT INTO fixture.event VALUES (44, 'allowed', 'http://old.localhost:81/a', 'no rule matches', 1798720948.6010196, NULL);
INSERT INTO fixture.event VALUES (45, 'saved', 'http://old.localhost:81/a', '200 text/html', 1798720948.603882, NULL);
INSERT INTO fixture.event VALUES (46, 'allowed', 'http://old.localhost:81/down', 'no rule matches', 1798720948.60396, NULL);
INSERT INTO fixture.event VALUES (47, 'saved', 'http://old.localhost:81/down', '200 text/html', 1798720948.6075668, NULL);
INSERT INTO fixture.event VALUES (48, 'change', 'http://old.localhost:81/edit', 'changed: text', 1798720948.5031993, '{"id": 1, "at": "2026-12-31T12:42:28.503Z", "url": "http://old.localhost:81/edit", "change": "changed", "fields": ["text"], "added": "Closed until spring.", "removed": "Open on Mondays."}');
INSERT INTO fixture.event VALUES (49, 'allowed', 'http://old.localhost:81/edit', 'no rule matches', 1798720948.6412327, NULL);
INSERT INTO fixture.event VALUES (50, 'saved', 'http://old.localhost:81/edit', '200 text/html', 1798720948.645667, NULL);
INSERT INTO fixture.event VALUES (51, 'allowed', 'http://old.localhost:81/shut', 'no rule matches', 1798720948.6457267, NULL);
INSERT INTO fixture.event VALUES (52, 'saved', 'http://old.localhost:81/shut', '200 text/html', 1798720948.648393, NULL);
INSERT INTO fixture.event VALUES (53, 'allowed', 'http://old.localhost:81/twin', 'no rule matches', 1798720948.6484368, NULL);
INSERT INTO fixture.event VALUES (54, 'saved', 'http://old.localhost:81/twin', '200 text/html', 1798720948.6505132, NULL);
INSERT INTO fixture.event VALUES (55, 'allowed', 'http://old.localhost:81/old', 'no rule matches', 1798720948.6516836, NULL);
INSERT INTO fixture.event VALUES (56, 'saved', 'http://old.localhost:81/old', '302 text/plain', 1798720948.6536524, NULL);
INSERT INTO fixture.event VALUES (57, 'allowed', 'http://old.localhost:81/de', 'no rule matches', 1798720948.6536953, NULL);
INSERT INTO fixture.event VALUES (58, 'saved', 'http://old.localhost:81/de', '200 text/html', 1798720948.6561348, NULL);
INSERT INTO fixture.event VALUES (59, 'allowed', 'http://old.localhost:81/style.css', 'no rule matches', 1798720948.6561594, NULL);
INSERT INTO fixture.event VALUES (60, 'skipped', 'http://old.localhost:81/style.css', 'tested and alive, but not crawled', 1798720948.6565416, NULL);
INSERT INTO fixture.event VALUES (61, 'allowed', 'http://old.localhost:81/lost', 'no rule matches', 1798720948.6565638, NULL);
INSERT INTO fixture.event VALUES (62, 'error', 'http://old.localhost:81/lost', 'HTTP 404 Not Found', 1798720948.6570816, NULL);
INSERT INTO fixture.event VALUES (63, 'allowed', 'http://old.localhost:81/owl.png', 'no rule matches', 1798720948.6571019, NULL);
INSERT INTO fixture.event VALUES (64, 'skipped', 'http://old.localhost:81/owl.png', 'tested and alive, but not crawled', 1798720948.657465, NULL);
INSERT INTO fixture.event VALUES (65, 'allowed', 'http://old.localhost:81/bare.png', 'no rule matches', 1798720948.6574817, NULL);
INSERT INTO fixture.event VALUES (66, 'skipped', 'http://old.localhost:81/bare.png', 'tested and alive, but not crawled', 1798720948.6577826, NULL);
INSERT INTO fixture.event VALUES (67, 'watch', '--notify', 'the receiver did not take a notice (could not connect: connection refused); it is kept for another try', 1798720948.7570813, NULL);
INSERT INTO fixture.event VALUES (68, 'worker', 'vm:14361', 'left', 1798720948.759763, NULL);
INSERT INTO fixture.event VALUES (69, 'done', 'finished', 'finished', 1798720948.7607043, NULL);
INSERT INTO fixture.event VALUES (70, 'command', '', '--max-pages 4 (was none)', 1798720949.6660557, NULL);
INSERT INTO fixture.event VALUES (71, 'command', '', 'queued 13 URLs for another visit', 1798720949.677071, NULL);
INSERT INTO fixture.event VALUES (72, 'worker', 'vm:14374', 'joined', 1798720949.9585824, NULL);
INSERT INTO fixture.event VALUES (73, 'status', '', 'engine started', 1798720949.9649327, NULL);
INSERT INTO fixture.event VALUES (74, 'watch', '--notify', 'the receiver did not take a notice (could not connect: connection refused); it is kept for another try', 1798720949.9843667, NULL);
INSERT INTO fixture.event VALUES (75, 'robots', 'http://old.localhost:81', '2 rules for *', 1798720950.0161514, NULL);
INSERT INTO fixture.event VALUES (76, 'allowed', 'http://old.localhost:81/', 'no rule matches', 1798720950.0512948, NULL);
INSERT INTO fixture.event VALUES (77, 'saved', 'http://old.localhost:81/', '200 text/html', 1798720950.0567656, NULL);
INSERT INTO fixture.event VALUES (78, 'allowed', 'http://old.localhost:81/sitemap.xml', 'no rule matches', 1798720950.0568373, NULL);
INSERT INTO fixture.event VALUES (79, 'saved', 'http://old.localhost:81/sitemap.xml', '200 application/xml', 1798720950.0600991, NULL);
INSERT INTO fixture.event VALUES (80, 'allowed', 'http://old.localhost:81/a', 'no rule matches', 1798720950.0601761, NULL);
INSERT INTO fixture.event VALUES (81, 'saved', 'http://old.localhost:81/a', '200 text/html', 1798720950.062905, NULL);
INSERT INTO fixture.event VALUES (82, 'allowed', 'http://old.localhost:81/down', 'no rule matches', 1798720950.062968, NULL);
INSERT INTO fixture.event VALUES (83, 'error', 'http://old.localhost:81/down', 'HTTP 501 Not Implemented', 1798720950.0638518, NULL);
INSERT INTO fixture.event VALUES (84, 'watch', '--notify', 'the receiver did not take a notice (could not connect: connection refused); it is kept for another try', 1798720950.161271, NULL);
INSERT INTO fixture.event VALUES (85, 'worker', 'vm:14374', 'left', 1798720950.1640801, NULL);
INSERT INTO fixture.event VALUES (86, 'done', 'limit', 'stopped at --max-pages 4', 1798720950.1652079, NULL);
INSERT INTO fixture.event VALUES (87, 'command', '', '--max-pages none (was 4), --proxy none (was http://127.0.0.1:45205)', 1798720950.6035304, NULL);
INSERT INTO fixture.host VALUES (1, 10, 3, 0, 1, 0, 546, 'old.localhost', 0, 0, NULL, NULL, NULL, 0, 1798720950.0468342, 1.4393031486685675, 0, 0, NULL, 'http://127.0.0.1:45205', '2 2 2 1 1', NULL, NULL, NULL, NULL);
INSERT INTO fixture.link VALUES (0, 12, '7,');
INSERT INTO fixture.link VALUES (0, 13, '7,');
INSERT INTO fixture.link VALUES (0, 14, '7,11,');
INSERT INTO fixture.link VALUES (0, 4, '1,');
INSERT INTO fixture.link VALUES (0, 5, '1,');
INSERT INTO fixture.link VALUES (0, 6, '1,');
INSERT INTO fixture.link VALUES (0, 7, '1,');
INSERT INTO fixture.link VALUES (0, 8, '1,');
INSERT INTO fixture.link VALUES (0, 9, '1,');
INSERT INTO fixture.link VALUES (0, 3, '7,8,1,2,');
INSERT INTO fixture.link VALUES (0, 1, '3,');
INSERT INTO fixture.link VALUES (0, 10, '7,3,');
INSERT INTO fixture.link VALUES (0, 11, '7,3,');
INSERT INTO fixture.notice VALUES (1, '{"id": "84c139bc-534d-4bf9-8858-880a56b6df82", "at": "2026-12-31T12:42:28.751Z", "site": "http://old.localhost:81/", "causes": [{"change": "changed", "pages": 1, "added": "Closed until spring.", "removed": "Open on Mondays.", "example": "http://old.localhost:81/edit", "urls": ["http://old.localhost:81/edit"]}], "changes": [{"id": 1, "url": "http://old.localhost:81/edit", "change": "changed", "fields": ["text"]}]}');
INSERT INTO fixture.origin VALUES (1, 1, 'http://old.localhost:81', 1798720950.015997, '2 rules for *', NULL, 1, 0, 0, NULL, NULL, 'http://old.localhost:81/a http://old.localhost:81/sitemap.xml', NULL, NULL, NULL, NULL, NULL);
INSERT INTO fixture.page VALUES (17, 4, 200, 'text/html', 78, 0.0008904933929443359, 'Down', 'sg', NULL, NULL, 7513636569510275954, NULL, 0, 0, NULL, 3487003364);
INSERT INTO fixture.page VALUES (18, 5, 200, 'text/html', 87, 0.001062154769897461, 'Edit', 'en', NULL, NULL, 4528328519446687881, NULL, 0, 0, NULL, 3487003364);
INSERT INTO fixture.page VALUES (19, 6, 200, 'text/html', 78, 0.0020868778228759766, 'Shut', NULL, NULL, NULL, -6764358312626615524, NULL, 0, 0, NULL, 3487003364);
INSERT INTO fixture.page VALUES (20, 7, 200, 'text/html', 292, 0.0010645389556884766, 'Twin', 'en', NULL, 'http://old.localhost:81/a', 4403662032127444705, NULL, 0, 0, NULL, 3487003364);
INSERT INTO fixture.page VALUES (21, 8, 302, 'text/plain', 0, 0.0007953643798828125, NULL, NULL, 'http://old.localhost:81/a', NULL, NULL, NULL, 0, 0, NULL, 3487003364);
INSERT INTO fixture.page VALUES (22, 10, 200, 'text/html', 84, 0.0007421970367431641, 'Eule', 'de', NULL, NULL, -3283735637822913310, NULL, 0, 0, NULL, 3487003364);
INSERT INTO fixture.page VALUES (23, 11, NULL, 'text/css', 0, 0.0006892681121826172, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, NULL, 0);
INSERT INTO fixture.page VALUES (24, 12, NULL, 'text/plain', 0, 0.0008392333984375, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, NULL, 0);
INSERT INTO fixture.page VALUES (25, 13, NULL, 'image/png', 0, 0.0005540847778320312, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, NULL, 0);
INSERT INTO fixture.page VALUES (26, 14, NULL, 'image/png', 0, 0.0005457401275634766, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, NULL, 0);
INSERT INTO fixture.page VALUES (27, 1, 200, 'text/html', 229, 0.0018274784088134766, 'Home', NULL, NULL, NULL, -4061793321082586258, NULL, 0, 0, NULL, 3487003364);
INSERT INTO fixture.page VALUES (28, 2, 200, 'application/xml', 93, 0.0016298294067382812, NULL, NULL, NULL, NULL, -6142586142662135252, NULL, 0, 0, NULL, 3487003364);
INSERT INTO fixture.page VALUES (29, 3, 200, 'text/html', 224, 0.0012938976287841797, 'Über', NULL, NULL, 'http://old.localhost:81/a', 878414864560277787, NULL, 0, 0, NULL, 3487003364);
INSERT INTO fixture.pickytui_format VALUES (2);
INSERT INTO fixture.request VALUES (1, 1, NULL, 'GET', 1798720947.7116117, 0.0015053749084472656, 200, NULL, 0);
INSERT INTO fixture.request VALUES (2, 1, 1, 'GET', 1798720947.7217596, 0.002490520477294922, 200, NULL, 0);
INSERT INTO fixture.request VALUES (3, 1, 2, 'GET', 1798720947.7320395, 0.0011949539184570312, 200, NULL, 0);
INSERT INTO fixture.request VALUES (4, 1, 3, 'GET', 1798720947.7497518, 0.0015273094177246094, 200, NULL, 0);
INSERT INTO fixture.request VALUES (5, 1, 4, 'GET', 1798720947.7530787, 0.0008480548858642578, 200, NULL, 0);
INSERT INTO fixture.request VALUES (6, 1, 5, 'GET', 1798720947.7549562, 0.0007584095001220703, 200, NULL, 0);
INSERT INTO fixture.request VALUES (7, 1, 6, 'GET', 1798720947.7565367, 0.0009171962738037109, 200, NULL, 0);
INSERT INTO fixture.request VALUES (8, 1, 7, 'GET', 1798720947.7583244, 0.0009887218475341797, 200, NULL, 0);
INSERT INTO fixture.request VALUES (9, 1, 8, 'GET', 1798720947.760229, 0.0008051395416259766, 302, NULL, 0);
INSERT INTO fixture.request VALUES (10, 1, 10, 'GET', 1798720947.7752366, 0.0009963512420654297, 200, NULL, 0);
INSERT INTO fixture.request VALUES (11, 1, 11, 'GET', 1798720947.7775624, 0.0008358955383300781, 200, NULL, 0);
INSERT INTO fixture.request VALUES (12, 1, 12, 'GET', 1798720947.7795966, 0.0007300376892089844, 404, NULL, 0);
INSERT INTO fixture.request VALUES (13, 1, 13, 'GET', 1798720947.78063, 0.0007030963897705078, 200, NULL, 0);
INSERT INTO fixture.request VALUES (14, 1, 14, 'GET', 1798720947.7815585, 0.0005421638488769531, 200, NULL, 0);
INSERT INTO fixture.request VALUES (15, 1, NULL, 'GET', 1798720948.4787734, 0.00159454345703125, 200, NULL, 0);
INSERT INTO fixture.request VALUES (16, 1, 1, 'GET', 1798720948.4881194, 0.001550912857055664, 200, NULL, 0);
INSERT INTO fixture.request VALUES (17, 1, 2, 'GET', 1798720948.4956064, 0.0011234283447265625, 200, NULL, 0);
INSERT INTO fixture.request VALUES (18, 1, 3, 'GET', 1798720948.4980679, 0.0010628700256347656, 200, NULL, 0);
INSERT INTO fixture.request VALUES (19, 1, 4, 'GET', 1798720948.50032, 0.0008668899536132812, 200, NULL, 0);
INSERT INTO fixture.request VALUES (20, 1, 5, 'GET', 1798720948.5021372, 0.0010364055633544922, 200, NULL, 0);
INSERT INTO fixture.request VALUES (21, 1, 6, 'GET', 1798720948.6254306, 0.002044677734375, 200, NULL, 0);
INSERT INTO fixture.request VALUES (22, 1, 7, 'GET', 1798720948.6292062, 0.0010342597961425781, 200, NULL, 0);
INSERT INTO fixture.request VALUES (23, 1, 8, 'GET', 1798720948.631482, 0.000774383544921875, 302, NULL, 0);
INSERT INTO fixture.request VALUES (24, 1, 10, 'GET', 1798720948.6327758, 0.0007266998291015625, 200, NULL, 0);
INSERT INTO fixture.request VALUES (25, 1, 11, 'GET', 1798720948.6344302, 0.0006716251373291016, 200, NULL, 0);
INSERT INTO fixture.request VALUES (26, 1, 12, 'GET', 1798720948.6361609, 0.0008220672607421875, 404, NULL, 0);
INSERT INTO fixture.request VALUES (27, 1, 13, 'GET', 1798720948.6371891, 0.0005404949188232422, 200, NULL, 0);
INSERT INTO fixture.request VALUES (28, 1, 14, 'GET', 1798720948.6379657, 0.0005326271057128906, 200, NULL, 0);
INSERT INTO fixture.request VALUES (29, 1, NULL, 'GET', 1798720950.0139322, 0.0019838809967041016, 200, NULL, 0);
INSERT INTO fixture.request VALUES (30, 1, 1, 'GET', 1798720950.030604, 0.0017828941345214844, 200, NULL, 0);
INSERT INTO fixture.request VALUES (31, 1, 2, 'GET', 1798720950.0399277, 0.0015938282012939453, 200, NULL, 0);
INSERT INTO fixture.request VALUES (32, 1, 3, 'GET', 1798720950.0430543, 0.0012543201446533203, 200, NULL, 0);
INSERT INTO fixture.request VALUES (33, 1, 4, 'GET', 1798720950.0459058, 0.0009217262268066406, 501, NULL, 0);
INSERT INTO fixture.robots_file VALUES (1, '\x28b52ffd20585d0200c2c41016a0b90190f1b0b91cf22e8db16b9488fad23910c48101bc16d472e9af9f30e07b2bcea31925ee3b6cffea60cba5bf85f94ddaec0e2acd9cbe84010e3e53248344dd0801000737c7', 1);
INSERT INTO fixture.run VALUES (1, 'limit', 'stopped at --max-pages 4', 1798720949.9643452, 1798720950.1624582, 0.1800234317779541, NULL);
INSERT INTO fixture.seed VALUES (1, 'http://old.localhost:81/', 'localhost.old.', 1);
INSERT INTO fixture.tally VALUES ('fetched', 1, '', 302, 0, 8);
INSERT INTO fixture.tally VALUES ('failed', 1, 'status', 404, 0, 12);
INSERT INTO fixture.tally VALUES ('skipped', 1, 'tested', 200, 0, 14);
INSERT INTO fixture.tally VALUES ('skipped', 1, 'robots', 0, 0, 9);
INSERT INTO fixture.tally VALUES ('fetched', 1, '', 200, 3, 3);
INSERT INTO fixture.tally VALUES ('failed', 1, 'status', 501, 1, 4);
INSERT INTO fixture.totals VALUES (1, 10, 3, 0, 1, 0, 546, 1);
INSERT INTO fixture.undo VALUES (1, '--notify http://127.0.0.1:9/… (was none)', '[["settings", {"notify": null}]]');
INSERT INTO fixture.undo VALUES (2, '--max-pages 4 (was none)', '[["settings", {"max_pages": null}]]');
INSERT INTO fixture.undo VALUES (3, '--max-pages none (was 4), --proxy none (was http://127.0.0.1:45205)', '[["settings", {"max_pages": 4, "proxy": ["http://127.0.0.1:45205"]}]]');
INSERT INTO fixture.url VALUES (4, 3265176026873218597, 'http://old.localhost:81/down', 1, 1, 'failed', 'status', '501 Not Implemented', 501, NULL, 1, 0, 1, 1, 0, 2078, NULL, 1, 0, NULL, 1, 0.05323045458117044, NULL, 1798720947.7381809, 1798720950.0468526);
INSERT INTO fixture.url VALUES (5, 2062514345730557864, 'http://old.localhost:81/edit', 1, 1, 'queued', NULL, NULL, NULL, NULL, 1, 0, 1, 1, 0, 2078, NULL, 0, 0, NULL, 1, 0.05323045458117044, NULL, 1798720947.7381809, 1798720948.5031993);
INSERT INTO fixture.url VALUES (6, -2343460450246502391, 'http://old.localhost:81/shut', 1, 1, 'queued', NULL, NULL, NULL, NULL, 1, 0, 1, 1, 0, 2078, NULL, 0, 0, NULL, 1, 0.05323045458117044, NULL, 1798720947.7381809, 1798720948.6275175);
INSERT INTO fixture.url VALUES (7, -6217979595005283570, 'http://old.localhost:81/twin', 1, 1, 'queued', NULL, NULL, NULL, NULL, 1, 0, 1, 1, 0, 2078, NULL, 0, 0, NULL, 1, 0.05323045458117044, NULL, 1798720947.7381809, 1798720948.6302707);
INSERT INTO fixture.url VALUES (8, 5791331292383416991, 'http://old.localhost:81/old', 1, 1, 'queued', NULL, NULL, NULL, NULL, 1, 0, 1, 1, 0, 2078, NULL, 0, 0, NULL, 1, 0.05323045458117044, NULL, 1798720947.7381809, 1798720948.6322773);
INSERT INTO fixture.url VALUES (9, -4335113480761350269, 'http://old.localhost:81/no', 1, 1, 'queued', NULL, NULL, NULL, NULL, 1, 1, 1, 1, 0, 30, NULL, 0, 0, NULL, 1, 0.05323045458117044, NULL, 1798720947.7381809, NULL);
INSERT INTO fixture.url VALUES (1, 4463083728520263080, 'http://old.localhost:81/', 1, 1, 'fetched', NULL, NULL, 200, NULL, 0, 0, NULL, NULL, 0, 2079, NULL, 1, 0, NULL, 1, 0.08350573598761377, NULL, 1798720947.4624228, 1798720950.0324314);
INSERT INTO fixture.url VALUES (2, -5642310548483860354, 'http://old.localhost:81/sitemap.xml', 1, 1, 'fetched', NULL, NULL, 200, NULL, 0, 0, NULL, NULL, 0, 2174, NULL, 1, 0, NULL, 0, 0.043090312911425614, NULL, 1798720947.716546, 1798720950.0415576);
INSERT INTO fixture.url VALUES (3, 801276561395890231, 'http://old.localhost:81/a', 1, 1, 'fetched', NULL, NULL, 200, NULL, 1, 0, 1, 1, 0, 2078, NULL, 1, 0, NULL, 4, 0.14264343724613004, NULL, 1798720947.7381809, 1798720950.0443482);
INSERT INTO fixture.url VALUES (10, -3170496584707767371, 'http://old.localhost:81/de', 1, 1, 'queued', NULL, NULL, NULL, NULL, 2, 0, 3, 3, 0, 2078, NULL, 0, 0, NULL, 2, 0.09104667148376216, NULL, 1798720947.7640367, 1798720948.633518);
INSERT INTO fixture.url VALUES (11, -4442851211897724993, 'http://old.localhost:81/style.css', 1, 1, 'queued', NULL, NULL, NULL, NULL, 2, 0, 3, 3, 0, 3094, NULL, 0, 0, NULL, 2, 0.09104667148376216, NULL, 1798720947.7650337, 1798720948.6351194);
INSERT INTO fixture.url VALUES (12, 2033981093683311345, 'http://old.localhost:81/lost', 1, 1, 'queued', NULL, NULL, NULL, NULL, 2, 0, 7, 7, 0, 2078, NULL, 0, 0, NULL, 1, 0.050631248407574006, NULL, 1798720947.7653096, 1798720948.637);
INSERT INTO fixture.url VALUES (13, -7186811287729475592, 'http://old.localhost:81/owl.png', 1, 1, 'queued', NULL, NULL, NULL, NULL, 2, 0, 7, 7, 0, 3094, NULL, 0, 0, NULL, 1, 0.050631248407574006, NULL, 1798720947.765372, 1798720948.6377432);
INSERT INTO fixture.url VALUES (14, 7877212443095255088, 'http://old.localhost:81/bare.png', 1, 1, 'queued', NULL, NULL, NULL, NULL, 2, 0, 7, 7, 0, 3094, NULL, 0, 0, NULL, 2, 0.12802194658513563, NULL, 1798720947.765372, 1798720948.6385114);
INSERT INTO fixture.words VALUES (1, '''home''', '''go'' ''home''');
INSERT INTO fixture.words VALUES (3, '''über''', '''a'' ''barn'' ''go'' ''owl'' ''über''');
INSERT INTO fixture.words VALUES (4, '''down''', '''a'' ''down'' ''owl'' ''tawny''');
INSERT INTO fixture.words VALUES (5, '''edit''', '''edit'' ''mondays'' ''on'' ''open''');
INSERT INTO fixture.words VALUES (6, '''shut''', '''a'' ''owl'' ''shut'' ''snowy''');
INSERT INTO fixture.words VALUES (7, '''twin''', '''canonical'' ''explained'' ''rel'' ''twin''');
INSERT INTO fixture.words VALUES (9, '''eule''', '''eine'' ''eule'' ''schleiereule''');
INSERT INTO fixture.words VALUES (14, '''home''', '''go'' ''home''');
INSERT INTO fixture.words VALUES (16, '''über''', '''a'' ''barn'' ''go'' ''owl'' ''über''');
INSERT INTO fixture.words VALUES (17, '''down''', '''a'' ''down'' ''owl'' ''tawny''');
INSERT INTO fixture.words VALUES (18, '''edit''', '''closed'' ''edit'' ''spring'' ''until''');
INSERT INTO fixture.words VALUES (19, '''shut''', '''a'' ''owl'' ''shut'' ''snowy''');
INSERT INTO fixture.words VALUES (20, '''twin''', '''canonical'' ''explained'' ''rel'' ''twin''');
INSERT INTO fixture.words VALUES (22, '''eule''', '''eine'' ''eule'' ''schleiereule''');
SELECT pg_catalog.setval('fixture.audit_id_seq', 1, false);
SELECT pg_catalog.setval('fixture.change_id_seq', 1, true);
SELECT pg_catalog.setval('fixture.content_id_seq', 1, false);
SELECT pg_catalog.setval('fixture.control_id_seq', 1, false);
SELECT pg_catalog.setval('fixture.cookie_id_seq', 1, false);
SELECT pg_catalog.setval('fixture.derived_id_seq', 1, false);
SELECT pg_catalog.setval('fixture.event_id_seq', 87, true);
SELECT pg_catalog.setval('fixture.finding_id_seq', 1, false);
SELECT pg_catalog.setval('fixture.fix_id_seq', 1, false);
SELECT pg_catalog.setval('fixture.host_id_seq', 1, true);
SELECT pg_catalog.setval('fixture.known_error_id_seq', 1, false);
SELECT pg_catalog.setval('fixture.notice_id_seq', 1, true);
SELECT pg_catalog.setval('fixture.origin_id_seq', 1, true);
SELECT pg_catalog.setval('fixture.page_id_seq', 1, false);
SELECT pg_catalog.setval('fixture.request_id_seq', 33, true);
SELECT pg_catalog.setval('fixture.robots_file_id_seq', 1, false);
SELECT pg_catalog.setval('fixture.run_id_seq', 1, false);
SELECT pg_catalog.setval('fixture.seed_id_seq', 1, true);
SELECT pg_catalog.setval('fixture.totals_id_seq', 1, false);
SELECT pg_catalog.setval('fixture.trap_id_seq', 1, false);
SELECT pg_catalog.setval('fixture.undo_id_seq', 3, true);
SELECT pg_catalog.setval('fixture.url_id_seq', 14, true);
SELECT pg_catalog.setval('fixture.visit_id_seq', 1, false);
SELECT pg_catalog.setval('fixture.worker_id_seq', 3, true);
ALTER TABLE ONLY fixture.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.change
    ADD CONSTRAINT change_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.content
    ADD CONSTRAINT content_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.control
    ADD CONSTRAINT control_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.cookie
    ADD CONSTRAINT cookie_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.derived
    ADD CONSTRAINT derived_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.event
    ADD CONSTRAINT event_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.finding
    ADD CONSTRAINT finding_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.fix
    ADD CONSTRAINT fix_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.host
    ADD CONSTRAINT host_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.known_error
    ADD CONSTRAINT known_error_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.link
    ADD CONSTRAINT link_pkey PRIMARY KEY (era, target_id);
ALTER TABLE ONLY fixture.notice
    ADD CONSTRAINT notice_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.origin
    ADD CONSTRAINT origin_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.page
    ADD CONSTRAINT page_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.request
    ADD CONSTRAINT request_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.robots_file
    ADD CONSTRAINT robots_file_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.run
    ADD CONSTRAINT run_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.seed
    ADD CONSTRAINT seed_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.tally
    ADD CONSTRAINT tally_pkey PRIMARY KEY (state, host_id, reason, status);
ALTER TABLE ONLY fixture.totals
    ADD CONSTRAINT totals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.trap
    ADD CONSTRAINT trap_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.undo
    ADD CONSTRAINT undo_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.url
    ADD CONSTRAINT url_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.visit
    ADD CONSTRAINT visit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.words
    ADD CONSTRAINT words_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.worker
    ADD CONSTRAINT worker_pkey PRIMARY KEY (id);
CREATE INDEX change_at ON fixture.change USING btree (at);
CREATE INDEX change_url_id ON fixture.change USING btree (url_id);
CREATE UNIQUE INDEX cookie_site_slot ON fixture.cookie USING btree (site, slot);
CREATE INDEX event_kind ON fixture.event USING btree (kind);
CREATE INDEX finding_audit_id_cause_id ON fixture.finding USING btree (audit_id, cause, id);
CREATE INDEX fix_audit_id_place_id ON fixture.fix USING btree (audit_id, place, id);
CREATE INDEX host_group ON fixture.host USING btree (delay_group) WHERE (delay_group IS NOT NULL);
CREATE UNIQUE INDEX host_name ON fixture.host USING btree (name);
CREATE INDEX host_worker ON fixture.host USING btree (worker) WHERE (worker IS NOT NULL);
CREATE INDEX origin_due ON fixture.origin USING btree (due) WHERE (due IS NOT NULL);
CREATE INDEX origin_host_id ON fixture.origin USING btree (host_id);
CREATE UNIQUE INDEX origin_name ON fixture.origin USING btree (name);
CREATE INDEX origin_troubled ON fixture.origin USING btree (host_id) WHERE (trouble IS NOT NULL);
CREATE INDEX page_digest ON fixture.page USING btree (digest, id) WHERE (digest IS NOT NULL);
CREATE UNIQUE INDEX page_url_id ON fixture.page USING btree (url_id);
CREATE INDEX request_url_id ON fixture.request USING btree (url_id);
CREATE INDEX seed_site ON fixture.seed USING btree (site);
CREATE UNIQUE INDEX seed_url ON fixture.seed USING btree (url);
CREATE INDEX url_change ON fixture.url USING btree (id) WHERE (change IS NOT NULL);
CREATE INDEX url_fresh ON fixture.url USING btree (origin_id, priority, id) WHERE ((state = 'queued'::text) AND (attempts = 0));
CREATE INDEX url_host ON fixture.url USING btree (host_id, id) WHERE (host_id IS NOT NULL);
CREATE UNIQUE INDEX url_key ON fixture.url USING btree (key);
CREATE INDEX url_queued ON fixture.url USING btree (priority, id) WHERE (state = 'queued'::text);
CREATE INDEX url_rank ON fixture.url USING btree (rank, id) WHERE (rank IS NOT NULL);
CREATE INDEX url_retry ON fixture.url USING btree (origin_id, not_before) WHERE ((state = 'queued'::text) AND (attempts > 0));
CREATE INDEX url_trapped ON fixture.url USING btree (family) WHERE (reason = 'trap'::text);
CREATE INDEX visit_origin_id_due ON fixture.visit USING btree (origin_id, due);
CREATE INDEX words_text ON fixture.words USING gin (text);
CREATE INDEX words_title ON fixture.words USING gin (title);
CREATE CONSTRAINT TRIGGER host_added AFTER INSERT ON fixture.host DEFERRABLE INITIALLY IMMEDIATE FOR EACH ROW EXECUTE FUNCTION fixture.host_added();
CREATE TRIGGER url_changed AFTER UPDATE OF state, reason, status, attempts, host_id ON fixture.url FOR EACH ROW EXECUTE FUNCTION fixture.url_changed();
