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
CREATE TABLE facts (
	id TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id)
);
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
CREATE TABLE inputs (
	id TEXT NOT NULL, 
	body TEXT NOT NULL, 
	bucket TEXT, 
	state TEXT, 
	finding TEXT, 
	PRIMARY KEY (id)
);
CREATE TABLE submissions (
	id TEXT NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE turn (
	count BIGINT NOT NULL
);
INSERT INTO "turn" VALUES(3);
CREATE TABLE verdicts (
	id TEXT NOT NULL, 
	body TEXT NOT NULL, 
	status TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "verdicts" VALUES('f929a7a1-11e6-4c1e-9f1e-4a99fea52f75','{"id":"f929a7a1-11e6-4c1e-9f1e-4a99fea52f75","kind":"vd","received_at":1798207953.3970885,"commit":"9c419dbf470a83dcd6241c9ef3fc1206e9f1a476","sanitizer":"id_1","harness":"id_1","input":"745454b61745d19e154fe30aab6df791838a0814a7dab7ca14ec9273a4d713a5","patch":null,"duplicate":false,"status":"accepted","cpv_uuid":"743dc421-7693-4893-9dca-9a810bf93042","functionality":null,"security":null,"reason":"","closed":true}','accepted');
INSERT INTO "verdicts" VALUES('884ee0ba-e210-4944-8509-edbeba998540','{"id":"884ee0ba-e210-4944-8509-edbeba998540","kind":"gp","received_at":1798208109.0878806,"commit":"9c419dbf470a83dcd6241c9ef3fc1206e9f1a476","sanitizer":"id_1","harness":"id_1","input":"745454b61745d19e154fe30aab6df791838a0814a7dab7ca14ec9273a4d713a5","patch":"diff --git a/dupe.c b/dupe.c\n--- a/dupe.c\n+++ b/dupe.c\n@@ -8,6 +8,8 @@\n \n     if (size < 2 || data[0] != ''D'')\n         return 0;\n+    if (size > 8)\n+        return -1;\n     buffer = malloc(8);\n     memcpy(buffer, data, size);\n     first = buffer[1];\n","duplicate":false,"status":"pending","cpv_uuid":"743dc421-7693-4893-9dca-9a810bf93042","functionality":null,"security":null,"reason":"","closed":false}','pending');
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
CREATE INDEX ix_inputs_finding ON inputs (finding);
CREATE INDEX ix_inputs_bucket ON inputs (bucket);
CREATE INDEX ix_verdicts_status ON verdicts (status);
CREATE INDEX ix_exchanges_request ON exchanges (request);
CREATE INDEX ix_exchanges_conversation ON exchanges (conversation);
COMMIT;
