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
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('triage/f43f9f9c1eb74c5d9de719f61975a836','gASILg==',NULL,1798628552000);
INSERT INTO "workflow_output" VALUES('build/87babfba804a43e5bdfc686f24e79d50','gASILg==',NULL,1798628553000);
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
INSERT INTO "workflow_status" VALUES('commits/42066f97713440a0ae529ebfba48a4e8','PENDING','read commits',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628553000,1798628553000,'1','',NULL,NULL,1,'pov',NULL,NULL,NULL,1798628553000,NULL,0,NULL,NULL,'3e0dd0fb-a4f1-43fc-a189-c17455c0555f',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'crs','38405256-f30d-416c-8f12-1243febd34f1',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('harness:id_1/64064304a1cf4ec192abb9ef2abbdca4','PENDING','write seeds',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628553000,1798628553000,'1','',NULL,NULL,1,'pov',NULL,NULL,NULL,1798628553000,NULL,0,NULL,NULL,'3e0dd0fb-a4f1-43fc-a189-c17455c0555f',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'crs','58afe12e-2b41-4b88-ad27-7967f8ca97f8',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('lane:0/d53c3bc45a7a46a8aeb4798dc4a0faff','PENDING','fuzz',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628553000,1798628553000,'1','',NULL,NULL,1,'fuzz',NULL,NULL,NULL,1798628553000,NULL,0,NULL,NULL,'4ecfc29e-010b-4a4c-bfdc-1e78b9265b6c',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'crs','6cb4616b-8a96-47e3-bf2f-de6550ff038c',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('lane:1/b4f0bac9741b43d698a112b441900699','PENDING','fuzz',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628553000,1798628553000,'1','',NULL,NULL,1,'fuzz',NULL,NULL,NULL,1798628553000,NULL,0,NULL,NULL,'4ecfc29e-010b-4a4c-bfdc-1e78b9265b6c',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'crs','34f9d9d6-0f35-4256-9340-41d19d164a89',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('intake/28fe0d1b7b5c469cb7de66260e271638','PENDING','intake',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798628556000,1798628556000,'1','',NULL,NULL,1,'intake',NULL,NULL,NULL,1798628556000,NULL,0,NULL,NULL,'15ec6213-016a-4151-a708-34b67f6e5d90',NULL,'py_pickle',NULL,0,0,NULL,'null',NULL,NULL,0,'crs','78d51a5e-1771-448e-98d5-57ce4e067454',NULL,NULL,NULL,NULL,NULL);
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
