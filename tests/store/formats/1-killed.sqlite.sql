CREATE TABLE "control" ("id" INTEGER NOT NULL PRIMARY KEY, "settings" TEXT NOT NULL, "wanted" TEXT NOT NULL, "revision" INTEGER NOT NULL DEFAULT 0, "review_after" INTEGER, "created_at" REAL NOT NULL, "recrawl_at" REAL);
INSERT INTO "control" VALUES (1, '{"delay": 0.0, "fallback_delay": null, "max_crawl_delay": 60.0, "jitter": false, "share_delay": "host", "concurrency": 64, "per_host": 1, "user_agent": "pickytui/0.1.0", "contact": null, "ignore_robots": false, "robots_unreachable": "hold", "scope": "host", "www": true, "include": [], "exclude": ["later"], "order": "breadth", "check_external": false, "check_assets": false, "sitemaps": false, "head": false, "traps": true, "binary": false, "types": [], "save": null, "extract": [], "keep_bodies": true, "max_pages": null, "max_pages_per_host": 10000, "max_depth": null, "max_bytes": null, "max_time": null, "max_size": 4194304, "max_links": 10000, "max_url_length": 2048, "max_redirects": 10, "timeout": 30.0, "retries": 3, "proxy": ["http://127.0.0.1:40349"], "header": [], "auth": [], "ca_file": null, "insecure": false, "allow_private": false, "hooks": null, "parsed": []}', 'run', 7, NULL, 1.79821183375106859203e+09, NULL);
CREATE TABLE "derived" ("id" INTEGER NOT NULL PRIMARY KEY, "linked" INTEGER NOT NULL DEFAULT 0, "indexed" INTEGER NOT NULL DEFAULT 0, "ranked" INTEGER NOT NULL DEFAULT 0);
INSERT INTO "derived" VALUES (1, 0, 0, 0);
CREATE TABLE "run" ("id" INTEGER NOT NULL PRIMARY KEY, "ending" TEXT, "message" TEXT, "started_at" REAL, "seen_at" REAL, "elapsed" REAL NOT NULL DEFAULT 0, "active" TEXT);
INSERT INTO "run" VALUES (1, NULL, NULL, 1.79821183400032234191e+09, 1.79821183440859985354e+09, 4.01899814605712890625e-01, '[["http://old.localhost:81/slow", 1798211834.1657708]]');
CREATE TABLE "worker" ("id" INTEGER NOT NULL PRIMARY KEY, "name" TEXT NOT NULL, "started_at" REAL NOT NULL, "seen_at" REAL NOT NULL, "pages" INTEGER NOT NULL DEFAULT 0, "allowance" INTEGER NOT NULL DEFAULT 0, "active" TEXT);
CREATE TABLE "totals" ("id" INTEGER NOT NULL PRIMARY KEY, "queued" INTEGER NOT NULL DEFAULT 0, "fetched" INTEGER NOT NULL DEFAULT 0, "skipped" INTEGER NOT NULL DEFAULT 0, "failed" INTEGER NOT NULL DEFAULT 0, "retrying" INTEGER NOT NULL DEFAULT 0, "bytes" INTEGER NOT NULL DEFAULT 0, "hosts" INTEGER NOT NULL DEFAULT 0);
INSERT INTO "totals" VALUES (1, 1, 4, 3, 1, 0, 410, 1);
CREATE TABLE "host" ("id" INTEGER NOT NULL PRIMARY KEY, "queued" INTEGER NOT NULL DEFAULT 0, "fetched" INTEGER NOT NULL DEFAULT 0, "skipped" INTEGER NOT NULL DEFAULT 0, "failed" INTEGER NOT NULL DEFAULT 0, "retrying" INTEGER NOT NULL DEFAULT 0, "bytes" INTEGER NOT NULL DEFAULT 0, "name" TEXT NOT NULL, "paused" INTEGER NOT NULL DEFAULT 0, "dropped" INTEGER NOT NULL DEFAULT 0, "own_delay" REAL, "own_limit" INTEGER, "crawl_delay" REAL, "strain" REAL NOT NULL DEFAULT 0, "last_end" REAL NOT NULL DEFAULT 0, "stretch" REAL NOT NULL DEFAULT 1, "not_before" REAL NOT NULL DEFAULT 0, "shared_due" REAL NOT NULL DEFAULT 0, "address" TEXT, "proxy" TEXT, "latencies" TEXT, "language" TEXT, "worker" INTEGER, "wanted_by" INTEGER);
INSERT INTO "host" VALUES (1, 1, 4, 3, 1, 0, 410, 'old.localhost', 0, 0, NULL, NULL, NULL, 0.0, 1.79821183416488242145e+09, 1.46044028744337062164e+00, 0.0, 0.0, NULL, 'http://127.0.0.1:40349', '3 138 2 2 1 1', NULL, NULL, NULL);
CREATE TABLE "origin" ("id" INTEGER NOT NULL PRIMARY KEY, "host_id" INTEGER NOT NULL, "name" TEXT NOT NULL, "robots_at" REAL NOT NULL DEFAULT 0, "robots_note" TEXT, "crawl_delay" REAL, "mapped" INTEGER NOT NULL DEFAULT 0, "holds" INTEGER NOT NULL DEFAULT 0, "held_until" REAL NOT NULL DEFAULT 0, "trouble" TEXT, "trouble_reason" TEXT);
INSERT INTO "origin" VALUES (1, 1, 'http://old.localhost:81', 1.79821183400479245187e+09, '1 rule for *', NULL, 0, 0, 0.0, NULL, NULL);
CREATE TABLE "robots_file" ("id" INTEGER NOT NULL PRIMARY KEY, "body" BLOB NOT NULL, "private" INTEGER NOT NULL DEFAULT 0);
INSERT INTO "robots_file" VALUES (1, X'28B52FFD201BD90000557365722D6167656E743A202A0A446973616C6C6F773A202F6E6F', 1);
CREATE TABLE "seed" ("id" INTEGER NOT NULL PRIMARY KEY, "url" TEXT NOT NULL, "site" TEXT NOT NULL, "typed" INTEGER NOT NULL DEFAULT 0);
INSERT INTO "seed" VALUES (1, 'http://old.localhost:81/', 'localhost.old.', 1);
CREATE TABLE "url" ("id" INTEGER NOT NULL PRIMARY KEY, "key" INTEGER NOT NULL, "url" TEXT NOT NULL, "host_id" INTEGER, "origin_id" INTEGER, "state" TEXT NOT NULL, "reason" TEXT, "detail" TEXT, "status" INTEGER, "rule" TEXT, "depth" INTEGER NOT NULL, "priority" INTEGER NOT NULL, "parent_id" INTEGER, "referrer_id" INTEGER, "hops" INTEGER NOT NULL DEFAULT 0, "marks" INTEGER NOT NULL DEFAULT 0, "family" INTEGER, "attempts" INTEGER NOT NULL DEFAULT 0, "not_before" REAL NOT NULL DEFAULT 0, "fetch_as" TEXT, "inlinks" INTEGER NOT NULL DEFAULT 0, "rank" REAL, "change" TEXT, "found_at" REAL NOT NULL, "fetched_at" REAL);
INSERT INTO "url" VALUES (1, 4463083728520263080, 'http://old.localhost:81/', 1, 1, 'fetched', NULL, NULL, 200, NULL, 0, 0, NULL, NULL, 0, 31, NULL, 1, 0.0, NULL, 0, NULL, NULL, 1.79821183376108932497e+09, 1.79821183414369893073e+09);
INSERT INTO "url" VALUES (2, 801276561395890231, 'http://old.localhost:81/a', 1, 1, 'fetched', NULL, NULL, 200, NULL, 1, 1, 1, 1, 0, 30, NULL, 1, 0.0, NULL, 0, NULL, NULL, 1.79821183415109586709e+09, 1.79821183415584707259e+09);
INSERT INTO "url" VALUES (3, 7253464933544286826, 'http://old.localhost:81/gone', 1, 1, 'failed', 'status', '404 Not Found', 404, NULL, 1, 1, 1, 1, 0, 30, NULL, 1, 0.0, NULL, 0, NULL, NULL, 1.79821183415109586709e+09, 1.79821183416121244428e+09);
INSERT INTO "url" VALUES (4, 5791331292383416991, 'http://old.localhost:81/old', 1, 1, 'fetched', NULL, NULL, 302, NULL, 1, 1, 1, 1, 0, 30, NULL, 1, 0.0, NULL, 0, NULL, NULL, 1.79821183415109586709e+09, 1.79821183416293168067e+09);
INSERT INTO "url" VALUES (5, -4335113480761350269, 'http://old.localhost:81/no', 1, 1, 'skipped', 'robots', 'line 2 Disallow: /no', NULL, NULL, 1, 1, 1, 1, 0, 30, NULL, 0, 0.0, NULL, 0, NULL, NULL, 1.79821183415109586709e+09, NULL);
INSERT INTO "url" VALUES (6, -3518545069859504833, 'http://old.localhost:81/junk', 1, 1, 'fetched', NULL, NULL, 200, NULL, 1, 1, 1, 1, 0, 30, NULL, 1, 0.0, NULL, 0, NULL, NULL, 1.79821183415109586709e+09, 1.79821183416491556161e+09);
INSERT INTO "url" VALUES (7, -3005847110514705711, 'http://old.localhost:81/slow', 1, 1, 'queued', NULL, NULL, NULL, NULL, 1, 1, 1, 1, 0, 30, NULL, 0, 0.0, NULL, 0, NULL, NULL, 1.79821183415109586709e+09, NULL);
INSERT INTO "url" VALUES (8, -649471428733220320, 'http://old.localhost:81/later', 1, 1, 'skipped', 'excluded', 'later', NULL, NULL, 1, 1, 1, 1, 0, 30, NULL, 0, 0.0, NULL, 0, NULL, NULL, 1.79821183415109586709e+09, NULL);
INSERT INTO "url" VALUES (9, -5447234628911601416, 'http://old.localhost:81/withdrawn', 1, 1, 'skipped', 'withdrawn', '', NULL, NULL, 0, 0, NULL, NULL, 0, 2, NULL, 0, 0.0, NULL, 0, NULL, NULL, 1.79821183593384671204e+09, NULL);
CREATE TABLE "page" ("id" INTEGER NOT NULL PRIMARY KEY, "url_id" INTEGER NOT NULL, "status" INTEGER, "content_type" TEXT, "size" INTEGER NOT NULL DEFAULT 0, "seconds" REAL, "title" TEXT, "language" TEXT, "redirect_to" TEXT, "canonical" TEXT, "digest" INTEGER, "duplicate_of" INTEGER, "noindex" INTEGER NOT NULL DEFAULT 0, "nofollow" INTEGER NOT NULL DEFAULT 0, "saved_as" TEXT, "recipe" INTEGER NOT NULL DEFAULT 0);
INSERT INTO "page" VALUES (1, 1, 200, 'text/html', 223, 1.3795757293701171875e-01, 'Home', NULL, NULL, NULL, 3933322414391807266, NULL, 0, 0, NULL, 4024048274);
INSERT INTO "page" VALUES (2, 2, 200, 'text/html', 120, 2.5899410247802734375e-03, 'Über', NULL, NULL, NULL, 1622815591349747024, NULL, 0, 0, NULL, 4024048274);
INSERT INTO "page" VALUES (3, 3, NULL, 'text/plain', 0, 2.020359039306640625e-03, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, NULL, 0);
INSERT INTO "page" VALUES (4, 4, 302, 'text/plain', 0, 1.538753509521484375e-03, NULL, NULL, 'http://old.localhost:81/a', NULL, NULL, NULL, 0, 0, NULL, 4024048274);
INSERT INTO "page" VALUES (5, 6, 200, 'text/html', 67, 1.5890598297119140625e-03, 'Junk', NULL, NULL, NULL, 2534003130792521278, NULL, 0, 0, NULL, 4024048274);
CREATE TABLE "content" ("id" INTEGER NOT NULL PRIMARY KEY, "etag" TEXT, "modified" TEXT, "columns" TEXT, "headers" TEXT, "links" BLOB, "text" BLOB, "body" BLOB);
INSERT INTO "content" VALUES (1, NULL, NULL, NULL, 'Content-Length: 223
Set-Cookie: ***
Content-Type: text/html; charset=utf-8', X'28B52FFD601A008D0300A205141A80396DD0621E2517D17AC6B7C540952A8878047AE851A43C45064FEC7AA6F26778B6ACC56C3C9985368AABCA2F7D6278079196B99298780654FE2E31761500B29A658D1C6C70C1040F7C2C388C8C8E0B003A8F48E5F83A8015E36CCC70C042805A88CF05FF5C06500BA9062714', X'28B52FFD20144D000018676F200100CE6E08', X'28B52FFD20DF6503000206141880396DE0178B64C904E869B18B28F3604CCB35054358899E4FA7482DB8960BCD04E2280E7A2E158F26805B59931F5687A0808B31CC47E5233F9D22E5322A3A38E61AD63F43E3A7B2C6409496A0177009003B370D12A2332138139C33193A13C1CDFD7A0EAC0FE509');
INSERT INTO "content" VALUES (2, NULL, NULL, NULL, 'Content-Length: 120
Content-Type: text/html; charset=utf-8', X'28B52FFD2054250200C4035B322C322C5B302C315D2C747275655D0A687474703A2F2F6F6C642E6C6F63616C686F73743A38312F00676F6E65002F002F676F6E6500676F00676F010062709601', X'28B52FFD201189000061206261726E206F776C0A0A676F20676F', X'28B52FFD2078ED02008285131BB0271D0C2B246E297BC72DC4186D89156961A694CC892F81204F094FB9687AAC01F899D778618580A087D4F9C65C0E5BC739ACBBF1532E9ACD471191B81654407E9E12BF18102935090D36030E041004BA496C171F6D309001');
INSERT INTO "content" VALUES (3, NULL, NULL, NULL, 'Content-Length: 0
Content-Type: text/plain', NULL, NULL, NULL);
INSERT INTO "content" VALUES (4, NULL, NULL, NULL, 'Content-Length: 0
Location: /a
Content-Type: text/plain', X'28B52FFD2044950100A4025B312C312C5B305D2C66616C73655D0A687474703A2F2F6F6C642E6C6F63616C686F73743A38312F610001006A7B9601', NULL, NULL);
INSERT INTO "content" VALUES (5, NULL, NULL, NULL, 'Content-Length: 67
Content-Type: text/html; charset=utf-8', X'28B52FFD200E7100005B302C302C5B5D2C747275655D0A', NULL, X'28B52FFD20431902003C21646F63747970652068746D6C3E3C686561643E3C7469746C653E4A756E6B3C2F7469746C653E3C2F686561643E3C626F64793E3C703E3C2F703E3C2F626F64793E');
CREATE TABLE "link" ("era" INTEGER NOT NULL, "target_id" INTEGER NOT NULL, "sources" TEXT NOT NULL, PRIMARY KEY ("era", "target_id")) WITHOUT ROWID;
CREATE TABLE "tally" ("state" TEXT NOT NULL, "host_id" INTEGER NOT NULL, "reason" TEXT NOT NULL, "status" INTEGER NOT NULL, "count" INTEGER NOT NULL, "example_id" INTEGER NOT NULL, PRIMARY KEY ("state", "host_id", "reason", "status")) WITHOUT ROWID;
INSERT INTO "tally" VALUES ('failed', 1, 'status', 404, 1, 3);
INSERT INTO "tally" VALUES ('fetched', 1, '', 200, 3, 6);
INSERT INTO "tally" VALUES ('fetched', 1, '', 302, 1, 4);
INSERT INTO "tally" VALUES ('skipped', 1, 'excluded', 0, 1, 8);
INSERT INTO "tally" VALUES ('skipped', 1, 'robots', 0, 1, 5);
INSERT INTO "tally" VALUES ('skipped', 1, 'withdrawn', 0, 1, 9);
CREATE TABLE "trap" ("id" INTEGER NOT NULL PRIMARY KEY, "pattern" TEXT NOT NULL, "example" TEXT NOT NULL, "released" INTEGER NOT NULL DEFAULT 0, "count" INTEGER NOT NULL DEFAULT 0, "held_at" REAL NOT NULL);
CREATE TABLE "request" ("id" INTEGER NOT NULL PRIMARY KEY, "host_id" INTEGER NOT NULL, "url_id" INTEGER, "method" TEXT NOT NULL, "started" REAL NOT NULL, "seconds" REAL NOT NULL, "status" INTEGER, "trouble" TEXT, "delay" REAL NOT NULL);
INSERT INTO "request" VALUES (1, 1, NULL, 'GET', 1.79821183400202155118e+09, 2.641201019287109375e-03, 200, NULL, 0.0);
INSERT INTO "request" VALUES (2, 1, 1, 'GET', 1.79821183400593090058e+09, 1.37709140777587890625e-01, 200, NULL, 0.0);
INSERT INTO "request" VALUES (3, 1, 2, 'GET', 1.79821183415370059008e+09, 0.00209808349609375, 200, NULL, 0.0);
INSERT INTO "request" VALUES (4, 1, 3, 'GET', 1.79821183415944194786e+09, 1.7259120941162109375e-03, 404, NULL, 0.0);
INSERT INTO "request" VALUES (5, 1, 4, 'GET', 1.79821183416161704069e+09, 1.281261444091796875e-03, 302, NULL, 0.0);
INSERT INTO "request" VALUES (6, 1, 6, 'GET', 1.79821183416351079937e+09, 1.3716220855712890625e-03, 200, NULL, 0.0);
CREATE TABLE "cookie" ("id" INTEGER NOT NULL PRIMARY KEY, "site" TEXT NOT NULL, "slot" TEXT NOT NULL, "url" TEXT NOT NULL, "header" TEXT NOT NULL, "set_at" REAL NOT NULL);
INSERT INTO "cookie" VALUES (1, 'old.localhost', 'old.localhost / k', 'http://old.localhost:81/', 'k=v', 1.7982118340073847771e+09);
CREATE TABLE "event" ("id" INTEGER NOT NULL PRIMARY KEY, "kind" TEXT NOT NULL, "subject" TEXT NOT NULL, "message" TEXT NOT NULL, "at" REAL NOT NULL, "data" TEXT);
INSERT INTO "event" VALUES (1, 'command', '', '--delay 0s (was 1s), --keep-bodies on (was off), --proxy http://127.0.0.1:40349 (was none)', 1.79821183375906467434e+09, NULL);
INSERT INTO "event" VALUES (2, 'command', '', 'added http://old.localhost:81/', 1798211833.76178, NULL);
INSERT INTO "event" VALUES (3, 'status', '', 'engine started', 1.79821183400070261958e+09, NULL);
INSERT INTO "event" VALUES (4, 'robots', 'http://old.localhost:81', '1 rule for *', 1.79821183400512814524e+09, NULL);
INSERT INTO "event" VALUES (5, 'allowed', 'http://old.localhost:81/', 'no rule matches', 1.79821183415097165104e+09, NULL);
INSERT INTO "event" VALUES (6, 'disallowed', 'http://old.localhost:81/no', 'line 2 Disallow: /no', 1.79821183415156221393e+09, NULL);
INSERT INTO "event" VALUES (7, 'saved', 'http://old.localhost:81/', '200 text/html', 1.79821183415221333501e+09, NULL);
INSERT INTO "event" VALUES (8, 'allowed', 'http://old.localhost:81/a', 'no rule matches', 1.79821183420302247997e+09, NULL);
INSERT INTO "event" VALUES (9, 'saved', 'http://old.localhost:81/a', '200 text/html', 1798211834.20316, NULL);
INSERT INTO "event" VALUES (10, 'allowed', 'http://old.localhost:81/gone', 'no rule matches', 1.79821183420325827594e+09, NULL);
INSERT INTO "event" VALUES (11, 'error', 'http://old.localhost:81/gone', 'HTTP 404 Not Found', 1.79821183420333552361e+09, NULL);
INSERT INTO "event" VALUES (12, 'allowed', 'http://old.localhost:81/old', 'no rule matches', 1.79821183420379400257e+09, NULL);
INSERT INTO "event" VALUES (13, 'saved', 'http://old.localhost:81/old', '302 text/plain', 1.79821183420387101172e+09, NULL);
INSERT INTO "event" VALUES (14, 'allowed', 'http://old.localhost:81/junk', 'no rule matches', 1.79821183420396232604e+09, NULL);
INSERT INTO "event" VALUES (15, 'saved', 'http://old.localhost:81/junk', '200 text/html', 1.79821183420402884488e+09, NULL);
INSERT INTO "event" VALUES (16, 'command', '', '--exclude later (was none)', 1.79821183549662208557e+09, NULL);
INSERT INTO "event" VALUES (17, 'command', '', 'added http://old.localhost:81/withdrawn', 1.79821183593460631375e+09, NULL);
INSERT INTO "event" VALUES (18, 'command', '', 'undid: added http://old.localhost:81/withdrawn', 1.79821183639903974535e+09, NULL);
CREATE TABLE "undo" ("id" INTEGER NOT NULL PRIMARY KEY, "label" TEXT NOT NULL, "inverse" TEXT NOT NULL);
INSERT INTO "undo" VALUES (1, '--exclude later (was none)', '[["settings", {"exclude": []}]]');
CREATE VIRTUAL TABLE words USING fts5 (title, text, content = '', columnsize = 0, tokenize = ascii);
CREATE UNIQUE INDEX "host_name" ON "host" ("name");
CREATE INDEX "origin_host_id" ON "origin" ("host_id");
CREATE UNIQUE INDEX "origin_name" ON "origin" ("name");
CREATE UNIQUE INDEX "seed_url" ON "seed" ("url");
CREATE INDEX "seed_site" ON "seed" ("site");
CREATE UNIQUE INDEX "url_key" ON "url" ("key");
CREATE UNIQUE INDEX "page_url_id" ON "page" ("url_id");
CREATE INDEX "request_url_id" ON "request" ("url_id");
CREATE UNIQUE INDEX "cookie_site_slot" ON "cookie" ("site", "slot");
CREATE INDEX url_fresh ON url (origin_id, priority, id) WHERE state = 'queued' AND attempts = 0;
CREATE INDEX url_retry ON url (origin_id, not_before) WHERE state = 'queued' AND attempts > 0;
CREATE INDEX url_queued ON url (priority, id) WHERE state = 'queued';
CREATE INDEX url_host ON url (host_id, id) WHERE host_id IS NOT NULL;
CREATE INDEX origin_troubled ON origin (host_id) WHERE trouble IS NOT NULL;
CREATE INDEX url_trapped ON url (family) WHERE reason = 'trap';
CREATE INDEX page_digest ON page (digest, id) WHERE digest IS NOT NULL;
CREATE INDEX event_kind ON event (kind);
CREATE INDEX url_rank ON url (rank, id) WHERE rank IS NOT NULL;
CREATE INDEX url_change ON url (id) WHERE change IS NOT NULL;
CREATE INDEX host_worker ON host (worker) WHERE worker IS NOT NULL;
CREATE TRIGGER url_changed AFTER UPDATE OF state, reason, status, attempts, host_id ON url BEGIN UPDATE totals SET queued = queued + CASE WHEN NEW.state = 'queued' THEN 1 ELSE 0 END - CASE WHEN OLD.state = 'queued' THEN 1 ELSE 0 END, fetched = fetched + CASE WHEN NEW.state = 'fetched' THEN 1 ELSE 0 END - CASE WHEN OLD.state = 'fetched' THEN 1 ELSE 0 END, skipped = skipped + CASE WHEN NEW.state = 'skipped' THEN 1 ELSE 0 END - CASE WHEN OLD.state = 'skipped' THEN 1 ELSE 0 END, failed = failed + CASE WHEN NEW.state = 'failed' THEN 1 ELSE 0 END - CASE WHEN OLD.state = 'failed' THEN 1 ELSE 0 END, retrying = retrying + CASE WHEN NEW.state = 'queued' AND NEW.attempts > 0 THEN 1 ELSE 0 END - CASE WHEN OLD.state = 'queued' AND OLD.attempts > 0 THEN 1 ELSE 0 END;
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
        UPDATE trap SET count = count + 1 WHERE NEW.reason = 'trap' AND id = NEW.family; END;
CREATE TRIGGER host_added AFTER INSERT ON host BEGIN UPDATE totals SET hosts = hosts + 1; END;
PRAGMA application_id = 1886091636;
PRAGMA user_version = 1;
