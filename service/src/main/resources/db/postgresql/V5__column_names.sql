-- ../sqlite explains the table. Restoring an older dump over a later database leaves it behind, hence the drop.
drop table if exists column_names;
create table column_names (
    tenant       text   not null,
    name         text   not null,
    base_version bigint not null,
    names        text   not null,
    record_bytes bigint not null,
    primary key (tenant, name, base_version)
);
