BEGIN TRANSACTION;
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('da072dee-b591-473c-bd19-bf4566f23941','1',1798628480000,1798628480000,'crs');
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
INSERT INTO "operation_outputs" VALUES('triage/4045f9ce6409447bb6ddb9691c31d823',1,'triage.rank_commits','gAROLg==',NULL,NULL,1798628481183,1798628481278,'py_pickle','crs',1798628481000);
INSERT INTO "operation_outputs" VALUES('build/b77c9ece7385411fb800bb39de641b5a',1,'build.build_head','gAROLg==',NULL,NULL,1798628481180,1798628482269,'py_pickle','crs',1798628482000);
INSERT INTO "operation_outputs" VALUES('build/b77c9ece7385411fb800bb39de641b5a',2,'build.sow_seeds','gAROLg==',NULL,NULL,1798628482273,1798628482285,'py_pickle','crs',1798628482000);
INSERT INTO "operation_outputs" VALUES('intake/b662a9339b304434ae20508985b66fd6',1,'intake.take_in','gAROLg==',NULL,NULL,1798628484696,1798628485557,'py_pickle','crs',1798628485000);
INSERT INTO "operation_outputs" VALUES('finding:5a07015f/c1e3908af47640f293a752c945ce8544',1,'blame.settle_pov','gAROLg==',NULL,NULL,1798628485692,1798628488724,'py_pickle','crs',1798628488000);
INSERT INTO "operation_outputs" VALUES('finding:5a07015f/c1e3908af47640f293a752c945ce8544',2,'blame.assign_blame','gAROLg==',NULL,NULL,1798628488740,1798628491292,'py_pickle','crs',1798628491000);
INSERT INTO "operation_outputs" VALUES('lane:0/8c8b54e9f696450fad20c5d745242159',1,'fuzz.fuzz','gAROLg==',NULL,NULL,1798628482363,1798628491673,'py_pickle','crs',1798628491000);
INSERT INTO "operation_outputs" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/e64e0210f86b4e149086128548ce3973',1,'submit._advance','gAROLg==',NULL,NULL,1798628491532,1798628491876,'py_pickle','crs',1798628491000);
INSERT INTO "operation_outputs" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/e3cb11c905604fd99200ed9d47e7c0da',1,'submit._advance','gAROLg==',NULL,NULL,1798628492539,1798628492629,'py_pickle','crs',1798628492000);
INSERT INTO "operation_outputs" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/457607ee517342518a63fc5551f5274c',1,'submit._advance','gAROLg==',NULL,NULL,1798628493688,1798628493746,'py_pickle','crs',1798628493000);
INSERT INTO "operation_outputs" VALUES('intake/9cd8598259514728931afc0b966e6e3e',1,'intake.take_in','gAROLg==',NULL,NULL,1798628492923,1798628493933,'py_pickle','crs',1798628493000);
INSERT INTO "operation_outputs" VALUES('finding:e533c6a0/a591311e052345019fe37dddccd6e8b0',1,'blame.settle_pov','gAROLg==',NULL,NULL,1798628491398,1798628494367,'py_pickle','crs',1798628494000);
INSERT INTO "operation_outputs" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/da77d517243847fabfd9d31d19449e84',1,'submit._advance','gAROLg==',NULL,NULL,1798628494660,1798628494700,'py_pickle','crs',1798628494000);
INSERT INTO "operation_outputs" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/024fc89cf6ca43ec90967a8fff90320e',1,'submit._advance','gAROLg==',NULL,NULL,1798628496373,1798628496404,'py_pickle','crs',1798628496000);
INSERT INTO "operation_outputs" VALUES('finding:5a07015f/8deb274b74ed4bba915fb415b8ca9a55',1,'patch.find_patch','gAROLg==',NULL,NULL,1798628491490,1798628511158,'py_pickle','crs',1798628511000);
INSERT INTO "operation_outputs" VALUES('gp:d915e109-ab9a-44c6-b440-4321623494a4/c7dd49fe21bc4b919234ec0bbf955771',1,'submit._advance','gAROLg==',NULL,NULL,1798628511604,1798628511799,'py_pickle','crs',1798628511000);
INSERT INTO "operation_outputs" VALUES('intake/f3bee53b9849498a97ce091e50939b99',1,'intake.take_in','gAROLg==',NULL,NULL,1798628511423,1798628511988,'py_pickle','crs',1798628511000);
INSERT INTO "operation_outputs" VALUES('gp:d915e109-ab9a-44c6-b440-4321623494a4/bd3f187bd5624c3dba53e99132355932',1,'submit._advance','gAROLg==',NULL,NULL,1798628512363,1798628512385,'py_pickle','crs',1798628512000);
INSERT INTO "operation_outputs" VALUES('lane:1/0188cd66129c4ced93707268c85cd155',1,'fuzz.fuzz','gAROLg==',NULL,NULL,1798628482381,1798628512796,'py_pickle','crs',1798628512000);
INSERT INTO "operation_outputs" VALUES('gp:d915e109-ab9a-44c6-b440-4321623494a4/e8c542dbe5fd4c76ae9d8e8c081c85b8',1,'submit._advance','gAROLg==',NULL,NULL,1798628513504,1798628513678,'py_pickle','crs',1798628513000);
INSERT INTO "operation_outputs" VALUES('intake/fc7c0427024d4390b399c908ef7bcac3',1,'intake.take_in','gAROLg==',NULL,NULL,1798628513700,1798628516147,'py_pickle','crs',1798628516000);
INSERT INTO "operation_outputs" VALUES('finding:e533c6a0/a591311e052345019fe37dddccd6e8b0',2,'blame.assign_blame','gAROLg==',NULL,NULL,1798628494390,1798628516735,'py_pickle','crs',1798628516000);
INSERT INTO "operation_outputs" VALUES('lane:1/e5c277db9b66426fa93b0f5dec55f38d',1,'fuzz.fuzz',NULL,'gASVHQAAAAAAAACMCmNycy5lcnJvcnOUjAdTdG9wcGVklJOUKVKULg==',NULL,1798628513429,1798628516950,'py_pickle','crs',1798628516000);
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
INSERT INTO "queues" VALUES('5F0E4D49DDEB4F1CB9998A1792021EFC','triage',NULL,2,NULL,NULL,1,0,3.0,1798628480000,1798628480045,'crs',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('DD67452EC78E5991491ABD1CDC38F367','fuzz',NULL,2,NULL,NULL,1,0,3.0,1798628480000,1798628480105,'crs',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('60B135949EE7C741974EC4232B28D4CA','pov',NULL,16,NULL,NULL,1,0,3.0,1798628480000,1798628480112,'crs',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('6F6D42CCC58F45BD288613F736603718','intake',NULL,1,NULL,NULL,1,0,3.0,1798628480000,1798628480116,'crs',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('2E2DFEC90946B7669182F7F5855DB65D','blame',NULL,1,NULL,NULL,1,0,3.0,1798628480000,1798628480121,'crs',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('80B6E8CEF6184B2B247CD583A927681E','patch',NULL,1,NULL,NULL,1,0,3.0,1798628480000,1798628480126,'crs',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('ABE7DC5984C5F5C10C48A263E1889496','author',NULL,4,NULL,NULL,1,0,3.0,1798628480000,1798628480131,'crs',NULL,NULL,NULL,NULL);
INSERT INTO "queues" VALUES('D733FCF4CBFC53480D803F5D457896E7','submit',NULL,4,NULL,NULL,1,0,3.0,1798628480000,1798628480136,'crs',NULL,NULL,NULL,NULL);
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
INSERT INTO "workflow_input" VALUES('build/b77c9ece7385411fb800bb39de641b5a','gASVGAAAAAAAAAB9lCiMBGFyZ3OUKYwGa3dhcmdzlH2UdS4=',1798628480000);
INSERT INTO "workflow_input" VALUES('triage/4045f9ce6409447bb6ddb9691c31d823','gASVGAAAAAAAAAB9lCiMBGFyZ3OUKYwGa3dhcmdzlH2UdS4=',1798628480000);
INSERT INTO "workflow_input" VALUES('lane:0/8c8b54e9f696450fad20c5d745242159','gASVIAAAAAAAAAB9lCiMBGFyZ3OUjARpZF8xlIWUjAZrd2FyZ3OUfZR1Lg==',1798628482000);
INSERT INTO "workflow_input" VALUES('lane:1/0188cd66129c4ced93707268c85cd155','gASVIAAAAAAAAAB9lCiMBGFyZ3OUjARpZF8xlIWUjAZrd2FyZ3OUfZR1Lg==',1798628482000);
INSERT INTO "workflow_input" VALUES('intake/b662a9339b304434ae20508985b66fd6','gASVGAAAAAAAAAB9lCiMBGFyZ3OUKYwGa3dhcmdzlH2UdS4=',1798628484000);
INSERT INTO "workflow_input" VALUES('finding:5a07015f/c1e3908af47640f293a752c945ce8544','gASVJAAAAAAAAAB9lCiMBGFyZ3OUjAg1YTA3MDE1ZpSFlIwGa3dhcmdzlH2UdS4=',1798628485000);
INSERT INTO "workflow_input" VALUES('finding:e533c6a0/a591311e052345019fe37dddccd6e8b0','gASVJAAAAAAAAAB9lCiMBGFyZ3OUjAhlNTMzYzZhMJSFlIwGa3dhcmdzlH2UdS4=',1798628485000);
INSERT INTO "workflow_input" VALUES('finding:5a07015f/8deb274b74ed4bba915fb415b8ca9a55','gASVJAAAAAAAAAB9lCiMBGFyZ3OUjAg1YTA3MDE1ZpSFlIwGa3dhcmdzlH2UdS4=',1798628491000);
INSERT INTO "workflow_input" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/e64e0210f86b4e149086128548ce3973','gASVRwAAAAAAAAB9lCiMBGFyZ3OUjCt2ZDo5YzQxOWRiZjQ3MGE4M2RjZDYyNDFjOWVmM2ZjMTIwNmU5ZjFhNDc2lIWUjAZrd2FyZ3OUfZR1Lg==',1798628491000);
INSERT INTO "workflow_input" VALUES('lane:0/e9ad905fa8fe418681c13cbf8509a6b7','gASVIAAAAAAAAAB9lCiMBGFyZ3OUjARpZF8xlIWUjAZrd2FyZ3OUfZR1Lg==',1798628491000);
INSERT INTO "workflow_input" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/e3cb11c905604fd99200ed9d47e7c0da','gASVRwAAAAAAAAB9lCiMBGFyZ3OUjCt2ZDo5YzQxOWRiZjQ3MGE4M2RjZDYyNDFjOWVmM2ZjMTIwNmU5ZjFhNDc2lIWUjAZrd2FyZ3OUfZR1Lg==',1798628492000);
INSERT INTO "workflow_input" VALUES('intake/9cd8598259514728931afc0b966e6e3e','gASVGAAAAAAAAAB9lCiMBGFyZ3OUKYwGa3dhcmdzlH2UdS4=',1798628492000);
INSERT INTO "workflow_input" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/457607ee517342518a63fc5551f5274c','gASVRwAAAAAAAAB9lCiMBGFyZ3OUjCt2ZDo5YzQxOWRiZjQ3MGE4M2RjZDYyNDFjOWVmM2ZjMTIwNmU5ZjFhNDc2lIWUjAZrd2FyZ3OUfZR1Lg==',1798628493000);
INSERT INTO "workflow_input" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/da77d517243847fabfd9d31d19449e84','gASVRwAAAAAAAAB9lCiMBGFyZ3OUjCt2ZDo5YzQxOWRiZjQ3MGE4M2RjZDYyNDFjOWVmM2ZjMTIwNmU5ZjFhNDc2lIWUjAZrd2FyZ3OUfZR1Lg==',1798628494000);
INSERT INTO "workflow_input" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/024fc89cf6ca43ec90967a8fff90320e','gASVRwAAAAAAAAB9lCiMBGFyZ3OUjCt2ZDo5YzQxOWRiZjQ3MGE4M2RjZDYyNDFjOWVmM2ZjMTIwNmU5ZjFhNDc2lIWUjAZrd2FyZ3OUfZR1Lg==',1798628496000);
INSERT INTO "workflow_input" VALUES('intake/f3bee53b9849498a97ce091e50939b99','gASVGAAAAAAAAAB9lCiMBGFyZ3OUKYwGa3dhcmdzlH2UdS4=',1798628511000);
INSERT INTO "workflow_input" VALUES('gp:d915e109-ab9a-44c6-b440-4321623494a4/c7dd49fe21bc4b919234ec0bbf955771','gASVQwAAAAAAAAB9lCiMBGFyZ3OUjCdncDpkOTE1ZTEwOS1hYjlhLTQ0YzYtYjQ0MC00MzIxNjIzNDk0YTSUhZSMBmt3YXJnc5R9lHUu',1798628511000);
INSERT INTO "workflow_input" VALUES('gp:d915e109-ab9a-44c6-b440-4321623494a4/bd3f187bd5624c3dba53e99132355932','gASVQwAAAAAAAAB9lCiMBGFyZ3OUjCdncDpkOTE1ZTEwOS1hYjlhLTQ0YzYtYjQ0MC00MzIxNjIzNDk0YTSUhZSMBmt3YXJnc5R9lHUu',1798628512000);
INSERT INTO "workflow_input" VALUES('lane:1/e5c277db9b66426fa93b0f5dec55f38d','gASVIAAAAAAAAAB9lCiMBGFyZ3OUjARpZF8xlIWUjAZrd2FyZ3OUfZR1Lg==',1798628512000);
INSERT INTO "workflow_input" VALUES('intake/fc7c0427024d4390b399c908ef7bcac3','gASVGAAAAAAAAAB9lCiMBGFyZ3OUKYwGa3dhcmdzlH2UdS4=',1798628513000);
INSERT INTO "workflow_input" VALUES('gp:d915e109-ab9a-44c6-b440-4321623494a4/e8c542dbe5fd4c76ae9d8e8c081c85b8','gASVQwAAAAAAAAB9lCiMBGFyZ3OUjCdncDpkOTE1ZTEwOS1hYjlhLTQ0YzYtYjQ0MC00MzIxNjIzNDk0YTSUhZSMBmt3YXJnc5R9lHUu',1798628513000);
INSERT INTO "workflow_input" VALUES('finding:5a07015f/41ae72c5306847c2b9438041db86a724','gASVJAAAAAAAAAB9lCiMBGFyZ3OUjAg1YTA3MDE1ZpSFlIwGa3dhcmdzlH2UdS4=',1798628516000);
INSERT INTO "workflow_input" VALUES('finding:e533c6a0/ee0a07d7b1904889b61c2ad6e52894cd','gASVJAAAAAAAAAB9lCiMBGFyZ3OUjAhlNTMzYzZhMJSFlIwGa3dhcmdzlH2UdS4=',1798628517000);
INSERT INTO "workflow_input" VALUES('vd:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/aec89403945b4e1ba5545d0c91101778','gASVRwAAAAAAAAB9lCiMBGFyZ3OUjCt2ZDoxNDcyOGRkMjBmMGYwNTViMDBhYjUxYzJlNmEwYzcwN2JmYmEwYWZhlIWUjAZrd2FyZ3OUfZR1Lg==',1798628517000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('triage/4045f9ce6409447bb6ddb9691c31d823','gASILg==',NULL,1798628481000);
INSERT INTO "workflow_output" VALUES('build/b77c9ece7385411fb800bb39de641b5a','gASILg==',NULL,1798628482000);
INSERT INTO "workflow_output" VALUES('intake/b662a9339b304434ae20508985b66fd6','gASILg==',NULL,1798628485000);
INSERT INTO "workflow_output" VALUES('finding:5a07015f/c1e3908af47640f293a752c945ce8544','gASILg==',NULL,1798628491000);
INSERT INTO "workflow_output" VALUES('lane:0/8c8b54e9f696450fad20c5d745242159','gASILg==',NULL,1798628491000);
INSERT INTO "workflow_output" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/e64e0210f86b4e149086128548ce3973','gASILg==',NULL,1798628491000);
INSERT INTO "workflow_output" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/e3cb11c905604fd99200ed9d47e7c0da','gASILg==',NULL,1798628492000);
INSERT INTO "workflow_output" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/457607ee517342518a63fc5551f5274c','gASILg==',NULL,1798628493000);
INSERT INTO "workflow_output" VALUES('intake/9cd8598259514728931afc0b966e6e3e','gASILg==',NULL,1798628493000);
INSERT INTO "workflow_output" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/da77d517243847fabfd9d31d19449e84','gASILg==',NULL,1798628494000);
INSERT INTO "workflow_output" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/024fc89cf6ca43ec90967a8fff90320e','gASILg==',NULL,1798628496000);
INSERT INTO "workflow_output" VALUES('finding:5a07015f/8deb274b74ed4bba915fb415b8ca9a55','gASILg==',NULL,1798628511000);
INSERT INTO "workflow_output" VALUES('gp:d915e109-ab9a-44c6-b440-4321623494a4/c7dd49fe21bc4b919234ec0bbf955771','gASILg==',NULL,1798628511000);
INSERT INTO "workflow_output" VALUES('intake/f3bee53b9849498a97ce091e50939b99','gASILg==',NULL,1798628511000);
INSERT INTO "workflow_output" VALUES('gp:d915e109-ab9a-44c6-b440-4321623494a4/bd3f187bd5624c3dba53e99132355932','gASILg==',NULL,1798628512000);
INSERT INTO "workflow_output" VALUES('lane:1/0188cd66129c4ced93707268c85cd155','gASILg==',NULL,1798628512000);
INSERT INTO "workflow_output" VALUES('gp:d915e109-ab9a-44c6-b440-4321623494a4/e8c542dbe5fd4c76ae9d8e8c081c85b8','gASILg==',NULL,1798628513000);
INSERT INTO "workflow_output" VALUES('intake/fc7c0427024d4390b399c908ef7bcac3','gASILg==',NULL,1798628516000);
INSERT INTO "workflow_output" VALUES('finding:e533c6a0/a591311e052345019fe37dddccd6e8b0','gASILg==',NULL,1798628516000);
INSERT INTO "workflow_output" VALUES('lane:1/e5c277db9b66426fa93b0f5dec55f38d','gASJLg==',NULL,1798628516000);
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
INSERT INTO "workflow_status" VALUES('build/b77c9ece7385411fb800bb39de641b5a','SUCCESS','build',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628480000,1798628482000,'1','',NULL,NULL,1,'triage',NULL,NULL,NULL,1798628481000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628482000,'null',NULL,NULL,0,'crs','ae0e76d7-8d5a-49ae-98df-295ef356747d',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('triage/4045f9ce6409447bb6ddb9691c31d823','SUCCESS','triage',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628480000,1798628481000,'1','',NULL,NULL,1,'triage',NULL,NULL,NULL,1798628481000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628481000,'null',NULL,NULL,0,'crs','721518ab-1fda-4099-b40c-19338224886e',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('lane:0/8c8b54e9f696450fad20c5d745242159','SUCCESS','fuzz',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628482000,1798628491000,'1','',NULL,NULL,1,'fuzz',NULL,NULL,NULL,1798628482000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628491000,'null',NULL,NULL,0,'crs','5a618122-062f-4f18-9441-7349b4492aca',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('lane:1/0188cd66129c4ced93707268c85cd155','SUCCESS','fuzz',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628482000,1798628512000,'1','',NULL,NULL,1,'fuzz',NULL,NULL,NULL,1798628482000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628512000,'null',NULL,NULL,0,'crs','34099d01-4c3a-4976-8dcf-611a2b05dc9c',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('intake/b662a9339b304434ae20508985b66fd6','SUCCESS','intake',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628484000,1798628485000,'1','',NULL,NULL,1,'intake',NULL,NULL,NULL,1798628484000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628485000,'null',NULL,NULL,0,'crs','a4bdd5fe-e4e7-480e-b992-363bfa0c6ec0',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('finding:5a07015f/c1e3908af47640f293a752c945ce8544','SUCCESS','blame',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628485000,1798628491000,'1','',NULL,NULL,1,'blame',NULL,NULL,NULL,1798628485000,NULL,430,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628491000,'null',NULL,NULL,0,'crs','7516313c-32b9-4b82-a377-ed9d16689242',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('finding:e533c6a0/a591311e052345019fe37dddccd6e8b0','SUCCESS','blame',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628485000,1798628516000,'1','',NULL,NULL,1,'blame',NULL,NULL,NULL,1798628491000,NULL,501,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628516000,'null',NULL,NULL,0,'crs','56038c6c-3dd4-469a-a975-cdbd1a1491b5',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('finding:5a07015f/8deb274b74ed4bba915fb415b8ca9a55','SUCCESS','patch',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628491000,1798628511000,'1','',NULL,NULL,1,'patch',NULL,NULL,NULL,1798628491000,NULL,430,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628511000,'null',NULL,NULL,0,'crs','59a32eaf-312e-464c-b4af-66e9f5d6062b',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/e64e0210f86b4e149086128548ce3973','SUCCESS','submit',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628491000,1798628491000,'1','',NULL,NULL,1,'submit',NULL,NULL,NULL,1798628491000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628491000,'null',NULL,NULL,0,'crs','519d4ad5-d529-406a-9272-f482f5df5c82',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('lane:0/e9ad905fa8fe418681c13cbf8509a6b7','PENDING','fuzz',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628491000,1798628491000,'1','',NULL,NULL,1,'fuzz',NULL,NULL,NULL,1798628491000,NULL,0,NULL,NULL,'e29c6047-0021-4c9b-ba79-4f26f7a40cc0',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'crs','66673435-860c-4db0-9514-fcaf4c4cf602',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/e3cb11c905604fd99200ed9d47e7c0da','SUCCESS','submit',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628492000,1798628492000,'1','',NULL,NULL,1,'submit',NULL,NULL,NULL,1798628492000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628492000,'null',NULL,NULL,0,'crs','b0c4fa33-68b1-48bb-a7cf-335c1216fb5c',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('intake/9cd8598259514728931afc0b966e6e3e','SUCCESS','intake',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628492000,1798628493000,'1','',NULL,NULL,1,'intake',NULL,NULL,NULL,1798628492000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628493000,'null',NULL,NULL,0,'crs','56fde9d4-713a-4af2-a222-98ae77845cf3',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/457607ee517342518a63fc5551f5274c','SUCCESS','submit',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628493000,1798628493000,'1','',NULL,NULL,1,'submit',NULL,NULL,NULL,1798628493000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628493000,'null',NULL,NULL,0,'crs','68643e38-a71e-4ccc-9a9a-70bd1d4336ca',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/da77d517243847fabfd9d31d19449e84','SUCCESS','submit',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628494000,1798628494000,'1','',NULL,NULL,1,'submit',NULL,NULL,NULL,1798628494000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628494000,'null',NULL,NULL,0,'crs','dee0fb3b-703b-4435-83ce-5e7cb225ca80',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('vd:9c419dbf470a83dcd6241c9ef3fc1206e9f1a476/024fc89cf6ca43ec90967a8fff90320e','SUCCESS','submit',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628496000,1798628496000,'1','',NULL,NULL,1,'submit',NULL,NULL,NULL,1798628496000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628496000,'null',NULL,NULL,0,'crs','acd80220-b2f8-4c9b-8730-4a92795bf38a',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('intake/f3bee53b9849498a97ce091e50939b99','SUCCESS','intake',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628511000,1798628511000,'1','',NULL,NULL,1,'intake',NULL,NULL,NULL,1798628511000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628511000,'null',NULL,NULL,0,'crs','69b9e944-b9b5-4473-b819-d67ad0f73515',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('gp:d915e109-ab9a-44c6-b440-4321623494a4/c7dd49fe21bc4b919234ec0bbf955771','SUCCESS','submit',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628511000,1798628511000,'1','',NULL,NULL,1,'submit',NULL,NULL,NULL,1798628511000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628511000,'null',NULL,NULL,0,'crs','a8c57427-0857-4a48-a444-8f217f64f3ca',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('gp:d915e109-ab9a-44c6-b440-4321623494a4/bd3f187bd5624c3dba53e99132355932','SUCCESS','submit',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628512000,1798628512000,'1','',NULL,NULL,1,'submit',NULL,NULL,NULL,1798628512000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628512000,'null',NULL,NULL,0,'crs','aa2ce93c-6ccb-4d0f-8e0d-efe431074c8c',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('lane:1/e5c277db9b66426fa93b0f5dec55f38d','SUCCESS','fuzz',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628512000,1798628516000,'1','',NULL,NULL,1,'fuzz',NULL,NULL,NULL,1798628513000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628516000,'null',NULL,NULL,0,'crs','46a344af-ce30-44c9-bf07-95340c1db202',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('intake/fc7c0427024d4390b399c908ef7bcac3','SUCCESS','intake',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628513000,1798628516000,'1','',NULL,NULL,1,'intake',NULL,NULL,NULL,1798628513000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628516000,'null',NULL,NULL,0,'crs','cec6c8d9-71ea-4bb0-af50-23da7f47c19b',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('gp:d915e109-ab9a-44c6-b440-4321623494a4/e8c542dbe5fd4c76ae9d8e8c081c85b8','SUCCESS','submit',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628513000,1798628513000,'1','',NULL,NULL,1,'submit',NULL,NULL,NULL,1798628513000,NULL,0,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,1798628513000,'null',NULL,NULL,0,'crs','8c48acfe-eef8-4a22-b0c7-e8b6b2e29139',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('finding:5a07015f/41ae72c5306847c2b9438041db86a724','PENDING','review',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628516000,1798628516000,'1','',NULL,NULL,1,'patch',NULL,NULL,NULL,1798628516000,NULL,430,NULL,NULL,'c1693ed0-3905-4a2b-96a8-1a179e496288',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'crs','7f15a760-a13a-47d8-ad56-e6a19b88768f',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('finding:e533c6a0/ee0a07d7b1904889b61c2ad6e52894cd','ENQUEUED','patch',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628517000,1798628517000,'1','',NULL,NULL,0,'patch',NULL,NULL,NULL,NULL,NULL,501,NULL,NULL,NULL,NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'crs','3174108d-9842-4a47-b398-e7302f1a97e5',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('vd:14728dd20f0f055b00ab51c2e6a0c707bfba0afa/aec89403945b4e1ba5545d0c91101778','PENDING','submit',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628517000,1798628517000,'1','',NULL,NULL,1,'submit',NULL,NULL,NULL,1798628517000,NULL,0,NULL,NULL,'dff1da87-4fc0-4bec-a7ff-c2ce44d889ec',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'crs','961d7c3b-9a38-48fa-ad9b-8c833e1f3326',NULL,NULL,NULL,NULL,NULL);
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
