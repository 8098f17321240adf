-- ../sqlite explains these.
create table daily_usage (
    tenant       text   not null,
    day          bigint not null,
    process      text   not null,
    jobs         bigint not null,
    device_nanos bigint not null,
    bytes_in     bigint not null,
    bytes_out    bigint not null,
    primary key (tenant, day, process)
);

alter table jobs add column name text;
alter table jobs add column folded_name text;

alter table jobs add column after_ids text;
alter table jobs add column blocked_by text;
alter table jobs add column unpinned_names text;

create table job_dependencies (
    tenant  text not null,
    job     text collate "C" not null references jobs (id),
    needs   text collate "C" not null,
    outcome text,
    primary key (job, needs)
);
create index job_dependencies_needs on job_dependencies (needs);
create index job_dependencies_ended on job_dependencies (job) where outcome is not null;

alter table jobs add column webhook text;

create table webhook_messages (
    tenant     text   not null,
    job        text   not null primary key,
    url        text   not null,
    body       text   not null,
    attempts   bigint not null,
    due_at     bigint not null,
    expires_at bigint not null
);
create index webhook_messages_due on webhook_messages (tenant, due_at);
