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
INSERT INTO "turn" VALUES(8);
CREATE TABLE verdicts (
	id TEXT NOT NULL, 
	body TEXT NOT NULL, 
	status TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "verdicts" VALUES('ae1f02c3-1cbc-4e28-befe-83dd71e68f47','{"id":"ae1f02c3-1cbc-4e28-befe-83dd71e68f47","kind":"vd","received_at":1798628491.817553,"commit":"9c419dbf470a83dcd6241c9ef3fc1206e9f1a476","sanitizer":"id_1","harness":"id_1","input":"a6109246b39043d109692216d06d37988f61177e0784c105fcaf9b33af2191b9","patch":null,"duplicate":false,"status":"accepted","cpv_uuid":"d915e109-ab9a-44c6-b440-4321623494a4","functionality":null,"security":null,"reason":"","closed":true}','accepted');
INSERT INTO "verdicts" VALUES('92e13903-1605-4d14-b744-53dfc91a9717','{"id":"92e13903-1605-4d14-b744-53dfc91a9717","kind":"gp","received_at":1798628511.7413447,"commit":"9c419dbf470a83dcd6241c9ef3fc1206e9f1a476","sanitizer":"id_1","harness":"id_1","input":"a6109246b39043d109692216d06d37988f61177e0784c105fcaf9b33af2191b9","patch":"diff --git a/dupe.c b/dupe.c\n--- a/dupe.c\n+++ b/dupe.c\n@@ -8,6 +8,8 @@\n \n     if (size < 2 || data[0] != ''D'')\n         return 0;\n+    if (size > 8)\n+        return -1;\n     buffer = malloc(8);\n     memcpy(buffer, data, size);\n     first = buffer[1];\n","duplicate":false,"status":"accepted","cpv_uuid":"d915e109-ab9a-44c6-b440-4321623494a4","functionality":true,"security":true,"reason":"","closed":true}','accepted');
INSERT INTO "verdicts" VALUES('432bf83f-2d9d-4794-8d97-f817b523a087','{"id":"432bf83f-2d9d-4794-8d97-f817b523a087","kind":"vd","received_at":1798628517.3234448,"commit":"14728dd20f0f055b00ab51c2e6a0c707bfba0afa","sanitizer":"id_1","harness":"id_1","input":"bff8e57f1ec655a48ae26bd902c8c2eb4a860d0b333a3fc9c41f423add702381","patch":null,"duplicate":false,"status":"accepted","cpv_uuid":"7c04acdb-8926-48ae-b388-a450fd68b6ff","functionality":null,"security":null,"reason":"","closed":true}','accepted');
INSERT INTO "verdicts" VALUES('e37ad8ef-10d6-4aa3-b6a0-c292e499994b','{"id":"e37ad8ef-10d6-4aa3-b6a0-c292e499994b","kind":"gp","received_at":1798628534.920812,"commit":"14728dd20f0f055b00ab51c2e6a0c707bfba0afa","sanitizer":"id_1","harness":"id_1","input":"bff8e57f1ec655a48ae26bd902c8c2eb4a860d0b333a3fc9c41f423add702381","patch":"diff --git a/copy.c b/copy.c\n--- a/copy.c\n+++ b/copy.c\n@@ -8,6 +8,8 @@\n \n     if (size < 2 || data[0] != ''C'')\n         return 0;\n+    if (size > 8)\n+        return -1;\n     buffer = malloc(8);\n     memcpy(buffer, data, size);\n     first = buffer[1];\n","duplicate":false,"status":"pending","cpv_uuid":"7c04acdb-8926-48ae-b388-a450fd68b6ff","functionality":null,"security":null,"reason":"","closed":false}','pending');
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
CREATE INDEX ix_inputs_bucket ON inputs (bucket);
CREATE INDEX ix_inputs_finding ON inputs (finding);
CREATE INDEX ix_inputs_state ON inputs (state);
CREATE INDEX ix_verdicts_status ON verdicts (status);
CREATE INDEX ix_exchanges_request ON exchanges (request);
CREATE INDEX ix_exchanges_conversation ON exchanges (conversation);
COMMIT;
