-- A version of a program. Its blob is the one piece that has the name NAME@VERSION, which no tensor can have. Deleting
-- the version removes this row and retires that piece.
create table programs (
    tenant     text   not null,
    name       text   not null,
    version    bigint not null,
    created_at bigint not null,
    primary key (tenant, name, version)
);

-- The versions that a version's steps call, which therefore can't be deleted.
create table program_calls (
    tenant         text   not null,
    name           text   not null,
    version        bigint not null,
    callee         text   not null,
    callee_version bigint not null,
    primary key (tenant, name, version, callee, callee_version)
);
create index program_calls_callee on program_calls (tenant, callee, callee_version);

-- The last number that a name has given to a version. The row outlasts the program, so no number is used again.
create table program_numbers (
    tenant       text   not null,
    name         text   not null,
    last_version bigint not null,
    primary key (tenant, name)
);

-- How far a running job's loop has come, as JSON, for the instances that don't run it.
alter table jobs add column loop_progress text;
