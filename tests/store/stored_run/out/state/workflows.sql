BEGIN TRANSACTION;
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('0ff531dd-6c81-4b87-9687-b9fcafbaa5ea','1',1798207888000,1798207888000,'crs');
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
INSERT INTO "operation_outputs" VALUES('triage/112d4421b0564b4395339b373abfe666',1,'triage.rank_commits','gAROLg==',NULL,NULL,1798207890730,1798207891950,'py_pickle','crs',1798207891000);
INSERT INTO "operation_outputs" VALUES('build/3abaa032fcb54979a66fecb05c5809d3',1,'build.build_head','gAROLg==',NULL,NULL,1798207890615,1798207893475,'py_pickle','crs',1798207893000);
INSERT INTO "operation_outputs" VALUES('build/3abaa032fcb54979a66fecb05c5809d3',2,'build.sow_seeds','gAROLg==',NULL,NULL,1798207893478,1798207893815,'py_pickle','crs',1798207893000);
INSERT INTO "operation_outputs" VALUES('intake/7a5d483f3be64b74b0b999782f16e788',1,'intake.take_in','gAROLg==',NULL,NULL,1798207911609,1798207916142,'py_pickle','crs',1798207916000);
INSERT INTO "operation_outputs" VALUES('lane:0/d317a9a623c34ba1b61b548786081ddc',1,'fuzz.fuzz','gAROLg==',NULL,NULL,1798207894842,1798207929424,'py_pickle','crs',1798207929000);
INSERT INTO "operation_outputs" VALUES('finding:dafefa30/e2f877f267e445f4ac74c0a9a8689625',1,'blame.settle_pov','gAROLg==',NULL,NULL,1798207918084,1798207930867,'py_pickle','crs',1798207931000);
INSERT INTO "operation_outputs" VALUES('intake/cd76e29e5222475c82f3ee138fef7c51',1,'intake.take_in','gAROLg==',NULL,NULL,1798207931103,1798207943183,'py_pickle','crs',1798207943000);
INSERT INTO "operation_outputs" VALUES('intake/7b9459937d83483387b7311443d1be47',1,'intake.take_in','gAROLg==',NULL,NULL,1798207945262,1798207948039,'py_pickle','crs',1798207948000);
INSERT INTO "operation_outputs" VALUES('finding:dafefa30/e2f877f267e445f4ac74c0a9a8689625',2,'blame.assign_blame','gAROLg==',NULL,NULL,1798207931409,1798207951497,'py_pickle','crs',1798207951000);
INSERT INTO "operation_outputs" VALUES('lane:1/b3fdae07ebef4e07ab5699c0c37f922e',1,'fuzz.fuzz','gAROLg==',NULL,NULL,1798207895520,1798207953108,'py_pickle','crs',1798207953000);
INSERT INTO "operation_outputs" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/3e2809a673d64a41a15206b42f732c17',1,'submit._advance','gAROLg==',NULL,NULL,1798207952425,1798207953573,'py_pickle','crs',1798207953000);
INSERT INTO "operation_outputs" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/d041e7dd9092465f8608fe2f5fb0477a',1,'submit._advance','gAROLg==',NULL,NULL,1798207957951,1798207958534,'py_pickle','crs',1798207958000);
INSERT INTO "operation_outputs" VALUES('intake/14c2fe6052aa46acbb6cb88409411393',1,'intake.take_in','gAROLg==',NULL,NULL,1798207954543,1798207961250,'py_pickle','crs',1798207961000);
INSERT INTO "operation_outputs" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/8a90d896722f4385a4692dff4546108c',1,'submit._advance','gAROLg==',NULL,NULL,1798207963285,1798207963811,'py_pickle','crs',1798207963000);
INSERT INTO "operation_outputs" VALUES('finding:e533c6a0/5d45be111ee8453d85f74c542e0ee79f',1,'blame.settle_pov','gAROLg==',NULL,NULL,1798207952177,1798207963929,'py_pickle','crs',1798207964000);
INSERT INTO "operation_outputs" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/7fa6a6c83c99435e8f8088edf3c19896',1,'submit._advance','gAROLg==',NULL,NULL,1798207966670,1798207967082,'py_pickle','crs',1798207967000);
INSERT INTO "operation_outputs" VALUES('lane:0/96986a56688e48598d074fc05375cdbc',1,'fuzz.fuzz','gAROLg==',NULL,NULL,1798207933131,1798207977993,'py_pickle','crs',1798207978000);
INSERT INTO "operation_outputs" VALUES('lane:1/0441ab85c3ae4c9cb293e4bdd58f77c8',1,'fuzz.fuzz','gAROLg==',NULL,NULL,1798207954979,1798208000196,'py_pickle','crs',1798208000000);
INSERT INTO "operation_outputs" VALUES('lane:0/1ac4b8cad59f4ebfbaec1a45cbe89246',1,'fuzz.fuzz','gAROLg==',NULL,NULL,1798207979757,1798208023104,'py_pickle','crs',1798208023000);
INSERT INTO "operation_outputs" VALUES('lane:1/e9b2001dd80a42af93abeb49a358d772',1,'fuzz.fuzz','gAROLg==',NULL,NULL,1798208000575,1798208045405,'py_pickle','crs',1798208045000);
INSERT INTO "operation_outputs" VALUES('lane:0/7cfb9bb219e54c1b9c871b0a7b3395cb',1,'fuzz.fuzz','gAROLg==',NULL,NULL,1798208023820,1798208068644,'py_pickle','crs',1798208068000);
INSERT INTO "operation_outputs" VALUES('lane:1/148c30f876b24e519db287a2bd10e6d0',1,'fuzz.fuzz','gAROLg==',NULL,NULL,1798208046032,1798208093475,'py_pickle','crs',1798208093000);
INSERT INTO "operation_outputs" VALUES('finding:dafefa30/424dc67307b94ccfabd14de32d78822d',1,'patch.find_patch','gAROLg==',NULL,NULL,1798207955131,1798208103989,'py_pickle','crs',1798208103000);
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
INSERT INTO "queues" VALUES('CD846E87B99D1D842CB4E7E2909F76C9','triage',NULL,2,NULL,NULL,1,0,0.1,1798207889000,1798207888865,'crs',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('2D914777C5BD8862D9CA5B4BEAAC0E5F','fuzz',NULL,2,NULL,NULL,1,0,0.1,1798207889000,1798207889073,'crs',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('CBC62C27C98C44D0F071167FBF885ECA','pov',NULL,16,NULL,NULL,1,0,0.1,1798207889000,1798207889164,'crs',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('ED91068C92C0E5D60FACBB7E3C2C46CA','intake',NULL,1,NULL,NULL,1,0,0.1,1798207889000,1798207889223,'crs',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('F4EBF1F3CB0C641B01C7911C9B48D622','blame',NULL,1,NULL,NULL,1,0,0.1,1798207889000,1798207889280,'crs',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('D042BB2A51BE7C564C3EFA93EF4E4B8C','patch',NULL,1,NULL,NULL,1,0,0.1,1798207889000,1798207889349,'crs',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('1C550F2317CD0792F12943B89C45F9A6','author',NULL,4,NULL,NULL,1,0,0.1,1798207889000,1798207889417,'crs',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('4E7EEE7DA7019240834B08A4DABE64E4','submit',NULL,4,NULL,NULL,1,0,0.1,1798207889000,1798207889483,'crs',NULL,NULL,NULL,NULL);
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
INSERT INTO "workflow_input" VALUES('build/3abaa032fcb54979a66fecb05c5809d3','gASVGAAAAAAAAAB9lCiMBGFyZ3OUKYwGa3dhcmdzlH2UdS4=',1798207889000);
INSERT INTO "workflow_input" VALUES('triage/112d4421b0564b4395339b373abfe666','gASVGAAAAAAAAAB9lCiMBGFyZ3OUKYwGa3dhcmdzlH2UdS4=',1798207889000);
INSERT INTO "workflow_input" VALUES('lane:0/d317a9a623c34ba1b61b548786081ddc','gASVIAAAAAAAAAB9lCiMBGFyZ3OUjARpZF8xlIWUjAZrd2FyZ3OUfZR1Lg==',1798207894000);
INSERT INTO "workflow_input" VALUES('lane:1/b3fdae07ebef4e07ab5699c0c37f922e','gASVIAAAAAAAAAB9lCiMBGFyZ3OUjARpZF8xlIWUjAZrd2FyZ3OUfZR1Lg==',1798207894000);
INSERT INTO "workflow_input" VALUES('intake/7a5d483f3be64b74b0b999782f16e788','gASVGAAAAAAAAAB9lCiMBGFyZ3OUKYwGa3dhcmdzlH2UdS4=',1798207910000);
INSERT INTO "workflow_input" VALUES('finding:dafefa30/e2f877f267e445f4ac74c0a9a8689625','gASVJAAAAAAAAAB9lCiMBGFyZ3OUjAhkYWZlZmEzMJSFlIwGa3dhcmdzlH2UdS4=',1798207917000);
INSERT INTO "workflow_input" VALUES('finding:e533c6a0/5d45be111ee8453d85f74c542e0ee79f','gASVJAAAAAAAAAB9lCiMBGFyZ3OUjAhlNTMzYzZhMJSFlIwGa3dhcmdzlH2UdS4=',1798207917000);
INSERT INTO "workflow_input" VALUES('intake/cd76e29e5222475c82f3ee138fef7c51','gASVGAAAAAAAAAB9lCiMBGFyZ3OUKYwGa3dhcmdzlH2UdS4=',1798207930000);
INSERT INTO "workflow_input" VALUES('lane:0/96986a56688e48598d074fc05375cdbc','gASVIAAAAAAAAAB9lCiMBGFyZ3OUjARpZF8xlIWUjAZrd2FyZ3OUfZR1Lg==',1798207931000);
INSERT INTO "workflow_input" VALUES('intake/7b9459937d83483387b7311443d1be47','gASVGAAAAAAAAAB9lCiMBGFyZ3OUKYwGa3dhcmdzlH2UdS4=',1798207944000);
INSERT INTO "workflow_input" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/3e2809a673d64a41a15206b42f732c17','gASVRwAAAAAAAAB9lCiMBGFyZ3OUjCt2ZDo5YzQxOWRiZjQ3MGE4M2RjZDYyNDFjOWVmM2ZjMTIwNmU5ZjFhNDc2lIWUjAZrd2FyZ3OUfZR1Lg==',1798207952000);
INSERT INTO "workflow_input" VALUES('lane:1/0441ab85c3ae4c9cb293e4bdd58f77c8','gASVIAAAAAAAAAB9lCiMBGFyZ3OUjARpZF8xlIWUjAZrd2FyZ3OUfZR1Lg==',1798207953000);
INSERT INTO "workflow_input" VALUES('intake/14c2fe6052aa46acbb6cb88409411393','gASVGAAAAAAAAAB9lCiMBGFyZ3OUKYwGa3dhcmdzlH2UdS4=',1798207954000);
INSERT INTO "workflow_input" VALUES('finding:dafefa30/424dc67307b94ccfabd14de32d78822d','gASVJAAAAAAAAAB9lCiMBGFyZ3OUjAhkYWZlZmEzMJSFlIwGa3dhcmdzlH2UdS4=',1798207954000);
INSERT INTO "workflow_input" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/d041e7dd9092465f8608fe2f5fb0477a','gASVRwAAAAAAAAB9lCiMBGFyZ3OUjCt2ZDo5YzQxOWRiZjQ3MGE4M2RjZDYyNDFjOWVmM2ZjMTIwNmU5ZjFhNDc2lIWUjAZrd2FyZ3OUfZR1Lg==',1798207957000);
INSERT INTO "workflow_input" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/8a90d896722f4385a4692dff4546108c','gASVRwAAAAAAAAB9lCiMBGFyZ3OUjCt2ZDo5YzQxOWRiZjQ3MGE4M2RjZDYyNDFjOWVmM2ZjMTIwNmU5ZjFhNDc2lIWUjAZrd2FyZ3OUfZR1Lg==',1798207962000);
INSERT INTO "workflow_input" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/7fa6a6c83c99435e8f8088edf3c19896','gASVRwAAAAAAAAB9lCiMBGFyZ3OUjCt2ZDo5YzQxOWRiZjQ3MGE4M2RjZDYyNDFjOWVmM2ZjMTIwNmU5ZjFhNDc2lIWUjAZrd2FyZ3OUfZR1Lg==',1798207966000);
INSERT INTO "workflow_input" VALUES('lane:0/1ac4b8cad59f4ebfbaec1a45cbe89246','gASVIAAAAAAAAAB9lCiMBGFyZ3OUjARpZF8xlIWUjAZrd2FyZ3OUfZR1Lg==',1798207979000);
INSERT INTO "workflow_input" VALUES('lane:1/e9b2001dd80a42af93abeb49a358d772','gASVIAAAAAAAAAB9lCiMBGFyZ3OUjARpZF8xlIWUjAZrd2FyZ3OUfZR1Lg==',1798208000000);
INSERT INTO "workflow_input" VALUES('lane:0/7cfb9bb219e54c1b9c871b0a7b3395cb','gASVIAAAAAAAAAB9lCiMBGFyZ3OUjARpZF8xlIWUjAZrd2FyZ3OUfZR1Lg==',1798208023000);
INSERT INTO "workflow_input" VALUES('lane:1/148c30f876b24e519db287a2bd10e6d0','gASVIAAAAAAAAAB9lCiMBGFyZ3OUjARpZF8xlIWUjAZrd2FyZ3OUfZR1Lg==',1798208045000);
INSERT INTO "workflow_input" VALUES('lane:0/04d4f67bab224fef9b4fca8b1caaed87','gASVIAAAAAAAAAB9lCiMBGFyZ3OUjARpZF8xlIWUjAZrd2FyZ3OUfZR1Lg==',1798208068000);
INSERT INTO "workflow_input" VALUES('lane:1/b202c23801734421b393a78fb41f51ff','gASVIAAAAAAAAAB9lCiMBGFyZ3OUjARpZF8xlIWUjAZrd2FyZ3OUfZR1Lg==',1798208094000);
INSERT INTO "workflow_input" VALUES('intake/fdd627bbdd1d461a9ee3ed9e161b9c43','gASVGAAAAAAAAAB9lCiMBGFyZ3OUKYwGa3dhcmdzlH2UdS4=',1798208104000);
INSERT INTO "workflow_input" VALUES('gp:743dc421-7693-4893-9dca-9a810bf93042/5c543958b1484910904dd6a723438e89','gASVQwAAAAAAAAB9lCiMBGFyZ3OUjCdncDo3NDNkYzQyMS03NjkzLTQ4OTMtOWRjYS05YTgxMGJmOTMwNDKUhZSMBmt3YXJnc5R9lHUu',1798208105000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('triage/112d4421b0564b4395339b373abfe666','gASILg==',NULL,1798207892000);
INSERT INTO "workflow_output" VALUES('build/3abaa032fcb54979a66fecb05c5809d3','gASILg==',NULL,1798207893000);
INSERT INTO "workflow_output" VALUES('intake/7a5d483f3be64b74b0b999782f16e788','gASILg==',NULL,1798207916000);
INSERT INTO "workflow_output" VALUES('lane:0/d317a9a623c34ba1b61b548786081ddc','gASILg==',NULL,1798207929000);
INSERT INTO "workflow_output" VALUES('intake/cd76e29e5222475c82f3ee138fef7c51','gASILg==',NULL,1798207943000);
INSERT INTO "workflow_output" VALUES('intake/7b9459937d83483387b7311443d1be47','gASILg==',NULL,1798207948000);
INSERT INTO "workflow_output" VALUES('finding:dafefa30/e2f877f267e445f4ac74c0a9a8689625','gASILg==',NULL,1798207951000);
INSERT INTO "workflow_output" VALUES('lane:1/b3fdae07ebef4e07ab5699c0c37f922e','gASILg==',NULL,1798207953000);
INSERT INTO "workflow_output" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/3e2809a673d64a41a15206b42f732c17','gASILg==',NULL,1798207953000);
INSERT INTO "workflow_output" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/d041e7dd9092465f8608fe2f5fb0477a','gASILg==',NULL,1798207959000);
INSERT INTO "workflow_output" VALUES('intake/14c2fe6052aa46acbb6cb88409411393','gASILg==',NULL,1798207961000);
INSERT INTO "workflow_output" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/8a90d896722f4385a4692dff4546108c','gASILg==',NULL,1798207963000);
INSERT INTO "workflow_output" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/7fa6a6c83c99435e8f8088edf3c19896','gASILg==',NULL,1798207967000);
INSERT INTO "workflow_output" VALUES('lane:0/96986a56688e48598d074fc05375cdbc','gASILg==',NULL,1798207978000);
INSERT INTO "workflow_output" VALUES('lane:1/0441ab85c3ae4c9cb293e4bdd58f77c8','gASILg==',NULL,1798208000000);
INSERT INTO "workflow_output" VALUES('lane:0/1ac4b8cad59f4ebfbaec1a45cbe89246','gASILg==',NULL,1798208023000);
INSERT INTO "workflow_output" VALUES('lane:1/e9b2001dd80a42af93abeb49a358d772','gASILg==',NULL,1798208045000);
INSERT INTO "workflow_output" VALUES('lane:0/7cfb9bb219e54c1b9c871b0a7b3395cb','gASILg==',NULL,1798208068000);
INSERT INTO "workflow_output" VALUES('lane:1/148c30f876b24e519db287a2bd10e6d0','gASILg==',NULL,1798208093000);
INSERT INTO "workflow_output" VALUES('finding:dafefa30/424dc67307b94ccfabd14de32d78822d','gASILg==',NULL,1798208104000);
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
INSERT INTO "workflow_status" VALUES('build/3abaa032fcb54979a66fecb05c5809d3','SUCCESS','build',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798207889000,1798207893000,'1','',NULL,NULL,1,'triage',NULL,NULL,NULL,1798207890000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798207893000,'null',NULL,NULL,0,'crs','e402966c-9fdd-4ce7-b109-e02bd16e6f4c',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('triage/112d4421b0564b4395339b373abfe666','SUCCESS','triage',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798207889000,1798207891000,'1','',NULL,NULL,1,'triage',NULL,NULL,NULL,1798207890000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798207891000,'null',NULL,NULL,0,'crs','0d59849f-89bd-4f2d-912d-fe98644ebaf5',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('lane:0/d317a9a623c34ba1b61b548786081ddc','SUCCESS','fuzz',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798207894000,1798207929000,'1','',NULL,NULL,1,'fuzz',NULL,NULL,NULL,1798207894000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798207929000,'null',NULL,NULL,0,'crs','62f93119-58fa-46cf-a41c-ee66a7f55fa4',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('lane:1/b3fdae07ebef4e07ab5699c0c37f922e','SUCCESS','fuzz',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798207894000,1798207953000,'1','',NULL,NULL,1,'fuzz',NULL,NULL,NULL,1798207895000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798207953000,'null',NULL,NULL,0,'crs','06976ac0-2414-4377-99c1-aa4dc4f19472',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('intake/7a5d483f3be64b74b0b999782f16e788','SUCCESS','intake',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798207910000,1798207916000,'1','',NULL,NULL,1,'intake',NULL,NULL,NULL,1798207911000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798207916000,'null',NULL,NULL,0,'crs','0837c618-1bdd-46f6-87fb-3a7bb4d0d6b1',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('finding:dafefa30/e2f877f267e445f4ac74c0a9a8689625','SUCCESS','blame',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798207917000,1798207951000,'1','',NULL,NULL,1,'blame',NULL,NULL,NULL,1798207917000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798207951000,'null',NULL,NULL,0,'crs','0ad9f212-95a9-4b8d-bf1a-794ac309509d',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('finding:e533c6a0/5d45be111ee8453d85f74c542e0ee79f','PENDING','blame',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798207917000,1798207952000,'1','',NULL,NULL,1,'blame',NULL,NULL,NULL,1798207952000,NULL,0,NULL,NULL,'db655fd7-dd57-48cd-ba8a-79839c6ace38',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'crs','7cc68ed6-5d56-4eec-abb6-c9ba7087e458',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('intake/cd76e29e5222475c82f3ee138fef7c51','SUCCESS','intake',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798207930000,1798207943000,'1','',NULL,NULL,1,'intake',NULL,NULL,NULL,1798207930000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798207943000,'null',NULL,NULL,0,'crs','eaaf04f6-7dcd-459d-ac4f-5a581f3cbe4d',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('lane:0/96986a56688e48598d074fc05375cdbc','SUCCESS','fuzz',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798207931000,1798207978000,'1','',NULL,NULL,1,'fuzz',NULL,NULL,NULL,1798207932000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798207978000,'null',NULL,NULL,0,'crs','7593140d-173c-47ae-909d-43dec771dc6a',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('intake/7b9459937d83483387b7311443d1be47','SUCCESS','intake',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798207944000,1798207948000,'1','',NULL,NULL,1,'intake',NULL,NULL,NULL,1798207945000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798207948000,'null',NULL,NULL,0,'crs','c61645c6-9155-4e78-940a-ae67e52e30b4',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/3e2809a673d64a41a15206b42f732c17','SUCCESS','submit',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798207952000,1798207953000,'1','',NULL,NULL,1,'submit',NULL,NULL,NULL,1798207952000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798207953000,'null',NULL,NULL,0,'crs','0a416acb-ba5b-4705-8934-2e8c454d2dca',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('lane:1/0441ab85c3ae4c9cb293e4bdd58f77c8','SUCCESS','fuzz',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798207953000,1798208000000,'1','',NULL,NULL,1,'fuzz',NULL,NULL,NULL,1798207954000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798208000000,'null',NULL,NULL,0,'crs','d3ac9269-bc93-47cb-810a-c4ef823db21e',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('intake/14c2fe6052aa46acbb6cb88409411393','SUCCESS','intake',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798207954000,1798207961000,'1','',NULL,NULL,1,'intake',NULL,NULL,NULL,1798207954000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798207961000,'null',NULL,NULL,0,'crs','83c81bb9-96fa-4c4a-bbdc-d74756224148',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('finding:dafefa30/424dc67307b94ccfabd14de32d78822d','SUCCESS','patch',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798207954000,1798208104000,'1','',NULL,NULL,1,'patch',NULL,NULL,NULL,1798207954000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798208104000,'null',NULL,NULL,0,'crs','9e67975f-9034-4dc7-9465-b04780e3345c',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/d041e7dd9092465f8608fe2f5fb0477a','SUCCESS','submit',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798207957000,1798207959000,'1','',NULL,NULL,1,'submit',NULL,NULL,NULL,1798207957000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798207959000,'null',NULL,NULL,0,'crs','5e0e3363-23b3-4a4f-8785-4bbdb41eec8d',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/8a90d896722f4385a4692dff4546108c','SUCCESS','submit',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798207962000,1798207963000,'1','',NULL,NULL,1,'submit',NULL,NULL,NULL,1798207963000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798207963000,'null',NULL,NULL,0,'crs','4f04a59c-4c98-41d6-94a9-a7ef9cb9db7d',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/7fa6a6c83c99435e8f8088edf3c19896','SUCCESS','submit',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798207966000,1798207967000,'1','',NULL,NULL,1,'submit',NULL,NULL,NULL,1798207966000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798207967000,'null',NULL,NULL,0,'crs','6fbf02ac-601c-4740-a1d9-4a77c2462e74',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('lane:0/1ac4b8cad59f4ebfbaec1a45cbe89246','SUCCESS','fuzz',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798207979000,1798208023000,'1','',NULL,NULL,1,'fuzz',NULL,NULL,NULL,1798207979000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798208023000,'null',NULL,NULL,0,'crs','dfa346eb-942a-4cc1-bd19-1986c1862a43',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('lane:1/e9b2001dd80a42af93abeb49a358d772','SUCCESS','fuzz',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798208000000,1798208045000,'1','',NULL,NULL,1,'fuzz',NULL,NULL,NULL,1798208000000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798208045000,'null',NULL,NULL,0,'crs','f0384332-f781-4653-9ad1-ca016d8d4736',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('lane:0/7cfb9bb219e54c1b9c871b0a7b3395cb','SUCCESS','fuzz',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798208023000,1798208068000,'1','',NULL,NULL,1,'fuzz',NULL,NULL,NULL,1798208023000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798208068000,'null',NULL,NULL,0,'crs','dfd8f17c-b690-4cbd-81d4-bd30759cd387',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('lane:1/148c30f876b24e519db287a2bd10e6d0','SUCCESS','fuzz',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798208045000,1798208093000,'1','',NULL,NULL,1,'fuzz',NULL,NULL,NULL,1798208045000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798208093000,'null',NULL,NULL,0,'crs','84af900b-2608-494e-89d2-6189f21193fa',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('lane:0/04d4f67bab224fef9b4fca8b1caaed87','PENDING','fuzz',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798208068000,1798208069000,'1','',NULL,NULL,1,'fuzz',NULL,NULL,NULL,1798208069000,NULL,0,NULL,NULL,'aae45340-5697-4d8e-b8d3-4cc44a6a4d33',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'crs','868688d1-f5ce-484e-8db9-cc73812f7419',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('lane:1/b202c23801734421b393a78fb41f51ff','PENDING','fuzz',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798208094000,1798208095000,'1','',NULL,NULL,1,'fuzz',NULL,NULL,NULL,1798208095000,NULL,0,NULL,NULL,'0f2084e0-b660-496f-adf9-bfd45d796086',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'crs','520ddd1a-7798-4ea8-b9f7-fd7a00686dce',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('intake/fdd627bbdd1d461a9ee3ed9e161b9c43','PENDING','intake',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798208104000,1798208105000,'1','',NULL,NULL,1,'intake',NULL,NULL,NULL,1798208105000,NULL,0,NULL,NULL,'205e808d-18c1-4b2a-9458-66c43adb5321',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'crs','bf195551-944f-43e0-8a86-f33a089d5cc7',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('gp:743dc421-7693-4893-9dca-9a810bf93042/5c543958b1484910904dd6a723438e89','PENDING','submit',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798208105000,1798208106000,'1','',NULL,NULL,1,'submit',NULL,NULL,NULL,1798208106000,NULL,0,NULL,NULL,'94ced7a5-84f6-4fe9-8695-881a0542d674',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'crs','c71e7450-9f2a-434a-8997-edd77bd5bbb6',NULL,NULL,NULL,NULL,NULL);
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
