-- When the write of the blob began. ../postgresql says why the column has a new name.
alter table blobs rename column created_at to staged_at;

-- For a merged piece, the latest of the versions that it passes through: big-endian 64-bit numbers, ascending.
alter table pieces add column merged_versions blob;

-- A job's tenant, and its place in the round robin between tenants.
alter table scheduled_tasks add column tenant text not null default '';
alter table scheduled_tasks add column turn bigint not null default 0;
update scheduled_tasks set turn = execution_time, tenant = coalesce((select tenant from jobs where id = task_instance), '');
create index scheduled_tasks_turns on scheduled_tasks (tenant, turn);
create index scheduled_tasks_delayed on scheduled_tasks (execution_time) where execution_time > turn;

-- The device that ran a job, so that a list of jobs need not read their results.
alter table jobs add column device text;

-- What a row counts for in its tenant's quota. The tenant's own row has the sum.
alter table jobs add column record_bytes bigint not null default 0;
alter table idempotency_keys add column record_bytes bigint not null default 0;
alter table tenants add column record_bytes bigint not null default 0;
update jobs set device = json_extract(result, '$.device'),
    record_bytes = 512 + length(output_names) + coalesce(length(result), 0) + coalesce(length(problem), 0);
update idempotency_keys set record_bytes = 256 + length(name) + length(answer);
update tenants set record_bytes =
    (select coalesce(sum(record_bytes), 0) from jobs where jobs.tenant = tenants.tenant)
    + (select coalesce(sum(record_bytes), 0) from idempotency_keys where idempotency_keys.tenant = tenants.tenant);
