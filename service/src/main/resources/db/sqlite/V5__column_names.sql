-- The names of the columns of a tensor that was put as a table.
create table column_names (
    tenant       text   not null,
    name         text   not null,
    -- The version that put it. Appends and row updates keep the names.
    base_version bigint not null,
    -- JSON: a list of strings.
    names        text   not null,
    record_bytes bigint not null,
    primary key (tenant, name, base_version)
);
