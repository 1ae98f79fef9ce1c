CREATE TABLE "control" ("id" INTEGER NOT NULL PRIMARY KEY, "settings" TEXT NOT NULL, "wanted" TEXT NOT NULL, "revision" INTEGER NOT NULL DEFAULT 0, "review_after" INTEGER, "created_at" REAL NOT NULL, "recrawl_at" REAL);
INSERT INTO "control" VALUES (1, '{"delay": 0.0, "fallback_delay": null, "max_crawl_delay": 60.0, "jitter": false, "share_delay": "host", "concurrency": 64, "per_host": 1, "user_agent": "pickytui/0.1.0", "contact": null, "ignore_robots": false, "robots_unreachable": "hold", "scope": "host", "www": true, "include": [], "exclude": ["junk"], "order": "breadth", "check_external": false, "check_assets": false, "sitemaps": false, "head": false, "traps": true, "binary": false, "types": [], "save": null, "extract": [], "keep_bodies": true, "max_pages": 4, "max_pages_per_host": 10000, "max_depth": null, "max_bytes": null, "max_time": null, "max_size": 4194304, "max_links": 10000, "max_url_length": 2048, "max_redirects": 10, "timeout": 30.0, "retries": 3, "proxy": [], "header": [], "auth": [], "ca_file": null, "insecure": false, "allow_private": false, "hooks": null, "parsed": []}', 'run', 4, NULL, 1.79819678719261932375e+09, NULL);
CREATE TABLE "derived" ("id" INTEGER NOT NULL PRIMARY KEY, "linked" INTEGER NOT NULL DEFAULT 0, "indexed" INTEGER NOT NULL DEFAULT 0, "ranked" INTEGER NOT NULL DEFAULT 0);
INSERT INTO "derived" VALUES (1, 4, 0, 0);
CREATE TABLE "run" ("id" INTEGER NOT NULL PRIMARY KEY, "ending" TEXT, "message" TEXT, "started_at" REAL, "seen_at" REAL, "elapsed" REAL NOT NULL DEFAULT 0, "active" TEXT);
INSERT INTO "run" VALUES (1, 'limit', 'stopped at --max-pages 4', 1.79819678740655851368e+09, 1.79819678757203650467e+09, 0.0, NULL);
CREATE TABLE "worker" ("id" INTEGER NOT NULL PRIMARY KEY, "name" TEXT NOT NULL, "started_at" REAL NOT NULL, "seen_at" REAL NOT NULL, "pages" INTEGER NOT NULL DEFAULT 0, "allowance" INTEGER NOT NULL DEFAULT 0, "active" TEXT);
CREATE TABLE "totals" ("id" INTEGER NOT NULL PRIMARY KEY, "queued" INTEGER NOT NULL DEFAULT 0, "fetched" INTEGER NOT NULL DEFAULT 0, "skipped" INTEGER NOT NULL DEFAULT 0, "failed" INTEGER NOT NULL DEFAULT 0, "retrying" INTEGER NOT NULL DEFAULT 0, "bytes" INTEGER NOT NULL DEFAULT 0, "hosts" INTEGER NOT NULL DEFAULT 0);
INSERT INTO "totals" VALUES (1, 1, 3, 2, 1, 0, 359, 1);
CREATE TABLE "host" ("id" INTEGER NOT NULL PRIMARY KEY, "queued" INTEGER NOT NULL DEFAULT 0, "fetched" INTEGER NOT NULL DEFAULT 0, "skipped" INTEGER NOT NULL DEFAULT 0, "failed" INTEGER NOT NULL DEFAULT 0, "retrying" INTEGER NOT NULL DEFAULT 0, "bytes" INTEGER NOT NULL DEFAULT 0, "name" TEXT NOT NULL, "paused" INTEGER NOT NULL DEFAULT 0, "dropped" INTEGER NOT NULL DEFAULT 0, "own_delay" REAL, "own_limit" INTEGER, "crawl_delay" REAL, "strain" REAL NOT NULL DEFAULT 0, "last_end" REAL NOT NULL DEFAULT 0, "stretch" REAL NOT NULL DEFAULT 1, "not_before" REAL NOT NULL DEFAULT 0, "shared_due" REAL NOT NULL DEFAULT 0, "address" TEXT, "proxy" TEXT, "latencies" TEXT, "language" TEXT, "worker" INTEGER, "wanted_by" INTEGER);
INSERT INTO "host" VALUES (1, 1, 3, 2, 1, 0, 359, 'site1.localhost', 0, 0, NULL, NULL, NULL, 0.0, 1.79819678756972241404e+09, 1.01855506765773795585e+00, 0.0, 0.0, NULL, NULL, '2 146 2 1 1', 'en', NULL, NULL);
CREATE TABLE "origin" ("id" INTEGER NOT NULL PRIMARY KEY, "host_id" INTEGER NOT NULL, "name" TEXT NOT NULL, "robots_at" REAL NOT NULL DEFAULT 0, "robots_note" TEXT, "crawl_delay" REAL, "mapped" INTEGER NOT NULL DEFAULT 0, "holds" INTEGER NOT NULL DEFAULT 0, "held_until" REAL NOT NULL DEFAULT 0, "trouble" TEXT, "trouble_reason" TEXT);
INSERT INTO "origin" VALUES (1, 1, 'http://site1.localhost:44579', 1.79819678741123843189e+09, '1 rule for *', NULL, 0, 0, 0.0, NULL, NULL);
CREATE TABLE "robots_file" ("id" INTEGER NOT NULL PRIMARY KEY, "body" BLOB NOT NULL, "private" INTEGER NOT NULL DEFAULT 0);
INSERT INTO "robots_file" VALUES (1, X'28B52FFD201BD90000557365722D6167656E743A202A0A446973616C6C6F773A202F6E6F', 1);
CREATE TABLE "seed" ("id" INTEGER NOT NULL PRIMARY KEY, "url" TEXT NOT NULL, "site" TEXT NOT NULL, "typed" INTEGER NOT NULL DEFAULT 0);
INSERT INTO "seed" VALUES (1, 'http://site1.localhost:44579/', 'localhost.site1.', 1);
CREATE TABLE "url" ("id" INTEGER NOT NULL PRIMARY KEY, "key" INTEGER NOT NULL, "url" TEXT NOT NULL, "host_id" INTEGER, "origin_id" INTEGER, "state" TEXT NOT NULL, "reason" TEXT, "detail" TEXT, "status" INTEGER, "rule" TEXT, "depth" INTEGER NOT NULL, "priority" INTEGER NOT NULL, "parent_id" INTEGER, "referrer_id" INTEGER, "hops" INTEGER NOT NULL DEFAULT 0, "marks" INTEGER NOT NULL DEFAULT 0, "family" INTEGER, "attempts" INTEGER NOT NULL DEFAULT 0, "not_before" REAL NOT NULL DEFAULT 0, "fetch_as" TEXT, "inlinks" INTEGER NOT NULL DEFAULT 0, "rank" REAL, "change" TEXT, "found_at" REAL NOT NULL, "fetched_at" REAL);
INSERT INTO "url" VALUES (1, -3343529307110825886, 'http://site1.localhost:44579/', 1, 1, 'fetched', NULL, NULL, 200, NULL, 0, 0, NULL, NULL, 0, 31, NULL, 1, 0.0, NULL, 1, NULL, NULL, 1.79819678720232701304e+09, 1.79819678755854535107e+09);
INSERT INTO "url" VALUES (2, 8907739620351733639, 'http://site1.localhost:44579/a', 1, 1, 'fetched', NULL, NULL, 200, NULL, 1, 1, 1, 1, 0, 30, NULL, 1, 0.0, NULL, 2, NULL, NULL, 1.7981967875622215271e+09, 1798196787.56634);
INSERT INTO "url" VALUES (3, 2733053626220610373, 'http://site1.localhost:44579/gone', 1, 1, 'failed', 'status', '404 Not Found', 404, NULL, 1, 1, 1, 1, 0, 30, NULL, 1, 0.0, NULL, 1, NULL, NULL, 1.7981967875622215271e+09, 1.79819678756881380079e+09);
INSERT INTO "url" VALUES (4, -4311073893144889502, 'http://site1.localhost:44579/old', 1, 1, 'fetched', NULL, NULL, 302, NULL, 1, 1, 1, 1, 0, 30, NULL, 1, 0.0, NULL, 1, NULL, NULL, 1.7981967875622215271e+09, 1.79819678756974697109e+09);
INSERT INTO "url" VALUES (5, -225934312033950355, 'http://site1.localhost:44579/no', 1, 1, 'skipped', 'robots', 'line 2 Disallow: /no', NULL, NULL, 1, 1, 1, 1, 0, 30, NULL, 0, 0.0, NULL, 1, NULL, NULL, 1.7981967875622215271e+09, NULL);
INSERT INTO "url" VALUES (6, -8236168530817323300, 'http://site1.localhost:44579/later', 1, 1, 'queued', NULL, NULL, NULL, NULL, 1, 1, 1, 1, 0, 30, NULL, 0, 0.0, NULL, 1, NULL, NULL, 1.7981967875622215271e+09, NULL);
INSERT INTO "url" VALUES (7, 727083186594895499, 'http://site1.localhost:44579/junk', 1, 1, 'skipped', 'excluded', 'junk', NULL, NULL, 1, 1, 1, 1, 0, 30, NULL, 0, 0.0, NULL, 1, NULL, NULL, 1.7981967875622215271e+09, NULL);
CREATE TABLE "page" ("id" INTEGER NOT NULL PRIMARY KEY, "url_id" INTEGER NOT NULL, "status" INTEGER, "content_type" TEXT, "size" INTEGER NOT NULL DEFAULT 0, "seconds" REAL, "title" TEXT, "language" TEXT, "redirect_to" TEXT, "canonical" TEXT, "digest" INTEGER, "duplicate_of" INTEGER, "noindex" INTEGER NOT NULL DEFAULT 0, "nofollow" INTEGER NOT NULL DEFAULT 0, "saved_as" TEXT, "recipe" INTEGER NOT NULL DEFAULT 0);
INSERT INTO "page" VALUES (1, 1, 200, 'text/html', 205, 1.46759510040283203125e-01, 'Home', NULL, NULL, NULL, -4015404108035646160, NULL, 0, 0, NULL, 4024048274);
INSERT INTO "page" VALUES (2, 2, 200, 'text/html', 154, 2.384662628173828125e-03, NULL, 'en', NULL, NULL, -7402109951859451875, NULL, 0, 0, NULL, 4024048274);
INSERT INTO "page" VALUES (3, 3, NULL, 'text/plain', 0, 1.056194305419921875e-03, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, NULL, 0);
INSERT INTO "page" VALUES (4, 4, 302, 'text/plain', 0, 8.1157684326171875e-04, NULL, NULL, 'http://site1.localhost:44579/a', NULL, NULL, NULL, 0, 0, NULL, 4024048274);
CREATE TABLE "content" ("id" INTEGER NOT NULL PRIMARY KEY, "etag" TEXT, "modified" TEXT, "columns" TEXT, "headers" TEXT, "links" BLOB, "text" BLOB, "body" BLOB);
INSERT INTO "content" VALUES (1, NULL, NULL, NULL, 'Content-Length: 205
Set-Cookie: ***
Content-Type: text/html; charset=utf-8', X'28B52FFD601500850300E2C514197089DA52AA8905D04D898CEDFFE7D4B04FC4A30E62FAAF783277ECEAACD19FEDBA02F04CA1A204948B7AD5E853DD313C43014949D9F547F1700D1CB98875A72C761F83C9085A338893091EF8B06071E264090900BA8E474718221F17337CA3443D9488891247512241712B28', X'28B52FFD20114D000018676F200100CA6E08', X'28B52FFD20CD6503001286141980396DE0108B64C904E869B18B28F3604CCBB56918C24AF4044FA74825CE02B1E05AEAB9543C9A006E654D7EAC425360750C0CB818C37C543EF2D329522EA3A28463EE61FD33347E2A6B0C44690B7A010708003A37B233D138139C33193A1329CFFD7A0EAC0FE509');
INSERT INTO "content" VALUES (2, NULL, NULL, NULL, 'Content-Length: 154
Content-Type: text/html; charset=utf-8', X'28B52FFD20318901005B312C312C5B305D2C747275655D0A687474703A2F2F73697465312E6C6F63616C686F73743A34343537392F002F00676F', X'28B52FFD204C2D020072040F1590B56D8046ABC32C332DF9BD6DC5EEC02698BC1C4A59081102655752A25BABF11FB56139D82B06BD65B57353F8B7463FD2BA98CE07904654847F430100BF040505', X'28B52FFD209AC5030072881A1B70B56D0340F5770349A264FBBF5797C2AA7B391CA0BDB201BD3838B7928B6282C3627C1C510883A1698F76A8586161EE9170DABE42AA463D0F9ED07B20E78D57691431AEDB4F2AC0577D92BD19E09F84C5750F87EC567251ECD434D27689BA7626A0F78A5603700E2C0300C75222728EE088E204');
INSERT INTO "content" VALUES (3, NULL, NULL, NULL, 'Content-Length: 0
Content-Type: text/plain', NULL, NULL, NULL);
INSERT INTO "content" VALUES (4, NULL, NULL, NULL, 'Content-Length: 0
Location: /a
Content-Type: text/plain', X'28B52FFD204EBD0100F4025B312C312C5B305D2C66616C73655D0A687474703A2F2F73697465312E6C6F63616C686F73743A34343537392F61000100178D2A03', NULL, NULL);
CREATE TABLE "link" ("era" INTEGER NOT NULL, "target_id" INTEGER NOT NULL, "sources" TEXT NOT NULL, PRIMARY KEY ("era", "target_id")) WITHOUT ROWID;
INSERT INTO "link" VALUES (0, 1, '2,');
INSERT INTO "link" VALUES (0, 2, '1,4,');
INSERT INTO "link" VALUES (0, 3, '1,');
INSERT INTO "link" VALUES (0, 4, '1,');
INSERT INTO "link" VALUES (0, 5, '1,');
INSERT INTO "link" VALUES (0, 6, '1,');
INSERT INTO "link" VALUES (0, 7, '1,');
CREATE TABLE "tally" ("state" TEXT NOT NULL, "host_id" INTEGER NOT NULL, "reason" TEXT NOT NULL, "status" INTEGER NOT NULL, "count" INTEGER NOT NULL, "example_id" INTEGER NOT NULL, PRIMARY KEY ("state", "host_id", "reason", "status")) WITHOUT ROWID;
INSERT INTO "tally" VALUES ('failed', 1, 'status', 404, 1, 3);
INSERT INTO "tally" VALUES ('fetched', 1, '', 200, 2, 2);
INSERT INTO "tally" VALUES ('fetched', 1, '', 302, 1, 4);
INSERT INTO "tally" VALUES ('skipped', 1, 'excluded', 0, 1, 7);
INSERT INTO "tally" VALUES ('skipped', 1, 'robots', 0, 1, 5);
CREATE TABLE "trap" ("id" INTEGER NOT NULL PRIMARY KEY, "pattern" TEXT NOT NULL, "example" TEXT NOT NULL, "released" INTEGER NOT NULL DEFAULT 0, "count" INTEGER NOT NULL DEFAULT 0, "held_at" REAL NOT NULL);
CREATE TABLE "request" ("id" INTEGER NOT NULL PRIMARY KEY, "host_id" INTEGER NOT NULL, "url_id" INTEGER, "method" TEXT NOT NULL, "started" REAL NOT NULL, "seconds" REAL NOT NULL, "status" INTEGER, "trouble" TEXT, "delay" REAL NOT NULL);
INSERT INTO "request" VALUES (1, 1, NULL, 'GET', 1.79819678740878510477e+09, 2.312183380126953125e-03, 200, NULL, 0.0);
INSERT INTO "request" VALUES (2, 1, 1, 'GET', 1.79819678741201066964e+09, 1.46465301513671875e-01, 200, NULL, 0.0);
INSERT INTO "request" VALUES (3, 1, 2, 'GET', 1.79819678756442737576e+09, 1.870632171630859375e-03, 200, NULL, 0.0);
INSERT INTO "request" VALUES (4, 1, 3, 'GET', 1.79819678756796813012e+09, 8.20636749267578125e-04, 404, NULL, 0.0);
INSERT INTO "request" VALUES (5, 1, 4, 'GET', 1.7981967875690808296e+09, 6.415843963623046875e-04, 302, NULL, 0.0);
CREATE TABLE "cookie" ("id" INTEGER NOT NULL PRIMARY KEY, "site" TEXT NOT NULL, "slot" TEXT NOT NULL, "url" TEXT NOT NULL, "header" TEXT NOT NULL, "set_at" REAL NOT NULL);
INSERT INTO "cookie" VALUES (1, 'site1.localhost', 'site1.localhost / k', 'http://site1.localhost:44579/', 'k=v', 1.79819678741266322135e+09);
CREATE TABLE "event" ("id" INTEGER NOT NULL PRIMARY KEY, "kind" TEXT NOT NULL, "subject" TEXT NOT NULL, "message" TEXT NOT NULL, "at" REAL NOT NULL, "data" TEXT);
INSERT INTO "event" VALUES (1, 'command', '', '--delay 0s (was 1s), --keep-bodies on (was off), --max-pages 4 (was none)', 1.79819678719988417618e+09, NULL);
INSERT INTO "event" VALUES (2, 'command', '', 'added http://site1.localhost:44579/', 1.79819678720300793646e+09, NULL);
INSERT INTO "event" VALUES (3, 'status', '', 'engine started', 1.79819678740716719627e+09, NULL);
INSERT INTO "event" VALUES (4, 'robots', 'http://site1.localhost:44579', '1 rule for *', 1.79819678741154575347e+09, NULL);
INSERT INTO "event" VALUES (5, 'allowed', 'http://site1.localhost:44579/', 'no rule matches', 1.79819678756210017201e+09, NULL);
INSERT INTO "event" VALUES (6, 'disallowed', 'http://site1.localhost:44579/no', 'line 2 Disallow: /no', 1.79819678756262016296e+09, NULL);
INSERT INTO "event" VALUES (7, 'saved', 'http://site1.localhost:44579/', '200 text/html', 1.7981967875632812976e+09, NULL);
INSERT INTO "event" VALUES (8, 'allowed', 'http://site1.localhost:44579/a', 'no rule matches', 1.79819678757043933869e+09, NULL);
INSERT INTO "event" VALUES (9, 'saved', 'http://site1.localhost:44579/a', '200 text/html', 1.79819678757053256039e+09, NULL);
INSERT INTO "event" VALUES (10, 'allowed', 'http://site1.localhost:44579/gone', 'no rule matches', 1.79819678757062220578e+09, NULL);
INSERT INTO "event" VALUES (11, 'error', 'http://site1.localhost:44579/gone', 'HTTP 404 Not Found', 1798196787.57073, NULL);
INSERT INTO "event" VALUES (12, 'allowed', 'http://site1.localhost:44579/old', 'no rule matches', 1.79819678757111191744e+09, NULL);
INSERT INTO "event" VALUES (13, 'saved', 'http://site1.localhost:44579/old', '302 text/plain', 1.79819678757118940354e+09, NULL);
INSERT INTO "event" VALUES (14, 'done', 'limit', 'stopped at --max-pages 4', 1.79819678757270812988e+09, NULL);
INSERT INTO "event" VALUES (15, 'command', '', '--exclude junk (was none)', 1.79819678797626900674e+09, NULL);
CREATE TABLE "undo" ("id" INTEGER NOT NULL PRIMARY KEY, "label" TEXT NOT NULL, "inverse" TEXT NOT NULL);
INSERT INTO "undo" VALUES (1, '--exclude junk (was none)', '[["settings", {"exclude": []}]]');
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
