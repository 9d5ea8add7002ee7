BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0003');
CREATE TABLE exchanges (
	id TEXT NOT NULL, 
	request TEXT NOT NULL, 
	conversation TEXT NOT NULL, 
	job TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	model TEXT NOT NULL, 
	reply TEXT NOT NULL, 
	state TEXT NOT NULL, 
	note TEXT NOT NULL, 
	load BIGINT NOT NULL, 
	input_tokens BIGINT NOT NULL, 
	output_tokens BIGINT NOT NULL, 
	sent_at DOUBLE NOT NULL, 
	timeout DOUBLE NOT NULL, 
	cost DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "exchanges" VALUES('99a11a48f3ff4ebcab4329f11681206c','d742907b7829c3a58f6fc52a5dfc6de975917a6c6af4e88516b3b22bfb780472','79abf8cd2fc4','pov','harness:id_1','pov-model','','open','',4975,0,0,1.79862855531023740768e+09,330.0,0.079635);
INSERT INTO "exchanges" VALUES('2beb88a74d7a4ad3baadac69cfdca33f','f3ec6ecec22256e6a8c781825f686b7e8deb6010ff48e3dffd84b07f6bc869f6','5f1a2b4c0b77','triage','commits:1','triage-model','','open','',5815,0,0,1.7986285554486854077e+09,330.0,0.09223);
CREATE TABLE facts (
	id TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "facts" VALUES('setup','{"challenge":"../challenge","harnesses":{"id_1":"harness"}}');
INSERT INTO "facts" VALUES('triage','{"commits":[{"source":"lib","sha":"9c419dbf470a83dcd6241c9ef3fc1206e9f1a476","subject":"Take longer duplicates","functions":["dupe"],"growth":{"dupe":-2},"surviving":{},"constants":["D"],"risks":[{"reason":"removes a check: if (size > 8)","weight":5.0,"path":"dupe.c","line":11,"function":"dupe"},{"reason":"removes an early exit: return -1;","weight":2.5,"path":"dupe.c","line":11,"function":"dupe"}],"score":6.25,"opinion":null},{"source":"lib","sha":"14728dd20f0f055b00ab51c2e6a0c707bfba0afa","subject":"Take longer copies","functions":["copy"],"growth":{"copy":-2},"surviving":{},"constants":["C"],"risks":[{"reason":"removes a check: if (size > 8)","weight":5.0,"path":"copy.c","line":11,"function":"copy"},{"reason":"removes an early exit: return -1;","weight":2.5,"path":"copy.c","line":11,"function":"copy"}],"score":6.25,"opinion":null},{"source":"lib","sha":"2b348624fcb1315f6b4dcf4f63e35916337a551c","subject":"Add notes","functions":[],"growth":{},"surviving":{},"constants":[],"risks":[],"score":0.0,"opinion":null}]}');
INSERT INTO "facts" VALUES('allowance','{"budget":100.0}');
INSERT INTO "facts" VALUES('run','{"cp_name":"Test CP","heads":{"lib":"9c419dbf470a83dcd6241c9ef3fc1206e9f1a476"},"embedded_judge":true,"sandbox":"local","status":"running","searching":true,"seconds":6.415175694000936,"challenge":"/tmp/run/challenge","based":[]}');
CREATE TABLE findings (
	id TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE fuzz_stats (
	id TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "fuzz_stats" VALUES('id_1','{"harness":"id_1","executions":0,"seconds":0.0,"coverage":0,"crashes":0,"stretches":2,"load_seconds":0.0,"prune_at":4000,"sown":false,"suspect_lines":0,"failures":0,"problem":""}');
CREATE TABLE inputs (
	id TEXT NOT NULL, 
	body TEXT NOT NULL, 
	bucket TEXT, 
	state TEXT, 
	finding TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "inputs" VALUES('id_1:3c003a131923e613732d3ad75d78c6f4a4fd59d059d5b083ba82fdc3b22d287f','{"pov":{"harness":"id_1","blob":"3c003a131923e613732d3ad75d78c6f4a4fd59d059d5b083ba82fdc3b22d287f"},"bucket":"id_1:a0fb318ceefcb6c5bee3:5b6c7c412868d5fa","origin":"fuzzer","state":"new","finding":null,"crash":null,"sanitizer":null,"attempts":0,"blamed":false,"note":""}','id_1:a0fb318ceefcb6c5bee3:5b6c7c412868d5fa','new',NULL);
CREATE TABLE submissions (
	id TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE turn (
	count BIGINT NOT NULL
);
INSERT INTO "turn" VALUES(14);
CREATE TABLE verdicts (
	id TEXT NOT NULL, 
	body TEXT NOT NULL, 
	status TEXT, 
	PRIMARY KEY (id)
);
CREATE TABLE workers (
	id TEXT NOT NULL, 
	role TEXT NOT NULL, 
	node TEXT NOT NULL, 
	jobs INTEGER NOT NULL, 
	busy INTEGER NOT NULL, 
	joined DOUBLE NOT NULL, 
	seen DOUBLE NOT NULL, 
	retired BOOLEAN NOT NULL, 
	PRIMARY KEY (id)
);
CREATE INDEX ix_inputs_state ON inputs (state);
CREATE INDEX ix_inputs_bucket ON inputs (bucket);
CREATE INDEX ix_inputs_finding ON inputs (finding);
CREATE INDEX ix_verdicts_status ON verdicts (status);
CREATE INDEX ix_exchanges_request ON exchanges (request);
CREATE INDEX ix_exchanges_conversation ON exchanges (conversation);
COMMIT;
