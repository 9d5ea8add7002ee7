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
INSERT INTO "turn" VALUES(0);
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
CREATE INDEX ix_inputs_finding ON inputs (finding);
CREATE INDEX ix_inputs_bucket ON inputs (bucket);
CREATE INDEX ix_inputs_state ON inputs (state);
CREATE INDEX ix_verdicts_status ON verdicts (status);
CREATE INDEX ix_exchanges_request ON exchanges (request);
CREATE INDEX ix_exchanges_conversation ON exchanges (conversation);
COMMIT;
