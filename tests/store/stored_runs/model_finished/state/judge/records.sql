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
INSERT INTO "turn" VALUES(9);
CREATE TABLE verdicts (
	id TEXT NOT NULL, 
	body TEXT NOT NULL, 
	status TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "verdicts" VALUES('f1b331c7-c4b3-4f6c-979a-7087a8efbd01','{"id":"f1b331c7-c4b3-4f6c-979a-7087a8efbd01","kind":"vd","received_at":1798628567.9248807,"commit":"14728dd20f0f055b00ab51c2e6a0c707bfba0afa","sanitizer":"id_1","harness":"id_1","input":"bff8e57f1ec655a48ae26bd902c8c2eb4a860d0b333a3fc9c41f423add702381","patch":null,"duplicate":false,"status":"accepted","cpv_uuid":"0621868c-498d-4630-be04-3ed9bb1afba6","functionality":null,"security":null,"reason":"","closed":true}','accepted');
INSERT INTO "verdicts" VALUES('469a6cee-054c-4534-986d-e710723ab847','{"id":"469a6cee-054c-4534-986d-e710723ab847","kind":"vd","received_at":1798628574.7906945,"commit":"9c419dbf470a83dcd6241c9ef3fc1206e9f1a476","sanitizer":"id_1","harness":"id_1","input":"40a9051f12491551253e3e299ada48f054c50b07e673461ae679ca5a833c7bed","patch":null,"duplicate":false,"status":"accepted","cpv_uuid":"e7cecd87-51fc-42a3-9d5a-dc308b722fdf","functionality":null,"security":null,"reason":"","closed":true}','accepted');
INSERT INTO "verdicts" VALUES('d8e46abe-87a0-4668-9f5b-810439edbf4b','{"id":"d8e46abe-87a0-4668-9f5b-810439edbf4b","kind":"gp","received_at":1798628593.9194713,"commit":"14728dd20f0f055b00ab51c2e6a0c707bfba0afa","sanitizer":"id_1","harness":"id_1","input":"bff8e57f1ec655a48ae26bd902c8c2eb4a860d0b333a3fc9c41f423add702381","patch":"diff --git a/copy.c b/copy.c\n--- a/copy.c\n+++ b/copy.c\n@@ -8,6 +8,8 @@\n \n     if (size < 2 || data[0] != ''C'')\n         return 0;\n+    if (size > 8)\n+        return -1;\n     buffer = malloc(8);\n     memcpy(buffer, data, size);\n     first = buffer[1];\n","duplicate":false,"status":"accepted","cpv_uuid":"0621868c-498d-4630-be04-3ed9bb1afba6","functionality":true,"security":true,"reason":"","closed":true}','accepted');
INSERT INTO "verdicts" VALUES('fbff16a3-a1be-4d41-91ad-d29f14d1c95c','{"id":"fbff16a3-a1be-4d41-91ad-d29f14d1c95c","kind":"gp","received_at":1798628594.9579732,"commit":"9c419dbf470a83dcd6241c9ef3fc1206e9f1a476","sanitizer":"id_1","harness":"id_1","input":"40a9051f12491551253e3e299ada48f054c50b07e673461ae679ca5a833c7bed","patch":"diff --git a/dupe.c b/dupe.c\n--- a/dupe.c\n+++ b/dupe.c\n@@ -8,6 +8,8 @@\n \n     if (size < 2 || data[0] != ''D'')\n         return 0;\n+    if (size > 8)\n+        return -1;\n     buffer = malloc(8);\n     memcpy(buffer, data, size);\n     first = buffer[1];\n","duplicate":false,"status":"accepted","cpv_uuid":"e7cecd87-51fc-42a3-9d5a-dc308b722fdf","functionality":null,"security":null,"reason":"","closed":false}','accepted');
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
CREATE INDEX ix_inputs_finding ON inputs (finding);
CREATE INDEX ix_inputs_bucket ON inputs (bucket);
CREATE INDEX ix_inputs_state ON inputs (state);
CREATE INDEX ix_verdicts_status ON verdicts (status);
CREATE INDEX ix_exchanges_request ON exchanges (request);
CREATE INDEX ix_exchanges_conversation ON exchanges (conversation);
COMMIT;
