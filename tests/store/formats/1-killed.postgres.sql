CREATE SCHEMA fixture;
CREATE FUNCTION fixture.casefold(text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $_$SELECT lower($1 COLLATE "default")$_$;
CREATE FUNCTION fixture.host_added() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN UPDATE totals SET hosts = hosts + 1; RETURN NULL; END $$;
CREATE FUNCTION fixture.instr(text, text) RETURNS integer
    LANGUAGE sql IMMUTABLE
    AS $_$SELECT strpos($1, $2)$_$;
CREATE FUNCTION fixture.max(anycompatible, anycompatible) RETURNS anycompatible
    LANGUAGE sql IMMUTABLE
    AS $_$SELECT greatest($1, $2)$_$;
CREATE FUNCTION fixture.min(anycompatible, anycompatible) RETURNS anycompatible
    LANGUAGE sql IMMUTABLE
    AS $_$SELECT least($1, $2)$_$;
CREATE FUNCTION fixture.url_changed() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN UPDATE totals SET queued = queued + CASE WHEN NEW.state = 'queued' THEN 1 ELSE 0 END - CASE WHEN OLD.state = 'queued' THEN 1 ELSE 0 END, fetched = fetched + CASE WHEN NEW.state = 'fetched' THEN 1 ELSE 0 END - CASE WHEN OLD.state = 'fetched' THEN 1 ELSE 0 END, skipped = skipped + CASE WHEN NEW.state = 'skipped' THEN 1 ELSE 0 END - CASE WHEN OLD.state = 'skipped' THEN 1 ELSE 0 END, failed = failed + CASE WHEN NEW.state = 'failed' THEN 1 ELSE 0 END - CASE WHEN OLD.state = 'failed' THEN 1 ELSE 0 END, retrying = retrying + CASE WHEN NEW.state = 'queued' AND NEW.attempts > 0 THEN 1 ELSE 0 END - CASE WHEN OLD.state = 'queued' AND OLD.attempts > 0 THEN 1 ELSE 0 END;
        UPDATE host SET queued = queued + CASE WHEN NEW.state = 'queued' THEN 1 ELSE 0 END - CASE WHEN OLD.state = 'queued' THEN 1 ELSE 0 END, fetched = fetched + CASE WHEN NEW.state = 'fetched' THEN 1 ELSE 0 END - CASE WHEN OLD.state = 'fetched' THEN 1 ELSE 0 END, skipped = skipped + CASE WHEN NEW.state = 'skipped' THEN 1 ELSE 0 END - CASE WHEN OLD.state = 'skipped' THEN 1 ELSE 0 END, failed = failed + CASE WHEN NEW.state = 'failed' THEN 1 ELSE 0 END - CASE WHEN OLD.state = 'failed' THEN 1 ELSE 0 END, retrying = retrying + CASE WHEN NEW.state = 'queued' AND NEW.attempts > 0 THEN 1 ELSE 0 END - CASE WHEN OLD.state = 'queued' AND OLD.attempts > 0 THEN 1 ELSE 0 END WHERE id = NEW.host_id AND OLD.host_id = NEW.host_id;
        UPDATE host SET queued = queued - CASE WHEN OLD.state = 'queued' THEN 1 ELSE 0 END, fetched = fetched - CASE WHEN OLD.state = 'fetched' THEN 1 ELSE 0 END, skipped = skipped - CASE WHEN OLD.state = 'skipped' THEN 1 ELSE 0 END, failed = failed - CASE WHEN OLD.state = 'failed' THEN 1 ELSE 0 END, retrying = retrying - CASE WHEN OLD.state = 'queued' AND OLD.attempts > 0 THEN 1 ELSE 0 END WHERE id = OLD.host_id AND NEW.host_id IS NULL;
        UPDATE host SET queued = queued + CASE WHEN NEW.state = 'queued' THEN 1 ELSE 0 END, fetched = fetched + CASE WHEN NEW.state = 'fetched' THEN 1 ELSE 0 END, skipped = skipped + CASE WHEN NEW.state = 'skipped' THEN 1 ELSE 0 END, failed = failed + CASE WHEN NEW.state = 'failed' THEN 1 ELSE 0 END, retrying = retrying + CASE WHEN NEW.state = 'queued' AND NEW.attempts > 0 THEN 1 ELSE 0 END WHERE id = NEW.host_id AND OLD.host_id IS NULL;
        UPDATE tally SET count = count - 1 WHERE OLD.state != 'queued' AND state = OLD.state
            AND host_id = coalesce(OLD.host_id, 0) AND reason = coalesce(OLD.reason, '')
            AND status = coalesce(OLD.status, 0);
        INSERT INTO tally (state, host_id, reason, status, count, example_id)
            SELECT NEW.state, coalesce(NEW.host_id, 0), coalesce(NEW.reason, ''), coalesce(NEW.status, 0), 1, NEW.id
            WHERE NEW.state != 'queued'
            ON CONFLICT (state, host_id, reason, status) DO UPDATE SET count = tally.count + 1, example_id = NEW.id;
        UPDATE trap SET count = count - 1 WHERE OLD.reason = 'trap' AND id = OLD.family;
        UPDATE trap SET count = count + 1 WHERE NEW.reason = 'trap' AND id = NEW.family; RETURN NULL; END $$;
CREATE TABLE fixture.content (
    id bigint NOT NULL,
    etag text COLLATE pg_catalog."C",
    modified text COLLATE pg_catalog."C",
    columns text COLLATE pg_catalog."C",
    headers text COLLATE pg_catalog."C",
    links bytea,
    text bytea,
    body bytea
);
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
    ranked bigint DEFAULT 0 NOT NULL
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
    wanted_by bigint
);
CREATE SEQUENCE fixture.host_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.host_id_seq OWNED BY fixture.host.id;
CREATE TABLE fixture.link (
    era bigint NOT NULL,
    target_id bigint NOT NULL,
    sources text NOT NULL COLLATE pg_catalog."C"
);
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
    trouble_reason text COLLATE pg_catalog."C"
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
CREATE SEQUENCE fixture.url_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fixture.url_id_seq OWNED BY fixture.url.id;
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
ALTER TABLE ONLY fixture.content ALTER COLUMN id SET DEFAULT nextval('fixture.content_id_seq'::regclass);
ALTER TABLE ONLY fixture.control ALTER COLUMN id SET DEFAULT nextval('fixture.control_id_seq'::regclass);
ALTER TABLE ONLY fixture.cookie ALTER COLUMN id SET DEFAULT nextval('fixture.cookie_id_seq'::regclass);
ALTER TABLE ONLY fixture.derived ALTER COLUMN id SET DEFAULT nextval('fixture.derived_id_seq'::regclass);
ALTER TABLE ONLY fixture.event ALTER COLUMN id SET DEFAULT nextval('fixture.event_id_seq'::regclass);
ALTER TABLE ONLY fixture.host ALTER COLUMN id SET DEFAULT nextval('fixture.host_id_seq'::regclass);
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
ALTER TABLE ONLY fixture.worker ALTER COLUMN id SET DEFAULT nextval('fixture.worker_id_seq'::regclass);
INSERT INTO fixture.content VALUES (1, NULL, NULL, NULL, 'Content-Length: 223
Set-Cookie: ***
Content-Type: text/html; charset=utf-8', '\x28b52ffd601a008d0300a205141a80396dd0621e2517d17ac6b7c540952a8878047ae851a43c45064fec7aa6f26778b6acc56c3c9985368aabca2f7d6278079196b99298780654fe2e31761500b29a658d1c6c70c1040f7c2c388c8c8e0b003a8f48e5f83a8015e36ccc70c042805a88cf05ff5c06500ba9062714', '\x28b52ffd20144d000018676f200100ce6e08', '\x28b52ffd20df6503000206141880396de0178b64c904e869b18b28f3604ccb35054358899e4fa7482db8960bcd04e2280e7a2e158f26805b59931f5687a0808b31cc47e5233f9d22e5322a3a38e61ad63f43e3a7b2c6409496a0177009003b370d12a2332138139c33193a13c1cdfd7a0eac0fe509');
INSERT INTO fixture.content VALUES (2, NULL, NULL, NULL, 'Content-Length: 120
Content-Type: text/html; charset=utf-8', '\x28b52ffd2054250200c4035b322c322c5b302c315d2c747275655d0a687474703a2f2f6f6c642e6c6f63616c686f73743a38312f00676f6e65002f002f676f6e6500676f00676f010062709601', '\x28b52ffd201189000061206261726e206f776c0a0a676f20676f', '\x28b52ffd2078ed02008285131bb0271d0c2b246e297bc72dc4186d89156961a694cc892f81204f094fb9687aac01f899d778618580a087d4f9c65c0e5bc739acbbf1532e9acd471191b81654407e9e12bf18102935090d36030e041004ba496c171f6d309001');
INSERT INTO fixture.content VALUES (3, NULL, NULL, NULL, 'Content-Length: 0
Content-Type: text/plain', NULL, NULL, NULL);
INSERT INTO fixture.content VALUES (4, NULL, NULL, NULL, 'Content-Length: 0
Location: /a
Content-Type: text/plain', '\x28b52ffd2044950100a4025b312c312c5b305d2c66616c73655d0a687474703a2f2f6f6c642e6c6f63616c686f73743a38312f610001006a7b9601', NULL, NULL);
INSERT INTO fixture.content VALUES (5, NULL, NULL, NULL, 'Content-Length: 67
Content-Type: text/html; charset=utf-8', '\x28b52ffd200e7100005b302c302c5b5d2c747275655d0a', NULL, '\x28b52ffd20431902003c21646f63747970652068746d6c3e3c686561643e3c7469746c653e4a756e6b3c2f7469746c653e3c2f686561643e3c626f64793e3c703e3c2f703e3c2f626f64793e');
INSERT INTO fixture.control VALUES (1, '{"delay": 0.0, "fallback_delay": null, "max_crawl_delay": 60.0, "jitter": false, "share_delay": "host", "concurrency": 64, "per_host": 1, "user_agent": "pickytui/0.1.0", "contact": null, "ignore_robots": false, "robots_unreachable": "hold", "scope": "host", "www": true, "include": [], "exclude": ["later"], "order": "breadth", "check_external": false, "check_assets": false, "sitemaps": false, "head": false, "traps": true, "binary": false, "types": [], "save": null, "extract": [], "keep_bodies": true, "max_pages": null, "max_pages_per_host": 10000, "max_depth": null, "max_bytes": null, "max_time": null, "max_size": 4194304, "max_links": 10000, "max_url_length": 2048, "max_redirects": 10, "timeout": 30.0, "retries": 3, "proxy": ["http://127.0.0.1:46687"], "header": [], "auth": [], "ca_file": null, "insecure": false, "allow_private": false, "hooks": null, "parsed": []}', 'run', 7, NULL, 1798211837.1713607, NULL);
INSERT INTO fixture.cookie VALUES (1, 'old.localhost', 'old.localhost / k', 'http://old.localhost:81/', 'k=v', 1798211837.7035687);
INSERT INTO fixture.derived VALUES (1, 5, 5, 0);
INSERT INTO fixture.event VALUES (1, 'command', '', '--delay 0s (was 1s), --keep-bodies on (was off), --proxy http://127.0.0.1:46687 (was none)', 1798211837.1908593, NULL);
INSERT INTO fixture.event VALUES (2, 'command', '', 'added http://old.localhost:81/', 1798211837.2047622, NULL);
INSERT INTO fixture.event VALUES (3, 'worker', 'machine:17457', 'joined', 1798211837.4770894, NULL);
INSERT INTO fixture.event VALUES (4, 'status', '', 'engine started', 1798211837.4810545, NULL);
INSERT INTO fixture.event VALUES (5, 'robots', 'http://old.localhost:81', '1 rule for *', 1798211837.6998196, NULL);
INSERT INTO fixture.event VALUES (6, 'allowed', 'http://old.localhost:81/', 'no rule matches', 1798211837.931068, NULL);
INSERT INTO fixture.event VALUES (7, 'disallowed', 'http://old.localhost:81/no', 'line 2 Disallow: /no', 1798211837.9335063, NULL);
INSERT INTO fixture.event VALUES (8, 'saved', 'http://old.localhost:81/', '200 text/html', 1798211837.935613, NULL);
INSERT INTO fixture.event VALUES (9, 'allowed', 'http://old.localhost:81/a', 'no rule matches', 1798211838.0168626, NULL);
INSERT INTO fixture.event VALUES (10, 'saved', 'http://old.localhost:81/a', '200 text/html', 1798211838.0171359, NULL);
INSERT INTO fixture.event VALUES (11, 'allowed', 'http://old.localhost:81/gone', 'no rule matches', 1798211838.0173974, NULL);
INSERT INTO fixture.event VALUES (12, 'error', 'http://old.localhost:81/gone', 'HTTP 404 Not Found', 1798211838.0176396, NULL);
INSERT INTO fixture.event VALUES (13, 'allowed', 'http://old.localhost:81/old', 'no rule matches', 1798211838.0202143, NULL);
INSERT INTO fixture.event VALUES (14, 'saved', 'http://old.localhost:81/old', '302 text/plain', 1798211838.020466, NULL);
INSERT INTO fixture.event VALUES (15, 'allowed', 'http://old.localhost:81/junk', 'no rule matches', 1798211838.0206132, NULL);
INSERT INTO fixture.event VALUES (16, 'saved', 'http://old.localhost:81/junk', '200 text/html', 1798211838.0208116, NULL);
INSERT INTO fixture.event VALUES (17, 'command', '', '--exclude later (was none)', 1798211839.3321426, NULL);
INSERT INTO fixture.event VALUES (18, 'command', '', 'added http://old.localhost:81/withdrawn', 1798211839.920669, NULL);
INSERT INTO fixture.event VALUES (19, 'command', '', 'undid: added http://old.localhost:81/withdrawn', 1798211840.3108006, NULL);
INSERT INTO fixture.host VALUES (1, 1, 4, 3, 1, 0, 410, 'old.localhost', 0, 0, NULL, NULL, NULL, 0, 1798211837.9497437, 1.4880021097692477, 0, 0, NULL, 'http://127.0.0.1:46687', '3 212 2 2 1 1', NULL, 1, NULL);
INSERT INTO fixture.link VALUES (0, 4, '1,');
INSERT INTO fixture.link VALUES (0, 5, '1,');
INSERT INTO fixture.link VALUES (0, 6, '1,');
INSERT INTO fixture.link VALUES (0, 7, '1,');
INSERT INTO fixture.link VALUES (0, 8, '1,');
INSERT INTO fixture.link VALUES (0, 1, '2,');
INSERT INTO fixture.link VALUES (0, 2, '1,4,');
INSERT INTO fixture.link VALUES (0, 3, '1,2,');
INSERT INTO fixture.origin VALUES (1, 1, 'http://old.localhost:81', 1798211837.6979775, '1 rule for *', NULL, 0, 0, 0, NULL, NULL);
INSERT INTO fixture.page VALUES (1, 1, 200, 'text/html', 223, 0.2124793529510498, 'Home', NULL, NULL, NULL, 3933322414391807266, NULL, 0, 0, NULL, 4024048274);
INSERT INTO fixture.page VALUES (2, 2, 200, 'text/html', 120, 0.0034914016723632812, 'Über', NULL, NULL, NULL, 1622815591349747024, NULL, 0, 0, NULL, 4024048274);
INSERT INTO fixture.page VALUES (3, 3, NULL, 'text/plain', 0, 0.002000093460083008, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, NULL, 0);
INSERT INTO fixture.page VALUES (4, 4, 302, 'text/plain', 0, 0.0015299320220947266, NULL, NULL, 'http://old.localhost:81/a', NULL, NULL, NULL, 0, 0, NULL, 4024048274);
INSERT INTO fixture.page VALUES (5, 6, 200, 'text/html', 67, 0.0014853477478027344, 'Junk', NULL, NULL, NULL, 2534003130792521278, NULL, 0, 0, NULL, 4024048274);
INSERT INTO fixture.pickytui_format VALUES (1);
INSERT INTO fixture.request VALUES (1, 1, NULL, 'GET', 1798211837.6950064, 0.0027649402618408203, 200, NULL, 0);
INSERT INTO fixture.request VALUES (2, 1, 1, 'GET', 1798211837.7014902, 0.21194052696228027, 200, NULL, 0);
INSERT INTO fixture.request VALUES (3, 1, 2, 'GET', 1798211837.9405499, 0.002260923385620117, 200, NULL, 0);
INSERT INTO fixture.request VALUES (4, 1, 3, 'GET', 1798211837.9444408, 0.001682281494140625, 404, NULL, 0);
INSERT INTO fixture.request VALUES (5, 1, 4, 'GET', 1798211837.946588, 0.0012924671173095703, 302, NULL, 0);
INSERT INTO fixture.request VALUES (6, 1, 6, 'GET', 1798211837.9485028, 0.0012409687042236328, 200, NULL, 0);
INSERT INTO fixture.robots_file VALUES (1, '\x28b52ffd201bd90000557365722d6167656e743a202a0a446973616c6c6f773a202f6e6f', 1);
INSERT INTO fixture.run VALUES (1, NULL, NULL, 1798211837.4788544, 1798211838.3297932, 0.8312296867370605, NULL);
INSERT INTO fixture.seed VALUES (1, 'http://old.localhost:81/', 'localhost.old.', 1);
INSERT INTO fixture.tally VALUES ('skipped', 1, 'robots', 0, 1, 5);
INSERT INTO fixture.tally VALUES ('failed', 1, 'status', 404, 1, 3);
INSERT INTO fixture.tally VALUES ('fetched', 1, '', 302, 1, 4);
INSERT INTO fixture.tally VALUES ('fetched', 1, '', 200, 3, 6);
INSERT INTO fixture.tally VALUES ('skipped', 1, 'excluded', 0, 1, 8);
INSERT INTO fixture.tally VALUES ('skipped', 1, 'withdrawn', 0, 1, 9);
INSERT INTO fixture.totals VALUES (1, 1, 4, 3, 1, 0, 410, 1);
INSERT INTO fixture.undo VALUES (1, '--exclude later (was none)', '[["settings", {"exclude": []}]]');
INSERT INTO fixture.url VALUES (5, -4335113480761350269, 'http://old.localhost:81/no', 1, 1, 'skipped', 'robots', 'line 2 Disallow: /no', NULL, NULL, 1, 1, 1, 1, 0, 30, NULL, 0, 0, NULL, 1, NULL, NULL, 1798211837.9311244, NULL);
INSERT INTO fixture.url VALUES (7, -3005847110514705711, 'http://old.localhost:81/slow', 1, 1, 'queued', NULL, NULL, NULL, NULL, 1, 1, 1, 1, 0, 30, NULL, 0, 0, NULL, 1, NULL, NULL, 1798211837.9311244, NULL);
INSERT INTO fixture.url VALUES (4, 5791331292383416991, 'http://old.localhost:81/old', 1, 1, 'fetched', NULL, NULL, 302, NULL, 1, 1, 1, 1, 0, 30, NULL, 1, 0, NULL, 1, NULL, NULL, 1798211837.9311244, 1798211837.9479182);
INSERT INTO fixture.url VALUES (6, -3518545069859504833, 'http://old.localhost:81/junk', 1, 1, 'fetched', NULL, NULL, 200, NULL, 1, 1, 1, 1, 0, 30, NULL, 1, 0, NULL, 1, NULL, NULL, 1798211837.9311244, 1798211837.9497788);
INSERT INTO fixture.url VALUES (1, 4463083728520263080, 'http://old.localhost:81/', 1, 1, 'fetched', NULL, NULL, 200, NULL, 0, 0, NULL, NULL, 0, 31, NULL, 1, 0, NULL, 1, NULL, NULL, 1798211837.199701, 1798211837.9135115);
INSERT INTO fixture.url VALUES (2, 801276561395890231, 'http://old.localhost:81/a', 1, 1, 'fetched', NULL, NULL, 200, NULL, 1, 1, 1, 1, 0, 30, NULL, 1, 0, NULL, 2, NULL, NULL, 1798211837.9311244, 1798211837.942864);
INSERT INTO fixture.url VALUES (3, 7253464933544286826, 'http://old.localhost:81/gone', 1, 1, 'failed', 'status', '404 Not Found', 404, NULL, 1, 1, 1, 1, 0, 30, NULL, 1, 0, NULL, 2, NULL, NULL, 1798211837.9311244, 1798211837.946168);
INSERT INTO fixture.url VALUES (8, -649471428733220320, 'http://old.localhost:81/later', 1, 1, 'skipped', 'excluded', 'later', NULL, NULL, 1, 1, 1, 1, 0, 30, NULL, 0, 0, NULL, 1, NULL, NULL, 1798211837.9311244, NULL);
INSERT INTO fixture.url VALUES (9, -5447234628911601416, 'http://old.localhost:81/withdrawn', 1, 1, 'skipped', 'withdrawn', '', NULL, NULL, 0, 0, NULL, NULL, 0, 2, NULL, 0, 0, NULL, 0, NULL, NULL, 1798211839.9168613, NULL);
INSERT INTO fixture.words VALUES (1, '''home''', '''go'' ''home''');
INSERT INTO fixture.words VALUES (2, '''über''', '''a'' ''barn'' ''go'' ''owl'' ''über''');
INSERT INTO fixture.words VALUES (5, '''junk''', '''junk''');
INSERT INTO fixture.worker VALUES (1, 'machine:17457', 1798211837.475838, 1798211838.3299258, 5, 129, '[["http://old.localhost:81/slow", 1798211837.9506307]]');
SELECT pg_catalog.setval('fixture.content_id_seq', 1, false);
SELECT pg_catalog.setval('fixture.control_id_seq', 1, false);
SELECT pg_catalog.setval('fixture.cookie_id_seq', 1, true);
SELECT pg_catalog.setval('fixture.derived_id_seq', 1, false);
SELECT pg_catalog.setval('fixture.event_id_seq', 19, true);
SELECT pg_catalog.setval('fixture.host_id_seq', 1, true);
SELECT pg_catalog.setval('fixture.origin_id_seq', 1, true);
SELECT pg_catalog.setval('fixture.page_id_seq', 1, false);
SELECT pg_catalog.setval('fixture.request_id_seq', 6, true);
SELECT pg_catalog.setval('fixture.robots_file_id_seq', 1, false);
SELECT pg_catalog.setval('fixture.run_id_seq', 1, false);
SELECT pg_catalog.setval('fixture.seed_id_seq', 2, true);
SELECT pg_catalog.setval('fixture.totals_id_seq', 1, false);
SELECT pg_catalog.setval('fixture.trap_id_seq', 1, false);
SELECT pg_catalog.setval('fixture.undo_id_seq', 2, true);
SELECT pg_catalog.setval('fixture.url_id_seq', 1, false);
SELECT pg_catalog.setval('fixture.worker_id_seq', 1, true);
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
ALTER TABLE ONLY fixture.host
    ADD CONSTRAINT host_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.link
    ADD CONSTRAINT link_pkey PRIMARY KEY (era, target_id);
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
ALTER TABLE ONLY fixture.words
    ADD CONSTRAINT words_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fixture.worker
    ADD CONSTRAINT worker_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX cookie_site_slot ON fixture.cookie USING btree (site, slot);
CREATE INDEX event_kind ON fixture.event USING btree (kind);
CREATE UNIQUE INDEX host_name ON fixture.host USING btree (name);
CREATE INDEX host_worker ON fixture.host USING btree (worker) WHERE (worker IS NOT NULL);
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
CREATE INDEX words_text ON fixture.words USING gin (text);
CREATE INDEX words_title ON fixture.words USING gin (title);
CREATE TRIGGER host_added AFTER INSERT ON fixture.host FOR EACH ROW EXECUTE FUNCTION fixture.host_added();
CREATE TRIGGER url_changed AFTER UPDATE OF state, reason, status, attempts, host_id ON fixture.url FOR EACH ROW EXECUTE FUNCTION fixture.url_changed();
