BEGIN TRANSACTION;
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('56ca4494-78f0-4bf2-845e-36bb623f39e1','1',1798628551000,1798628551000,'crs');
CREATE TABLE dbos_migrations (version INTEGER NOT NULL PRIMARY KEY);
INSERT INTO "dbos_migrations" VALUES(142);
CREATE TABLE "durable_object_state" (
    "application_name" TEXT NOT NULL,
    "object_name" TEXT NOT NULL,
    "object_id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "serialization" TEXT,
    "updated_at" INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY ("application_name", "object_name", "object_id", "key")
);
CREATE TABLE "external_objects" (
    "object_key" TEXT NOT NULL,
    "store_id" TEXT NOT NULL,
    "workflow_uuid" TEXT NOT NULL,
    "created_at" INTEGER NOT NULL,
    PRIMARY KEY ("store_id", "object_key")
);
CREATE TABLE notifications (
    message_uuid TEXT NOT NULL DEFAULT (hex(randomblob(16))) PRIMARY KEY,
    destination_uuid TEXT NOT NULL,
    topic TEXT,
    message TEXT NOT NULL,
    created_at_epoch_ms INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000), "serialization" TEXT DEFAULT NULL, "consumed" BOOLEAN NOT NULL DEFAULT FALSE, consumed_by_function_id INTEGER,
    FOREIGN KEY (destination_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE "operation_outputs" (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    function_name TEXT NOT NULL DEFAULT '',
    output TEXT,
    error TEXT,
    child_workflow_id TEXT,
    started_at_epoch_ms INTEGER,
    completed_at_epoch_ms INTEGER,
    serialization TEXT,
    application_name TEXT DEFAULT NULL,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY (workflow_uuid, function_id)
);
INSERT INTO "operation_outputs" VALUES('triage/f43f9f9c1eb74c5d9de719f61975a836',1,'triage.rank_commits','gAROLg==',NULL,NULL,1798628552568,1798628552678,'py_pickle','crs',1798628552000);
INSERT INTO "operation_outputs" VALUES('build/87babfba804a43e5bdfc686f24e79d50',1,'build.build_head','gAROLg==',NULL,NULL,1798628552564,1798628553562,'py_pickle','crs',1798628553000);
INSERT INTO "operation_outputs" VALUES('build/87babfba804a43e5bdfc686f24e79d50',2,'build.sow_seeds','gAROLg==',NULL,NULL,1798628553566,1798628553580,'py_pickle','crs',1798628553000);
INSERT INTO "operation_outputs" VALUES('commits/42066f97713440a0ae529ebfba48a4e8',1,'read commits.read_commits','gAROLg==',NULL,NULL,1798628553691,1798628556434,'py_pickle','crs',1798628556000);
INSERT INTO "operation_outputs" VALUES('intake/28fe0d1b7b5c469cb7de66260e271638',1,'intake.take_in','gAROLg==',NULL,NULL,1798628556213,1798628556686,'py_pickle','crs',1798628556000);
INSERT INTO "operation_outputs" VALUES('finding:e533c6a0/d969bfc8d8df45949367e1b9295c7389',1,'blame.settle_pov','gAROLg==',NULL,NULL,1798628556916,1798628560404,'py_pickle','crs',1798628560000);
INSERT INTO "operation_outputs" VALUES('harness:id_1/64064304a1cf4ec192abb9ef2abbdca4',1,'write seeds.seed_harness','gAROLg==',NULL,NULL,1798628553694,1798628562168,'py_pickle','crs',1798628562000);
INSERT INTO "operation_outputs" VALUES('lane:0/d53c3bc45a7a46a8aeb4798dc4a0faff',1,'fuzz.fuzz','gAROLg==',NULL,NULL,1798628553760,1798628563264,'py_pickle','crs',1798628563000);
INSERT INTO "operation_outputs" VALUES('commit:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/4b755c3ee34b40268e04779c2d279cd3',1,'write inputs.hunt_commit','gAROLg==',NULL,NULL,1798628557542,1798628564002,'py_pickle','crs',1798628564000);
INSERT INTO "operation_outputs" VALUES('intake/abe0cac23f6f475aa12256c9e36dea3a',1,'intake.take_in','gAROLg==',NULL,NULL,1798628563630,1798628564766,'py_pickle','crs',1798628564000);
INSERT INTO "operation_outputs" VALUES('commit:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/e77c22f4f21147f0aaa05d90253a432a',1,'write inputs.hunt_commit','gAROLg==',NULL,NULL,1798628557736,1798628565110,'py_pickle','crs',1798628565000);
INSERT INTO "operation_outputs" VALUES('intake/9a4096fd91094e2f9472244cb7560ad3',1,'intake.take_in','gAROLg==',NULL,NULL,1798628565091,1798628566492,'py_pickle','crs',1798628566000);
INSERT INTO "operation_outputs" VALUES('finding:e533c6a0/d969bfc8d8df45949367e1b9295c7389',2,'blame.assign_blame','gAROLg==',NULL,NULL,1798628560434,1798628567410,'py_pickle','crs',1798628567000);
INSERT INTO "operation_outputs" VALUES('vd:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/b24d23c21a104028928559ab93da8500',1,'submit._advance','gAROLg==',NULL,NULL,1798628567735,1798628568040,'py_pickle','crs',1798628568000);
INSERT INTO "operation_outputs" VALUES('vd:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/22e6951c53254044969b082974f5affe',1,'submit._advance','gAROLg==',NULL,NULL,1798628568772,1798628568825,'py_pickle','crs',1798628568000);
INSERT INTO "operation_outputs" VALUES('vd:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/7346b93ad3fd4ec19ec67573648e8307',1,'submit._advance','gAROLg==',NULL,NULL,1798628569677,1798628569863,'py_pickle','crs',1798628569000);
INSERT INTO "operation_outputs" VALUES('finding:eca648e5/a4219696b7c44fbab414d71a88ab3ef8',1,'blame.settle_pov','gAROLg==',NULL,NULL,1798628567566,1798628570481,'py_pickle','crs',1798628570000);
INSERT INTO "operation_outputs" VALUES('vd:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/39fdeca2ce3848ffb8d77fd6efb454f2',1,'submit._advance','gAROLg==',NULL,NULL,1798628570899,1798628570924,'py_pickle','crs',1798628570000);
INSERT INTO "operation_outputs" VALUES('finding:e533c6a0/5a8b0d114b6046fe807fcf14d0212a57',1,'patch.find_patch','gAROLg==',NULL,NULL,1798628567668,1798628571706,'py_pickle','crs',1798628571000);
INSERT INTO "operation_outputs" VALUES('vd:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/2ac1d9d7fd284999b86e7ac896f6e2e4',1,'submit._advance','gAROLg==',NULL,NULL,1798628572094,1798628572234,'py_pickle','crs',1798628572000);
INSERT INTO "operation_outputs" VALUES('finding:eca648e5/a4219696b7c44fbab414d71a88ab3ef8',2,'blame.assign_blame','gAROLg==',NULL,NULL,1798628570502,1798628574546,'py_pickle','crs',1798628574000);
INSERT INTO "operation_outputs" VALUES('lane:0/3920d1e38ac443afab13ab062466b959',1,'fuzz.fuzz',NULL,'gASVHQAAAAAAAACMCmNycy5lcnJvcnOUjAdTdG9wcGVklJOUKVKULg==',NULL,1798628563934,1798628574652,'py_pickle','crs',1798628574000);
INSERT INTO "operation_outputs" VALUES('lane:1/b4f0bac9741b43d698a112b441900699',1,'fuzz.fuzz','gAROLg==',NULL,NULL,1798628553762,1798628574792,'py_pickle','crs',1798628574000);
INSERT INTO "operation_outputs" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/303dab0f016c47dd8c4324f2083b5402',1,'submit._advance','gAROLg==',NULL,NULL,1798628574728,1798628574806,'py_pickle','crs',1798628574000);
INSERT INTO "operation_outputs" VALUES('finding:eca648e5/fb6b9d9fda0a4b1ca7c20d9b15930777',1,'patch.find_patch','gAROLg==',NULL,NULL,1798628574701,1798628574818,'py_pickle','crs',1798628574000);
INSERT INTO "operation_outputs" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/d17d04fd6b92471e848124831a310264',1,'submit._advance','gAROLg==',NULL,NULL,1798628575256,1798628575279,'py_pickle','crs',1798628575000);
CREATE TABLE queues (
    queue_id TEXT PRIMARY KEY DEFAULT (hex(randomblob(16))),
    name TEXT NOT NULL UNIQUE,
    concurrency INTEGER,
    worker_concurrency INTEGER,
    rate_limit_max INTEGER,
    rate_limit_period_sec REAL,
    priority_enabled BOOLEAN NOT NULL DEFAULT FALSE,
    partition_queue BOOLEAN NOT NULL DEFAULT FALSE,
    polling_interval_sec REAL NOT NULL DEFAULT 1.0,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL, "partition_concurrency" INTEGER DEFAULT NULL, "partition_worker_concurrency" INTEGER DEFAULT NULL, "partition_rate_limit_max" INTEGER DEFAULT NULL, "partition_rate_limit_period_sec" REAL DEFAULT NULL);
INSERT INTO "queues" VALUES('AB978C85036EB525507E6E960F41876C','triage',NULL,2,NULL,NULL,1,0,3.0,1798628551000,1798628551508,'crs',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('075212ECB0710A52E4A1EE7956910D1A','fuzz',NULL,2,NULL,NULL,1,0,3.0,1798628551000,1798628551527,'crs',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('AC85ED5FD425F86EA555C5329A3C07E5','pov',NULL,16,NULL,NULL,1,0,3.0,1798628551000,1798628551533,'crs',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('62293B952349BD0DA6943BDD1639AF4F','intake',NULL,1,NULL,NULL,1,0,3.0,1798628551000,1798628551539,'crs',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('F2F1A27B746AB95A491279F18451C084','blame',NULL,1,NULL,NULL,1,0,3.0,1798628551000,1798628551544,'crs',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('B8F20C79E4761A768857D210BF2F811B','patch',NULL,1,NULL,NULL,1,0,3.0,1798628551000,1798628551549,'crs',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('EBDC40AA824F31221656F04B6E639575','author',NULL,4,NULL,NULL,1,0,3.0,1798628551000,1798628551556,'crs',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('BF57C5D4D705D48612804A3C9C93AB01','submit',NULL,4,NULL,NULL,1,0,3.0,1798628551000,1798628551561,'crs',NULL,NULL,NULL,NULL);
CREATE TABLE streams (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    "offset" INTEGER NOT NULL, function_id INTEGER NOT NULL DEFAULT 0, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key, "offset"),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events_history (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, function_id, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_input (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    inputs TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_input" VALUES('build/87babfba804a43e5bdfc686f24e79d50','gASVGAAAAAAAAAB9lCiMBGFyZ3OUKYwGa3dhcmdzlH2UdS4=',1798628551000);
INSERT INTO "workflow_input" VALUES('triage/f43f9f9c1eb74c5d9de719f61975a836','gASVGAAAAAAAAAB9lCiMBGFyZ3OUKYwGa3dhcmdzlH2UdS4=',1798628551000);
INSERT INTO "workflow_input" VALUES('commits/42066f97713440a0ae529ebfba48a4e8','gASVGAAAAAAAAAB9lCiMBGFyZ3OUKYwGa3dhcmdzlH2UdS4=',1798628553000);
INSERT INTO "workflow_input" VALUES('harness:id_1/64064304a1cf4ec192abb9ef2abbdca4','gASVIAAAAAAAAAB9lCiMBGFyZ3OUjARpZF8xlIWUjAZrd2FyZ3OUfZR1Lg==',1798628553000);
INSERT INTO "workflow_input" VALUES('lane:0/d53c3bc45a7a46a8aeb4798dc4a0faff','gASVIAAAAAAAAAB9lCiMBGFyZ3OUjARpZF8xlIWUjAZrd2FyZ3OUfZR1Lg==',1798628553000);
INSERT INTO "workflow_input" VALUES('lane:1/b4f0bac9741b43d698a112b441900699','gASVIAAAAAAAAAB9lCiMBGFyZ3OUjARpZF8xlIWUjAZrd2FyZ3OUfZR1Lg==',1798628553000);
INSERT INTO "workflow_input" VALUES('intake/28fe0d1b7b5c469cb7de66260e271638','gASVGAAAAAAAAAB9lCiMBGFyZ3OUKYwGa3dhcmdzlH2UdS4=',1798628556000);
INSERT INTO "workflow_input" VALUES('finding:e533c6a0/d969bfc8d8df45949367e1b9295c7389','gASVJAAAAAAAAAB9lCiMBGFyZ3OUjAhlNTMzYzZhMJSFlIwGa3dhcmdzlH2UdS4=',1798628556000);
INSERT INTO "workflow_input" VALUES('commit:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/4b755c3ee34b40268e04779c2d279cd3','gASVRAAAAAAAAAB9lCiMBGFyZ3OUjCg5YzQxOWRiZjQ3MGE4M2RjZDYyNDFjOWVmM2ZjMTIwNmU5ZjFhNDc2lIWUjAZrd2FyZ3OUfZR1Lg==',1798628557000);
INSERT INTO "workflow_input" VALUES('commit:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/e77c22f4f21147f0aaa05d90253a432a','gASVRAAAAAAAAAB9lCiMBGFyZ3OUjCgxNDcyOGRkMjBmMGYwNTViMDBhYjUxYzJlNmEwYzcwN2JmYmEwYWZhlIWUjAZrd2FyZ3OUfZR1Lg==',1798628557000);
INSERT INTO "workflow_input" VALUES('intake/abe0cac23f6f475aa12256c9e36dea3a','gASVGAAAAAAAAAB9lCiMBGFyZ3OUKYwGa3dhcmdzlH2UdS4=',1798628563000);
INSERT INTO "workflow_input" VALUES('lane:0/3920d1e38ac443afab13ab062466b959','gASVIAAAAAAAAAB9lCiMBGFyZ3OUjARpZF8xlIWUjAZrd2FyZ3OUfZR1Lg==',1798628563000);
INSERT INTO "workflow_input" VALUES('intake/9a4096fd91094e2f9472244cb7560ad3','gASVGAAAAAAAAAB9lCiMBGFyZ3OUKYwGa3dhcmdzlH2UdS4=',1798628564000);
INSERT INTO "workflow_input" VALUES('finding:eca648e5/a4219696b7c44fbab414d71a88ab3ef8','gASVJAAAAAAAAAB9lCiMBGFyZ3OUjAhlY2E2NDhlNZSFlIwGa3dhcmdzlH2UdS4=',1798628566000);
INSERT INTO "workflow_input" VALUES('finding:e533c6a0/5a8b0d114b6046fe807fcf14d0212a57','gASVJAAAAAAAAAB9lCiMBGFyZ3OUjAhlNTMzYzZhMJSFlIwGa3dhcmdzlH2UdS4=',1798628567000);
INSERT INTO "workflow_input" VALUES('vd:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/b24d23c21a104028928559ab93da8500','gASVRwAAAAAAAAB9lCiMBGFyZ3OUjCt2ZDoxNDcyOGRkMjBmMGYwNTViMDBhYjUxYzJlNmEwYzcwN2JmYmEwYWZhlIWUjAZrd2FyZ3OUfZR1Lg==',1798628567000);
INSERT INTO "workflow_input" VALUES('vd:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/22e6951c53254044969b082974f5affe','gASVRwAAAAAAAAB9lCiMBGFyZ3OUjCt2ZDoxNDcyOGRkMjBmMGYwNTViMDBhYjUxYzJlNmEwYzcwN2JmYmEwYWZhlIWUjAZrd2FyZ3OUfZR1Lg==',1798628568000);
INSERT INTO "workflow_input" VALUES('vd:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/7346b93ad3fd4ec19ec67573648e8307','gASVRwAAAAAAAAB9lCiMBGFyZ3OUjCt2ZDoxNDcyOGRkMjBmMGYwNTViMDBhYjUxYzJlNmEwYzcwN2JmYmEwYWZhlIWUjAZrd2FyZ3OUfZR1Lg==',1798628569000);
INSERT INTO "workflow_input" VALUES('vd:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/39fdeca2ce3848ffb8d77fd6efb454f2','gASVRwAAAAAAAAB9lCiMBGFyZ3OUjCt2ZDoxNDcyOGRkMjBmMGYwNTViMDBhYjUxYzJlNmEwYzcwN2JmYmEwYWZhlIWUjAZrd2FyZ3OUfZR1Lg==',1798628570000);
INSERT INTO "workflow_input" VALUES('finding:e533c6a0/1ff97a6d991c438a90633141aa561bbb','gASVJAAAAAAAAAB9lCiMBGFyZ3OUjAhlNTMzYzZhMJSFlIwGa3dhcmdzlH2UdS4=',1798628571000);
INSERT INTO "workflow_input" VALUES('vd:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/2ac1d9d7fd284999b86e7ac896f6e2e4','gASVRwAAAAAAAAB9lCiMBGFyZ3OUjCt2ZDoxNDcyOGRkMjBmMGYwNTViMDBhYjUxYzJlNmEwYzcwN2JmYmEwYWZhlIWUjAZrd2FyZ3OUfZR1Lg==',1798628571000);
INSERT INTO "workflow_input" VALUES('finding:eca648e5/fb6b9d9fda0a4b1ca7c20d9b15930777','gASVJAAAAAAAAAB9lCiMBGFyZ3OUjAhlY2E2NDhlNZSFlIwGa3dhcmdzlH2UdS4=',1798628574000);
INSERT INTO "workflow_input" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/303dab0f016c47dd8c4324f2083b5402','gASVRwAAAAAAAAB9lCiMBGFyZ3OUjCt2ZDo5YzQxOWRiZjQ3MGE4M2RjZDYyNDFjOWVmM2ZjMTIwNmU5ZjFhNDc2lIWUjAZrd2FyZ3OUfZR1Lg==',1798628574000);
INSERT INTO "workflow_input" VALUES('intake/2859d4a2109248e38d6648c97c96c74a','gASVGAAAAAAAAAB9lCiMBGFyZ3OUKYwGa3dhcmdzlH2UdS4=',1798628574000);
INSERT INTO "workflow_input" VALUES('finding:eca648e5/be54bbfde7e14758a152eebe0a2d2755','gASVJAAAAAAAAAB9lCiMBGFyZ3OUjAhlY2E2NDhlNZSFlIwGa3dhcmdzlH2UdS4=',1798628574000);
INSERT INTO "workflow_input" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/d17d04fd6b92471e848124831a310264','gASVRwAAAAAAAAB9lCiMBGFyZ3OUjCt2ZDo5YzQxOWRiZjQ3MGE4M2RjZDYyNDFjOWVmM2ZjMTIwNmU5ZjFhNDc2lIWUjAZrd2FyZ3OUfZR1Lg==',1798628575000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('triage/f43f9f9c1eb74c5d9de719f61975a836','gASILg==',NULL,1798628552000);
INSERT INTO "workflow_output" VALUES('build/87babfba804a43e5bdfc686f24e79d50','gASILg==',NULL,1798628553000);
INSERT INTO "workflow_output" VALUES('commits/42066f97713440a0ae529ebfba48a4e8','gASILg==',NULL,1798628556000);
INSERT INTO "workflow_output" VALUES('intake/28fe0d1b7b5c469cb7de66260e271638','gASILg==',NULL,1798628556000);
INSERT INTO "workflow_output" VALUES('harness:id_1/64064304a1cf4ec192abb9ef2abbdca4','gASILg==',NULL,1798628562000);
INSERT INTO "workflow_output" VALUES('lane:0/d53c3bc45a7a46a8aeb4798dc4a0faff','gASILg==',NULL,1798628563000);
INSERT INTO "workflow_output" VALUES('commit:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/4b755c3ee34b40268e04779c2d279cd3','gASILg==',NULL,1798628564000);
INSERT INTO "workflow_output" VALUES('intake/abe0cac23f6f475aa12256c9e36dea3a','gASILg==',NULL,1798628564000);
INSERT INTO "workflow_output" VALUES('commit:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/e77c22f4f21147f0aaa05d90253a432a','gASILg==',NULL,1798628565000);
INSERT INTO "workflow_output" VALUES('intake/9a4096fd91094e2f9472244cb7560ad3','gASILg==',NULL,1798628566000);
INSERT INTO "workflow_output" VALUES('finding:e533c6a0/d969bfc8d8df45949367e1b9295c7389','gASILg==',NULL,1798628567000);
INSERT INTO "workflow_output" VALUES('vd:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/b24d23c21a104028928559ab93da8500','gASILg==',NULL,1798628568000);
INSERT INTO "workflow_output" VALUES('vd:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/22e6951c53254044969b082974f5affe','gASILg==',NULL,1798628568000);
INSERT INTO "workflow_output" VALUES('vd:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/7346b93ad3fd4ec19ec67573648e8307','gASILg==',NULL,1798628569000);
INSERT INTO "workflow_output" VALUES('vd:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/39fdeca2ce3848ffb8d77fd6efb454f2','gASILg==',NULL,1798628570000);
INSERT INTO "workflow_output" VALUES('finding:e533c6a0/5a8b0d114b6046fe807fcf14d0212a57','gASILg==',NULL,1798628571000);
INSERT INTO "workflow_output" VALUES('vd:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/2ac1d9d7fd284999b86e7ac896f6e2e4','gASILg==',NULL,1798628572000);
INSERT INTO "workflow_output" VALUES('finding:eca648e5/a4219696b7c44fbab414d71a88ab3ef8','gASILg==',NULL,1798628574000);
INSERT INTO "workflow_output" VALUES('lane:0/3920d1e38ac443afab13ab062466b959','gASJLg==',NULL,1798628574000);
INSERT INTO "workflow_output" VALUES('lane:1/b4f0bac9741b43d698a112b441900699','gASILg==',NULL,1798628574000);
INSERT INTO "workflow_output" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/303dab0f016c47dd8c4324f2083b5402','gASILg==',NULL,1798628574000);
INSERT INTO "workflow_output" VALUES('finding:eca648e5/fb6b9d9fda0a4b1ca7c20d9b15930777','gASILg==',NULL,1798628574000);
INSERT INTO "workflow_output" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/d17d04fd6b92471e848124831a310264','gASILg==',NULL,1798628575000);
CREATE TABLE workflow_schedules (
    schedule_id TEXT PRIMARY KEY,
    schedule_name TEXT NOT NULL UNIQUE,
    workflow_name TEXT NOT NULL,
    workflow_class_name TEXT,
    schedule TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'ACTIVE',
    context TEXT NOT NULL
, "last_fired_at" TEXT DEFAULT NULL, "automatic_backfill" BOOLEAN NOT NULL DEFAULT FALSE, "cron_timezone" TEXT DEFAULT NULL, "queue_name" TEXT DEFAULT NULL, "application_name" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL, "queue_partition_key" TEXT DEFAULT NULL);
CREATE TABLE workflow_status (
    workflow_uuid TEXT PRIMARY KEY,
    status TEXT,
    name TEXT,
    authenticated_user TEXT,
    assumed_role TEXT,
    authenticated_roles TEXT,
    request TEXT,
    output TEXT,
    error TEXT,
    executor_id TEXT,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    application_version TEXT,
    application_id TEXT,
    class_name TEXT DEFAULT NULL,
    config_name TEXT DEFAULT NULL,
    recovery_attempts INTEGER DEFAULT 0,
    queue_name TEXT,
    workflow_timeout_ms INTEGER,
    workflow_deadline_epoch_ms INTEGER,
    inputs TEXT,
    started_at_epoch_ms INTEGER,
    deduplication_id TEXT,
    priority INTEGER NOT NULL DEFAULT 0
, queue_partition_key TEXT, forked_from TEXT, "owner_xid" TEXT DEFAULT NULL, "parent_workflow_id" TEXT DEFAULT NULL, "serialization" TEXT DEFAULT NULL, "delay_until_epoch_ms" BIGINT DEFAULT NULL, "was_forked_from" BOOLEAN NOT NULL DEFAULT FALSE, "rate_limited" BOOLEAN NOT NULL DEFAULT FALSE, "completed_at" BIGINT, "attributes" TEXT, "schedule_name" TEXT, "debounce_deadline_epoch_ms" BIGINT DEFAULT NULL, "is_debounced" BOOLEAN NOT NULL DEFAULT FALSE, "application_name" TEXT DEFAULT NULL, "creator_xid" TEXT DEFAULT NULL, "suspend_key" TEXT DEFAULT NULL, "archive_pending" BOOLEAN DEFAULT NULL, "result_waiter_ids" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL);
INSERT INTO "workflow_status" VALUES('build/87babfba804a43e5bdfc686f24e79d50','SUCCESS','build',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628551000,1798628553000,'1','',NULL,NULL,1,'triage',NULL,NULL,NULL,1798628552000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628553000,'null',NULL,NULL,0,'crs','d28e9f44-9997-4e98-b40e-083162137d54',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('triage/f43f9f9c1eb74c5d9de719f61975a836','SUCCESS','triage',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628551000,1798628552000,'1','',NULL,NULL,1,'triage',NULL,NULL,NULL,1798628552000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628552000,'null',NULL,NULL,0,'crs','f8e4125e-90eb-47e4-a286-a8e48068092e',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('commits/42066f97713440a0ae529ebfba48a4e8','SUCCESS','read commits',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628553000,1798628556000,'1','',NULL,NULL,1,'pov',NULL,NULL,NULL,1798628553000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628556000,'null',NULL,NULL,0,'crs','38405256-f30d-416c-8f12-1243febd34f1',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('harness:id_1/64064304a1cf4ec192abb9ef2abbdca4','SUCCESS','write seeds',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628553000,1798628562000,'1','',NULL,NULL,1,'pov',NULL,NULL,NULL,1798628553000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628562000,'null',NULL,NULL,0,'crs','58afe12e-2b41-4b88-ad27-7967f8ca97f8',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('lane:0/d53c3bc45a7a46a8aeb4798dc4a0faff','SUCCESS','fuzz',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628553000,1798628563000,'1','',NULL,NULL,1,'fuzz',NULL,NULL,NULL,1798628553000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628563000,'null',NULL,NULL,0,'crs','6cb4616b-8a96-47e3-bf2f-de6550ff038c',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('lane:1/b4f0bac9741b43d698a112b441900699','SUCCESS','fuzz',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628553000,1798628574000,'1','',NULL,NULL,1,'fuzz',NULL,NULL,NULL,1798628553000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628574000,'null',NULL,NULL,0,'crs','34f9d9d6-0f35-4256-9340-41d19d164a89',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('intake/28fe0d1b7b5c469cb7de66260e271638','SUCCESS','intake',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628556000,1798628556000,'1','',NULL,NULL,1,'intake',NULL,NULL,NULL,1798628556000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628556000,'null',NULL,NULL,0,'crs','78d51a5e-1771-448e-98d5-57ce4e067454',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('finding:e533c6a0/d969bfc8d8df45949367e1b9295c7389','SUCCESS','blame',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628556000,1798628567000,'1','',NULL,NULL,1,'blame',NULL,NULL,NULL,1798628556000,NULL,430,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628567000,'null',NULL,NULL,0,'crs','4aa5f08a-a1c2-4235-9687-19b5ff6311d7',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('commit:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/4b755c3ee34b40268e04779c2d279cd3','SUCCESS','write inputs',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628557000,1798628564000,'1','',NULL,NULL,1,'pov',NULL,NULL,NULL,1798628557000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628564000,'null',NULL,NULL,0,'crs','ff994254-2955-46d2-b748-e05ffd6f8d5d',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('commit:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/e77c22f4f21147f0aaa05d90253a432a','SUCCESS','write inputs',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628557000,1798628565000,'1','',NULL,NULL,1,'pov',NULL,NULL,NULL,1798628557000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628565000,'null',NULL,NULL,0,'crs','44672c48-164f-4670-9114-a83cfcd71f75',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('intake/abe0cac23f6f475aa12256c9e36dea3a','SUCCESS','intake',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628563000,1798628564000,'1','',NULL,NULL,1,'intake',NULL,NULL,NULL,1798628563000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628564000,'null',NULL,NULL,0,'crs','7d163ecf-7bc0-4aaf-bd49-d621b6387fab',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('lane:0/3920d1e38ac443afab13ab062466b959','SUCCESS','fuzz',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628563000,1798628574000,'1','',NULL,NULL,1,'fuzz',NULL,NULL,NULL,1798628563000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628574000,'null',NULL,NULL,0,'crs','702925cb-9380-4be0-b4df-0ade5a342f2c',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('intake/9a4096fd91094e2f9472244cb7560ad3','SUCCESS','intake',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628564000,1798628566000,'1','',NULL,NULL,1,'intake',NULL,NULL,NULL,1798628565000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628566000,'null',NULL,NULL,0,'crs','cb2ff77b-25f5-4f20-83cb-6fde7b384b85',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('finding:eca648e5/a4219696b7c44fbab414d71a88ab3ef8','SUCCESS','blame',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628566000,1798628574000,'1','',NULL,NULL,1,'blame',NULL,NULL,NULL,1798628567000,NULL,501,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628574000,'null',NULL,NULL,0,'crs','e34ed2e8-2d83-4e59-8c77-91398af3c9d1',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('finding:e533c6a0/5a8b0d114b6046fe807fcf14d0212a57','SUCCESS','patch',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628567000,1798628571000,'1','',NULL,NULL,1,'patch',NULL,NULL,NULL,1798628567000,NULL,430,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628571000,'null',NULL,NULL,0,'crs','bd15444d-4cd6-4d7c-8a74-a36052288eb8',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('vd:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/b24d23c21a104028928559ab93da8500','SUCCESS','submit',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628567000,1798628568000,'1','',NULL,NULL,1,'submit',NULL,NULL,NULL,1798628567000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628568000,'null',NULL,NULL,0,'crs','9c103d65-00b9-4960-a23c-984354e68684',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('vd:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/22e6951c53254044969b082974f5affe','SUCCESS','submit',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628568000,1798628568000,'1','',NULL,NULL,1,'submit',NULL,NULL,NULL,1798628568000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628568000,'null',NULL,NULL,0,'crs','c10abe26-1639-4365-846a-3a79436e748a',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('vd:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/7346b93ad3fd4ec19ec67573648e8307','SUCCESS','submit',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628569000,1798628569000,'1','',NULL,NULL,1,'submit',NULL,NULL,NULL,1798628569000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628569000,'null',NULL,NULL,0,'crs','be02a3d6-760c-43fc-932b-2ab1ff9335d1',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('vd:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/39fdeca2ce3848ffb8d77fd6efb454f2','SUCCESS','submit',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628570000,1798628570000,'1','',NULL,NULL,1,'submit',NULL,NULL,NULL,1798628570000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628570000,'null',NULL,NULL,0,'crs','b29450fd-1743-4c9d-b0e8-60b0c92c6534',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('finding:e533c6a0/1ff97a6d991c438a90633141aa561bbb','PENDING','write a patch',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628571000,1798628571000,'1','',NULL,NULL,1,'author',NULL,NULL,NULL,1798628571000,NULL,430,NULL,NULL,'c7112e60-4e90-4c36-9172-ec765a49bd67',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'crs','ca714adc-856b-40ae-b887-b5710d1bad5f',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('vd:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/2ac1d9d7fd284999b86e7ac896f6e2e4','SUCCESS','submit',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628571000,1798628572000,'1','',NULL,NULL,1,'submit',NULL,NULL,NULL,1798628572000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628572000,'null',NULL,NULL,0,'crs','e70bf0ca-18f0-42cc-a925-39654cddfd8e',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('finding:eca648e5/fb6b9d9fda0a4b1ca7c20d9b15930777','SUCCESS','patch',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628574000,1798628574000,'1','',NULL,NULL,1,'patch',NULL,NULL,NULL,1798628574000,NULL,501,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628574000,'null',NULL,NULL,0,'crs','7c07f089-0dbf-4dec-88e3-9b37feafa4f2',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/303dab0f016c47dd8c4324f2083b5402','SUCCESS','submit',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628574000,1798628574000,'1','',NULL,NULL,1,'submit',NULL,NULL,NULL,1798628574000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628574000,'null',NULL,NULL,0,'crs','9e5c04c4-180b-466e-a4ec-013b007b702e',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('intake/2859d4a2109248e38d6648c97c96c74a','PENDING','intake',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628574000,1798628574000,'1','',NULL,NULL,1,'intake',NULL,NULL,NULL,1798628574000,NULL,0,NULL,NULL,'621a203e-9007-4a93-a4d7-d99e7899cc41',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'crs','08c654fc-2525-4694-9ed4-549f76e39c25',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('finding:eca648e5/be54bbfde7e14758a152eebe0a2d2755','PENDING','write a patch',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628574000,1798628574000,'1','',NULL,NULL,1,'author',NULL,NULL,NULL,1798628574000,NULL,501,NULL,NULL,'9970d68d-d30f-48c3-b0a5-ec8ef0e5b935',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'crs','3c52fe71-ddd9-4b0c-83b8-d7ce26253aef',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/d17d04fd6b92471e848124831a310264','SUCCESS','submit',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628575000,1798628575000,'1','',NULL,NULL,1,'submit',NULL,NULL,NULL,1798628575000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628575000,'null',NULL,NULL,0,'crs','774bfad9-6bc9-45dc-969e-6ff64f180f99',NULL,NULL,NULL,NULL,NULL);
CREATE INDEX workflow_status_created_at_index ON workflow_status (created_at);
CREATE INDEX idx_workflow_topic ON notifications (destination_uuid, topic);
CREATE INDEX "idx_workflow_status_delayed" ON "workflow_status" ("delay_until_epoch_ms") WHERE status = 'DELAYED';
CREATE INDEX "idx_workflow_status_forked_from" ON "workflow_status" ("forked_from") WHERE "forked_from" IS NOT NULL;
CREATE INDEX "idx_workflow_status_parent_workflow_id" ON "workflow_status" ("parent_workflow_id") WHERE "parent_workflow_id" IS NOT NULL;
CREATE UNIQUE INDEX "uq_workflow_status_dedup_id" ON "workflow_status" ("queue_name", "deduplication_id") WHERE "deduplication_id" IS NOT NULL;
CREATE INDEX "idx_workflow_status_pending" ON "workflow_status" ("created_at") WHERE "status" = 'PENDING';
CREATE INDEX "idx_workflow_status_failed" ON "workflow_status" ("status", "created_at") WHERE "status" IN ('ERROR', 'CANCELLED', 'MAX_RECOVERY_ATTEMPTS_EXCEEDED');
CREATE INDEX "idx_workflow_status_rate_limited" ON "workflow_status" ("queue_name", "started_at_epoch_ms") WHERE "rate_limited" = TRUE;
CREATE INDEX "idx_workflow_status_completed_at" ON "workflow_status" ("completed_at") WHERE "completed_at" IS NOT NULL;
CREATE INDEX "idx_workflow_status_started_at" ON "workflow_status" ("started_at_epoch_ms") WHERE "started_at_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_workflow_status_schedule_name" ON "workflow_status" ("schedule_name") WHERE "schedule_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_owner_version"
    ON application_versions ("application_name", "version_name")
    WHERE "application_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_unclaimed_version"
    ON application_versions ("version_name")
    WHERE "application_name" IS NULL;
CREATE INDEX idx_workflow_input_retention
    ON workflow_input (retention_timestamp);
CREATE INDEX idx_workflow_output_retention
    ON workflow_output (retention_timestamp);
CREATE INDEX idx_operation_outputs_retention
    ON operation_outputs (retention_timestamp);
CREATE INDEX "idx_workflow_status_in_flight_v2" ON "workflow_status" ("queue_name", "status", "priority", "created_at", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING');
CREATE INDEX "idx_workflow_status_partition_dequeue_v3" ON "workflow_status" ("queue_name", "status", "queue_partition_key", "priority", "created_at", "workflow_uuid", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING') AND "queue_partition_key" IS NOT NULL;
CREATE INDEX "idx_operation_outputs_completed_at_function_name_v2" ON "operation_outputs" ("completed_at_epoch_ms", "function_name", "application_name");
CREATE INDEX "idx_application_versions_timestamp" ON "application_versions" ("version_timestamp" DESC);
CREATE INDEX "idx_application_versions_owner_timestamp" ON "application_versions" ("application_name", "version_timestamp" DESC);
CREATE INDEX "idx_workflow_status_suspended" ON "workflow_status" ("delay_until_epoch_ms") WHERE "status" = 'SUSPENDED';
CREATE INDEX "idx_workflow_status_deadline_v2" ON "workflow_status" ("workflow_deadline_epoch_ms") WHERE "status" IN ('ENQUEUED', 'PENDING', 'DELAYED', 'SUSPENDED') AND "workflow_deadline_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_external_objects_store_created_at" ON "external_objects" ("store_id", "created_at");
CREATE INDEX "idx_workflow_status_archive_pending" ON "workflow_status" ("application_name", "completed_at", "workflow_uuid") WHERE "archive_pending" IS TRUE;
CREATE INDEX "idx_workflow_status_object" ON "workflow_status" ("object_name", "created_at", "application_name") WHERE "object_name" IS NOT NULL;
CREATE INDEX "idx_workflow_status_object_id" ON "workflow_status" ("object_id", "created_at", "application_name") WHERE "object_id" IS NOT NULL;
COMMIT;
