-- What one process has served to a tenant on one day. The process writes its running totals, so a write that is repeated
-- counts nothing twice, and a cluster's instances never wait for each other's rows.
create table daily_usage (
    tenant       text   not null,
    -- Days since 1970 (UTC).
    day          bigint not null,
    -- A random id that the process takes when it starts.
    process      text   not null,
    jobs         bigint not null,
    device_nanos bigint not null,
    bytes_in     bigint not null,
    bytes_out    bigint not null,
    primary key (tenant, day, process)
);

-- The job's label, and the same in lower case for searches, since SQLite folds only ASCII letters.
alter table jobs add column name text;
alter table jobs add column folded_name text;

-- The ids in the job's "after", joined by commas; and while it is blocked, those of them that have yet to succeed.
alter table jobs add column after_ids text;
alter table jobs add column blocked_by text;
-- JSON: the names of the stored tensors that a blocked job will pin when it joins the queue.
alter table jobs add column unpinned_names text;

-- A blocked job waits for the job "needs", whose own row may be deleted before this one is dealt with.
create table job_dependencies (
    tenant  text not null,
    job     text not null references jobs (id),
    needs   text not null,
    -- The status that "needs" ended with; null while it is open.
    outcome text,
    primary key (job, needs)
);
create index job_dependencies_needs on job_dependencies (needs);
create index job_dependencies_ended on job_dependencies (job) where outcome is not null;

-- The URL to tell of an open job's end.
alter table jobs add column webhook text;

-- A message about a job's end that its receiver has yet to accept. It may outlast the job's own row.
create table webhook_messages (
    tenant     text   not null,
    job        text   not null primary key,
    url        text   not null,
    body       text   not null,
    -- Raised by each delivery that is begun. Only the one that holds the latest number may reschedule the message.
    attempts   bigint not null,
    due_at     bigint not null,
    expires_at bigint not null
);
create index webhook_messages_due on webhook_messages (tenant, due_at);
