-- ../sqlite explains these tables.
-- Restoring an earlier release's dump over this schema leaves them behind, hence the drop.
drop table if exists programs, program_calls, program_numbers;

create table programs (
    tenant     text   not null,
    name       text collate "C" not null,
    version    bigint not null,
    created_at bigint not null,
    primary key (tenant, name, version)
);

create table program_calls (
    tenant         text   not null,
    name           text collate "C" not null,
    version        bigint not null,
    callee         text collate "C" not null,
    callee_version bigint not null,
    primary key (tenant, name, version, callee, callee_version)
);
create index program_calls_callee on program_calls (tenant, callee, callee_version);

create table program_numbers (
    tenant       text   not null,
    name         text collate "C" not null,
    last_version bigint not null,
    primary key (tenant, name)
);

alter table jobs add column loop_progress text;
