-- An instance of 0.1.0 names this column before it writes or removes an object. One that was left running does
-- not check who owns the bucket's objects, so the new name keeps it from doing either.
alter table blobs rename column created_at to staged_at;

alter table pieces add column merged_versions bytea;

-- One row, which says that this database, and no copy of it, owns the cluster's objects. docs/guides/cluster.md explains it.
-- Restoring a dump of version 2 over a later database leaves the later table behind, hence the drop.
drop table if exists ownership;
create table ownership (
    -- What the keys of the cluster's objects begin with.
    prefix         text   not null,
    -- Where PostgreSQL keeps the row of "cluster", which differs in a copy. Null until an instance has started.
    fingerprint    text,
    -- When the server that last served the cluster started, and the addresses at which instances have reached it.
    server_start   timestamptz,
    addresses      text[] not null,
    -- The number of the last mark that was to be put in the bucket, and of one that is known to be there.
    issued_mark    bigint not null,
    confirmed_mark bigint not null
);
insert into ownership (prefix, addresses, issued_mark, confirmed_mark) values ('', '{}', 0, 0);

-- ../sqlite explains the rest.
alter table scheduled_tasks add column tenant text not null default '';
alter table scheduled_tasks add column turn bigint not null default 0;
update scheduled_tasks set turn = execution_time, tenant = coalesce((select tenant from jobs where id = task_instance), '');
create index scheduled_tasks_turns on scheduled_tasks (tenant, turn);
create index scheduled_tasks_delayed on scheduled_tasks (execution_time) where execution_time > turn;

alter table jobs add column device text;

alter table jobs add column record_bytes bigint not null default 0;
alter table idempotency_keys add column record_bytes bigint not null default 0;
alter table tenants add column record_bytes bigint not null default 0;
update jobs set device = cast(result as json) ->> 'device',
    record_bytes = 512 + length(output_names) + coalesce(length(result), 0) + coalesce(length(problem), 0);
update idempotency_keys set record_bytes = 256 + length(name) + length(answer);
update tenants set record_bytes =
    (select coalesce(sum(record_bytes), 0) from jobs where jobs.tenant = tenants.tenant)
    + (select coalesce(sum(record_bytes), 0) from idempotency_keys where idempotency_keys.tenant = tenants.tenant);
